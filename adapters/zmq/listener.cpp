#include "adapters/zmq/listener.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <zmq_addon.hpp>

#include "adapters/common/error.hpp"
#include "adapters/wire/codec.hpp"
#include "adapters/zmq/inflow_guard.hpp"
#include "adapters/zmq/keys.hpp"
#include "adapters/zmq/sockets.hpp"

namespace kinetrace {

/// Holds an address within this process. Closing its socket would free it only some time later, on libzmq's
/// own thread.
class InprocBinding {
 public:
  InprocBinding(zmq::socket_t& socket, std::string address) : socket_(socket), address_(std::move(address)) {
    socket_.bind(address_);
  }
  InprocBinding(const InprocBinding&) = delete;
  InprocBinding& operator=(const InprocBinding&) = delete;
  ~InprocBinding() { zmq_unbind(socket_.handle(), address_.c_str()); }

 private:
  zmq::socket_t& socket_;
  std::string address_;
};

class Listener::State {
 public:
  State(const Connection& connection, Counters& shared_counters)
      : address(connection.address), counters(shared_counters) {
    if (connection.key_file.empty() != connection.admitted_files.empty())
      throw InputError(
          "--key and --admit go together: the engine's secret key and the clients' public keys.");
    if (!connection.key_file.empty()) {
      secret_ = read_secret_key(connection.key_file);
    } else if (!address.is_loopback()) {
      throw InputError("{} is not a loopback address, so it needs --key and --admit. See `kinetrace keygen`.",
                       address.host);
    }
    for (const std::string& file : connection.admitted_files) {
      for (const std::string& key : read_public_keys(file)) admitted_.insert(key);
    }
    // Without a handler in place, libzmq admits any key.
    gate_binding_.emplace(gate, "inproc://zeromq.zap.01");
    // A message somewhat over the limit is let in, so that its sender can be told. libzmq just hangs up.
    configure(requests, 4 * wire::message_limit_bytes, 64);
    configure(results, 4096, 1000);
    results.set(zmq::sockopt::xpub_verbose, true);
    bind_pair();
    own_binding_.emplace(requests, own_engine_address);
  }
  ~State() { close(bell); }

  /// Answers libzmq's questions of whom to admit (ZAP, RFC 27).
  void admit_clients() {
    for (std::vector<zmq::message_t> question;
         zmq::recv_multipart(gate, std::back_inserter(question), zmq::recv_flags::dontwait);
         question.clear()) {
      const bool admitted = question.size() == 7 && question[5].to_string_view() == "CURVE" &&
                            admitted_.contains(question[6].to_string());
      if (!admitted) ++counters["unadmitted_connections"];
      const std::array<std::string_view, 6> answer = {
          "1.0", question.at(1).to_string_view(), admitted ? "200" : "400", "", "", ""};
      for (const auto& part : answer) sockets::send(gate, part, &part != &answer.back());
    }
  }

  bool note_subscriptions() {
    constexpr std::size_t most_topics = 1000;
    bool greet = false;
    while (const auto notice = sockets::receive(results)) {
      const std::string_view bytes = notice->to_string_view();
      if (bytes.empty()) continue;
      const bool subscribes = bytes.front() == 1;
      const std::string subscription(bytes.substr(1));
      const std::size_t prefix_size = subscription.starts_with('/') ? subscription.rfind('/') + 1 : 0;
      const std::string topic = subscription.substr(prefix_size);
      const std::string run = prefix_size > 2 ? subscription.substr(1, prefix_size - 2) : "";
      const bool has_status = topic.empty() || topic == "status";
      greet = greet || (subscribes && has_status);
      if (!subscribes) {
        topics.erase(subscription);
        const std::string prefix = wire::topic_prefix(run);
        if (!topics.contains(prefix) && !topics.contains(prefix + "status")) chosen_runs.erase(run);
      } else if ((has_status || std::ranges::count(wire::result_topics, topic) > 0) &&
                 (prefix_size == 0 || topics.size() < most_topics)) {
        topics.insert(subscription);
        if (has_status && !run.empty()) chosen_runs.insert(run);
      }
    }
    return greet;
  }

  sockets::Address address;
  Counters& counters;
  zmq::socket_t gate = sockets::make(zmq::socket_type::rep);
  zmq::socket_t requests = sockets::make(zmq::socket_type::router);
  zmq::socket_t results = sockets::make(zmq::socket_type::xpub);
  sockets::InflowGuard guard{requests, results};
  int bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
  zmq::message_t received;
  std::set<std::string> topics;
  std::set<std::string> chosen_runs;

