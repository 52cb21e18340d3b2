#include "adapters/zmq/sender.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <random>

#include "adapters/common/error.hpp"
#include "adapters/wire/clock.hpp"
#include "adapters/wire/codec.hpp"
#include "adapters/zmq/link.hpp"

namespace kinetrace {

/// Go-back-N. Messages on one connection keep their order, so the answer to a heartbeat says exactly which of
/// the events sent before it were lost. Nothing is resent merely because the engine is slow.
class Sender::State {
 public:
  static constexpr double never = std::numeric_limits<double>::infinity();

  explicit State(SenderOptions chosen)
      : options_(std::move(chosen)), link_(options_.connection, options_.faults, counters) {
    standing.run = options_.run;
  }

  bool connect() {
    return connected_ || work_until([&] { return connected_; });
  }

  /// `encode` makes the event's bytes from its header.
  template <class Encode>
  void send(const Encode& encode) {
    if (!connect()) return;
    std::string bytes = encode(header(standing.events + kept_.size() + 1));
    if (bytes.size() > wire::message_limit_bytes) {
      throw InputError("An event of {} MiB is over the limit of {} MiB. Send it as several frames.",
                       bytes.size() >> 20U, wire::message_limit_bytes >> 20U);
    }
    // The engine can note that the end is deferred only once it has the run, so that follows the description.
    if (kept_.empty()) probed_s_ = options_.defers_end && !standing.described ? -never : steady_s();
    kept_bytes_ += bytes.size();
    kept_.push_back(std::move(bytes));
    work_until([&] { return kept_bytes_ < kept_limit_bytes; });
  }

  bool flush(std::size_t most_left) {
    return kept_.size() <= most_left || work_until([&] { return kept_.size() <= most_left; });
  }

  /// Repeats the request until an answer fits. Nothing if cancelled.
  template <class Answer, class Fits>
  std::optional<Answer> ask(const wire::Body& request, const Fits& fits) {
    answer_ = {};
    const auto is_answered = [&] {
      return std::holds_alternative<Answer>(answer_) && fits(std::get<Answer>(answer_));
    };
    while (!is_answered()) {
      const bool asked = link_.send(wire::encode(header(0), request));
      if (!work_until(is_answered, steady_s() + (asked ? 1 : 0.05))) return std::nullopt;
    }
    return std::get<Answer>(std::exchange(answer_, {}));
  }

  std::optional<wire::Bundle> history_page(std::uint64_t cursor) {
    return ask<wire::Bundle>(wire::HistoryRequest{cursor},
                             [&](const wire::Bundle& page) { return page.cursor == cursor; });
  }

  bool is_idle() const { return kept_.empty(); }

  void allow_end() {
    if (!flush(0)) return;
    const std::uint64_t token_before = token_;
    allows_end_ = true;
    probed_s_ = -never;
    work_until([&] { return answered_token_ > token_before; });
    allows_end_ = standing.end_is_waiting;
  }

  /// False if cancelled.
  template <class Done>
  bool work_until(const Done& done, double deadline_s = never) {
    while (true) {
      while (const auto reply = link_.receive()) take(*reply);
      const double next_s = transmit();
      if (done() || steady_s() >= deadline_s) return true;
      if (options_.cancel != nullptr && *options_.cancel) return false;
      if (!mind_silence()) mind_refusal();
      link_.wait(std::min({next_s - steady_s(), deadline_s - steady_s(), 0.1}));
    }
  }

  Standing standing;
  Counters counters;

 private:
  static constexpr std::size_t kept_limit_bytes = std::size_t{256} << 20U;
  static constexpr std::size_t least_window = 8;
  static constexpr std::size_t most_window = 1024;
  static constexpr double first_retry_s = 0.02;
  static constexpr double idle_heartbeat_s = 2;
  /// An end that is deferred should not wait long to be noticed.
  static constexpr double deferring_heartbeat_s = 0.25;
  static constexpr double refused_after_s = 2;
  static constexpr double away_after_s = 3;

  wire::Header header(std::uint64_t sequence) const {
    return {options_.source, standing.run, sequence, instance_};
  }

