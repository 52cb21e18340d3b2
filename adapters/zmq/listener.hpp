#pragma once
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "adapters/zmq/connection.hpp"
#include "lib/engine/results.hpp"

namespace kinetrace {

/// The engine's two ports. Nothing here waits for a client. A process may have one at a time.
class Listener {
 public:
  struct Request {
    std::string peer;
    /// Lasts until the next receive(). Empty if the message had several parts.
    std::string_view bytes;
  };

  /// Throws InputError if the ports are taken, or the address needs keys that are not given.
  /// It counts "unadmitted_connections", "failed_handshakes", "cut_connections" and "multipart_messages".
  Listener(const Connection& connection, Counters& counters);
  ~Listener();

  /// HOST:PORT.
  std::string address() const;

  /// Until a request is waiting or wake() is called. It also admits clients and notes subscriptions, and
  /// returns whether someone has subscribed to a status.
  bool wait(double timeout_s);
  /// Any thread may call this.
  void wake();

  std::optional<Request> receive();
  void reply(const std::string& peer, std::string_view bytes);

  /// `prefix` is a wire::topic_prefix().
  bool has_subscribers(const std::string& prefix, std::string_view topic) const;
  /// The names of the runs whose own status someone has subscribed to.
  const std::set<std::string>& chosen_runs() const;
  void publish(std::string_view topic, std::string_view bytes);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kinetrace