 private:
  void configure(zmq::socket_t& socket, std::int64_t part_limit_bytes, int send_limit) const {
    socket.set(zmq::sockopt::ipv6, address.host.starts_with('['));
    socket.set(zmq::sockopt::maxmsgsize, part_limit_bytes);
    socket.set(zmq::sockopt::rcvhwm, 256);
    socket.set(zmq::sockopt::sndhwm, send_limit);
    // Time for the last acknowledgements and results to leave.
    socket.set(zmq::sockopt::linger, 300);
    if (!secret_.empty()) {
      socket.set(zmq::sockopt::zap_domain, "kinetrace");
      socket.set(zmq::sockopt::curve_server, true);
      socket.set(zmq::sockopt::curve_secretkey, secret_);
    }
  }

  /// Port 0 asks for any free pair.
  void bind_pair() {
    const unsigned asked = address.port;
    for (int attempts_left = asked == 0 ? 50 : 1; attempts_left-- > 0; address.port = asked) {
      std::string bound;
      try {
        requests.bind(address.endpoint(0));
        bound = requests.get(zmq::sockopt::last_endpoint);
        address.port = sockets::Address(bound).port;
        results.bind(address.endpoint(1));
        return;
      } catch (const zmq::error_t& error) {
        if (!bound.empty()) requests.unbind(bound);
        if (attempts_left > 0) continue;
        throw InputError("Cannot listen on {}, ports {} and {}: {}. Choose another --address.", address.host,
                         address.port, address.port + 1, error.what());
      }
    }
  }

  std::string secret_;
  std::set<std::string> admitted_;
  std::optional<InprocBinding> gate_binding_, own_binding_;
};

Listener::Listener(const Connection& connection, Counters& counters)
    : state_(std::make_unique<State>(connection, counters)) {}
Listener::~Listener() = default;

std::string Listener::address() const {
  return fmt::format("{}:{}", state_->address.host, state_->address.port);
}

bool Listener::wait(double timeout_s) {
  State& state = *state_;
  std::array<zmq::pollitem_t, 4> items = {{{state.requests.handle(), 0, ZMQ_POLLIN, 0},
                                           {state.gate.handle(), 0, ZMQ_POLLIN, 0},
                                           {nullptr, state.bell, ZMQ_POLLIN, 0},
                                           {state.results.handle(), 0, ZMQ_POLLIN, 0}}};
  sockets::poll(items, timeout_s);
  state.guard.move_counts_to(state.counters);
  if (items[1].revents != 0) state.admit_clients();
  if (eventfd_t rings = 0; items[2].revents != 0) eventfd_read(state.bell, &rings);
  return items[3].revents != 0 && state.note_subscriptions();
}

void Listener::wake() { eventfd_write(state_->bell, 1); }

std::optional<Listener::Request> Listener::receive() {
  State& state = *state_;
  zmq::message_t peer;
  if (zmq_msg_recv(peer.handle(), state.requests.handle(), ZMQ_DONTWAIT) < 0) return std::nullopt;
  std::size_t parts = 0;
  do {
    if (zmq_msg_recv(state.received.handle(), state.requests.handle(), ZMQ_DONTWAIT) < 0) return std::nullopt;
    state.guard.credit(state.received);
    ++parts;
  } while (state.received.more());
  if (parts == 1) return Request{peer.to_string(), state.received.to_string_view()};
  ++state.counters["multipart_messages"];
  return Request{peer.to_string(), {}};
}

void Listener::reply(const std::string& peer, std::string_view bytes) {
  if (sockets::send(state_->requests, peer, true)) sockets::send(state_->requests, bytes);
}

bool Listener::has_subscribers(const std::string& prefix, std::string_view topic) const {
  const std::set<std::string>& topics = state_->topics;
  return topics.contains(prefix + std::string(topic)) || (topic == "results" && topics.contains(prefix));
}

const std::set<std::string>& Listener::chosen_runs() const { return state_->chosen_runs; }

void Listener::publish(std::string_view topic, std::string_view bytes) {
  if (sockets::send(state_->results, topic, true)) sockets::send(state_->results, bytes);
}

}  // namespace kinetrace