  /// Returns when it next has something to do.
  double transmit() {
    const std::size_t allowed = held_back_ ? 0 : std::min(window_, kept_.size());
    while (sent_ < allowed && link_.send(kept_[sent_])) {
      const std::uint64_t sequence = standing.events + ++sent_;
      if (sequence <= highest_sent_) ++counters["resent"];
      highest_sent_ = std::max(highest_sent_, sequence);
    }
    const auto due_s = [&] {
      const double idle_s = options_.defers_end ? deferring_heartbeat_s : idle_heartbeat_s;
      return probed_s_ + (connected_ && kept_.empty() ? idle_s : retry_s_);
    };
    if (steady_s() < due_s()) return due_s();
    unanswered_since_s_ = std::min(unanswered_since_s_, steady_s());
    const wire::Heartbeat heartbeat{token_ + 1, options_.joins && !connected_,
                                    options_.defers_end && !allows_end_};
    if (!link_.send(wire::encode(header(0), heartbeat))) return never;
    ++token_;
    probing_ = true;
    probed_sequence_ = standing.events + sent_;
    probed_s_ = steady_s();
    retry_s_ = std::min(1.5 * retry_s_, 0.5);
    return due_s();
  }

  void take(const wire::Message& reply) {
    unanswered_since_s_ = never;
    if (const auto* acknowledgement = reply.as<wire::Acknowledgement>()) take(reply.header, *acknowledgement);
    if (const auto* refusal = reply.as<wire::Refusal>()) take(*refusal);
    if (reply.as<wire::Bundle>() != nullptr || reply.as<wire::RunList>() != nullptr ||
        reply.as<wire::Predictions>() != nullptr)
      answer_ = reply.body;
  }

  void take(const wire::Header& from, const wire::Acknowledgement& acknowledgement) {
    if (!connected_) {
      standing = {from.run, from.sequence};
      rejected_ = acknowledgement.rejected;
      connected_ = true;
    }
    if (from.sequence > standing.events || kept_.empty()) refused_since_s_ = never;
    release(from.sequence);
    standing.described = acknowledgement.described;
    standing.ended = acknowledgement.ended;
    if (std::exchange(standing.end_is_waiting, acknowledgement.end_is_waiting) && !standing.end_is_waiting)
      allows_end_ = false;
    answered_token_ = std::max(answered_token_, acknowledgement.token);
    if (refused_since_s_ == never) retry_s_ = first_retry_s;
    if (acknowledgement.token == token_) {
      if (from.sequence < probed_sequence_) go_back();
      probing_ = held_back_ = false;
      if (refused_since_s_ == never) notify("");
    } else if (acknowledgement.gap && !probing_) {
      probed_s_ = -never;
    }
    if (acknowledgement.rejected <= rejected_) return;
    counters["rejected"] += acknowledgement.rejected - std::exchange(rejected_, acknowledgement.rejected);
    if (!options_.on_rejection)
      throw InputError("The engine left out an event: {}", acknowledgement.last_rejection);
    options_.on_rejection(acknowledgement.last_rejection);
  }

  void take(const wire::Refusal& refusal) {
    using Cause = wire::Refusal::Cause;
    if (refusal.cause == Cause::malformed) return;
    if (refusal.cause != Cause::wait) throw InputError("{}", refusal.reason);
    held_back_ = true;
    sent_ = 0;
    refusal_ = refusal.reason;
    refused_since_s_ = std::min(refused_since_s_, steady_s());
  }

  /// Forgets the events up to `sequence`.
  void release(std::uint64_t sequence) {
    if (sequence < standing.events) {
      throw std::runtime_error(
          fmt::format("The engine has {} events from {}, but had acknowledged {}. Start it on the recording "
                      "it had before.",
                      sequence, options_.source, standing.events));
    }
    if (sequence - standing.events > kept_.size())
      throw InputError("Another sender is using the name {} in this run.", options_.source);
    for (; standing.events < sequence; ++standing.events) {
      kept_bytes_ -= kept_.front().size();
      kept_.pop_front();
      if (sent_ > 0) --sent_;
      window_ = std::min(window_ + 1, most_window);
      probed_s_ = steady_s();
    }
  }

  void go_back() {
    sent_ = 0;
    window_ = std::max(window_ / 2, least_window);
  }

  bool is_too_long(double waited_s) const {
    return options_.patience_s > 0 && waited_s > options_.patience_s;
  }

