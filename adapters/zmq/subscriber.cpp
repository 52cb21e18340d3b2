#include "adapters/zmq/subscriber.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "adapters/common/error.hpp"
#include "adapters/wire/clock.hpp"
#include "adapters/wire/codec.hpp"
#include "adapters/zmq/sockets.hpp"

namespace kinetrace {

class Subscriber::State {
 public:
  State(const Connection& connection, const std::string& topic, std::string run)
      : run_(std::move(run)),
        feed_(sockets::connect(zmq::socket_type::sub, connection)),
        requests_(sockets::connect(zmq::socket_type::dealer, connection)) {
    // The engine greets a subscription to "status" with one, which then shows that the others are in place.
    for (const std::string& name : {topic, std::string("run"), std::string("status")})
      feed_.set(zmq::sockopt::subscribe, wire::topic_prefix(run_) + name);
  }

  std::optional<wire::Message> next(double timeout_s) {
    const double deadline_s = steady_s() + timeout_s;
    while (ready_.empty()) {
      if (behind_) ask_for_snapshot();
      if (take_from(requests_) || (!joining() && take_from(feed_))) continue;
      if (steady_s() >= deadline_s) return std::nullopt;
      std::array<zmq::pollitem_t, 2> items = {
          {{requests_.handle(), 0, ZMQ_POLLIN, 0}, {feed_.handle(), 0, ZMQ_POLLIN, 0}}};
      sockets::poll(std::span(items).first(joining() ? 1 : 2),
                    std::min(deadline_s - steady_s(), behind_ ? 0.02 : 1));
    }
    std::optional<wire::Message> message = std::move(ready_.front());
    ready_.pop_front();
    return message;
  }

  void ask_for_runs() { sockets::send(requests_, wire::encode({}, wire::RunListRequest{})); }

  Counters counters;

 private:
  static constexpr double snapshot_interval_s = 1;

  /// Results wait for a moment while the description that belongs before them is fetched.
  bool joining() const { return lacks_description_ && steady_s() < lacking_since_s_ + snapshot_interval_s; }

  void ask_for_snapshot() {
    if (steady_s() < asked_s_ + snapshot_interval_s) return;
    if (sockets::send(requests_, wire::encode({.run = run_}, wire::SnapshotRequest{}))) asked_s_ = steady_s();
  }

  bool take_from(zmq::socket_t& socket) {
    const auto bytes = sockets::receive(socket);
    if (!bytes) return false;
    try {
      wire::Message message = wire::decode(bytes->to_string_view());
      if (message.as<wire::RunList>() != nullptr) {
        ready_.push_back(std::move(message));
        return true;
      }
      if (message.header.instance != instance_) {
        // A snapshot may be of a run that has since left the front.
        if (&socket == &requests_) return true;
        instance_ = message.header.instance;
        results_ = descriptions_ = refined_ = 0;
      }
      if (const auto* snapshot = message.as<wire::Bundle>()) {
        take_snapshot(*snapshot);
      } else {
        take_publication(std::move(message));
      }
    } catch (const InputError&) {
      ++counters["malformed_messages"];
    }
    return true;
  }

  void take_snapshot(const wire::Bundle& snapshot) {
    ++counters["snapshots"];
    behind_ = lacks_description_ = false;
    const std::uint64_t results_before = results_;
    for (const std::string& bytes : snapshot.messages) {
      wire::Message message = wire::decode(bytes);
      const std::uint64_t sequence = message.header.sequence;
      if (message.as<RunDescription>() != nullptr) {
        if (sequence <= descriptions_) continue;
        descriptions_ = sequence;
      } else if (const auto* results = message.as<RunResults>()) {
        const bool refined = results->tempo == Tempo::refine;
        if (refined ? sequence <= refined_ : sequence < results_before) continue;
        note(message);
      }
      ready_.push_back(std::move(message));
    }
  }

  void take_publication(wire::Message message) {
    const std::uint64_t sequence = message.header.sequence;
    if (const auto* status = message.as<wire::Status>()) {
      if (status->results_sequence > results_ || status->description_sequence > descriptions_) fall_behind();
      if (status->description_sequence > descriptions_ && !lacks_description_) {
        lacks_description_ = true;
        lacking_since_s_ = steady_s();
      }
    } else if (message.as<RunDescription>() != nullptr) {
      if (sequence <= descriptions_) return;
      descriptions_ = sequence;
    } else if (message.as<RunResults>() != nullptr) {
      if (sequence <= results_) return;
      if (sequence > results_ + 1) fall_behind();
      note(message);
    } else {
      return;
    }
    ready_.push_back(std::move(message));
  }

  void note(const wire::Message& results) {
    results_ = std::max(results_, results.header.sequence);
    if (results.as<RunResults>()->tempo == Tempo::refine) refined_ = results.header.sequence;
  }

  void fall_behind() {
    if (!behind_ && results_ > 0) ++counters["gaps"];
    behind_ = true;
  }

  std::string run_;
  zmq::socket_t feed_;
  zmq::socket_t requests_;
  std::deque<wire::Message> ready_;

  /// The numbers of the newest that were passed on from this instance: each opening of a run is one.
  std::uint64_t instance_ = 0;
  std::uint64_t results_ = 0;
  std::uint64_t descriptions_ = 0;
  std::uint64_t refined_ = 0;

  bool behind_ = false;
  double asked_s_ = -snapshot_interval_s;
  bool lacks_description_ = false;
  double lacking_since_s_ = 0;
};

Subscriber::Subscriber(const Connection& connection, const std::string& topic, const std::string& run) {
  if (std::ranges::count(wire::result_topics, topic) == 0)
    throw InputError("There is no topic \"{}\". Choose from: {}.", topic,
                     fmt::join(wire::result_topics, ", "));
  state_ = std::make_unique<State>(connection, topic, run);
}

Subscriber::~Subscriber() = default;

std::optional<wire::Message> Subscriber::next(double timeout_s) { return state_->next(timeout_s); }

void Subscriber::ask_for_runs() { state_->ask_for_runs(); }

const Counters& Subscriber::counters() const { return state_->counters; }

}  // namespace kinetrace