  /// Whether the engine is away.
  bool mind_silence() {
    const double silent_s = steady_s() - unanswered_since_s_;
    const bool give_up = is_too_long(silent_s);
    if (silent_s < away_after_s && !give_up) return false;
    const std::string silence =
        fmt::format("No answer from {}. Is `kinetrace serve` running there{}?", options_.connection.address,
                    options_.connection.key_file.empty() ? "" : ", with this key admitted");
    if (give_up) throw std::runtime_error(silence);
    notify(silence + " Waiting.");
    return true;
  }

  void mind_refusal() {
    const double refused_s = steady_s() - refused_since_s_;
    if (is_too_long(refused_s))
      throw std::runtime_error(
          fmt::format("The engine has taken nothing for {:g} s: {}", options_.patience_s, refusal_));
    if (refused_s > refused_after_s) notify("Waiting: " + refusal_);
  }

  /// Says each trouble once, and says when it is over.
  void notify(const std::string& trouble) {
    if (trouble == trouble_) return;
    trouble_ = trouble;
    if (options_.on_notice) options_.on_notice(trouble.empty() ? "The engine is taking events." : trouble);
  }

  SenderOptions options_;
  sockets::Link link_;
  std::uint64_t instance_ = new_instance();
  bool connected_ = false;
  std::uint64_t rejected_ = 0;
  wire::Body answer_;
  bool allows_end_ = false;

  /// The unacknowledged events; the first `sent_` are on their way.
  std::deque<std::string> kept_;
  std::size_t kept_bytes_ = 0;
  std::size_t sent_ = 0;
  std::size_t window_ = 64;
  std::uint64_t highest_sent_ = 0;
  bool held_back_ = false;
  /// Since when the engine has said to wait and taken nothing, and why.
  double refused_since_s_ = never;
  std::string refusal_;

  /// The last heartbeat, and the last event sent before it.
  std::uint64_t token_ = 0;
  std::uint64_t probed_sequence_ = 0;
  std::uint64_t answered_token_ = 0;
  bool probing_ = false;
  double probed_s_ = -never;
  double retry_s_ = first_retry_s;
  double unanswered_since_s_ = never;
  std::string trouble_;
};

Sender::Sender(SenderOptions options) : state_(std::make_unique<State>(std::move(options))) {}
Sender::~Sender() = default;

Standing Sender::connect() {
  state_->connect();
  return state_->standing;
}

void Sender::history(const std::function<void(const Event&)>& take) {
  bool is_described = false;
  recorded([&](const wire::Message& message) {
    if (const Event* event = message.event(std::exchange(is_described, true))) take(*event);
  });
}

void Sender::recorded(const std::function<void(const wire::Message&)>& take) {
  if (!connect().described) return;
  for (auto page = state_->history_page(0); page; page = state_->history_page(page->next_cursor)) {
    for (const std::string& bytes : page->messages) take(wire::decode(bytes));
    if (page->next_cursor == 0) return;
  }
}

std::vector<wire::RunEntry> Sender::runs(const std::string& prefix) {
  const auto any = [](const wire::RunList&) { return true; };
  return state_->ask<wire::RunList>(wire::RunListRequest{prefix}, any).value_or(wire::RunList{}).runs;
}

RunResults Sender::predict(const std::string& run, const std::string& file_name,
                           const std::string& conditions) {
  const std::uint64_t token = wire::crc32(conditions, wire::crc32(run));
  const auto is_mine = [&](const wire::Predictions& answer) { return answer.token == token; };
  return state_->ask<wire::Predictions>(wire::PredictionRequest{token, run, file_name, conditions}, is_mine)
      .value_or(wire::Predictions{})
      .results;
}

void Sender::send(const Event& event) {
  state_->send([&](const wire::Header& header) { return wire::encode_event(header, event); });
}

void Sender::send_body(const wire::Body& body) {
  state_->send([&](const wire::Header& header) { return wire::encode(header, body); });
}

bool Sender::flush(std::size_t most_left) { return state_->flush(most_left); }

bool Sender::wait(double seconds) {
  return state_->work_until([] { return false; }, steady_s() + seconds);
}

void Sender::allow_end() { state_->allow_end(); }

bool Sender::is_idle() const { return state_->is_idle(); }
const Standing& Sender::standing() const { return state_->standing; }
const Counters& Sender::counters() const { return state_->counters; }

std::string unique_name(const std::string& prefix) {
  std::random_device device;
  return fmt::format("{}-{:08x}{:04x}", prefix, device(), device() & 0xffffU);
}

}  // namespace kinetrace
