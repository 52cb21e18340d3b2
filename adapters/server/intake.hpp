#pragma once
#include <map>
#include <string>
#include <tuple>

#include "adapters/server/office.hpp"

namespace kinetrace::server {

/// The engine's side of the protocol: decides what becomes of each request, and answers it.
class Intake {
 public:
  Intake(const ServerOptions& options, Listener& listener, Office& office, Counters& counters);

  /// Takes the requests that are waiting, for a short while, and then commits and acknowledges.
  void take_batch();

 private:
  /// Thrown to answer with a Refusal.
  struct Refuse {
    wire::Refusal::Cause cause;
    std::string reason;
  };
  struct Owed {
    std::uint64_t token = 0;
    bool gap = false;
  };

  void take(const Listener::Request& request);
  void route(const Listener::Request& request, wire::Message& message);
  /// Names the run in full, for a client that names none or says what people call it.
  void name_run(wire::Header& header);
  void take_for_open_run(const Listener::Request& request, wire::Message& message, Desk& desk);
  void take_for_other_run(const Listener::Request& request, wire::Message& message);
  void take_event(const Listener::Request& request, wire::Message& message, Desk& desk);
  /// Whether it is the event that comes next from its source. If not, `owed` says how to answer.
  bool is_next(Receipts& receipts, const wire::Message& message, Owed& owed);
  std::string history(const std::string& run, std::uint64_t cursor);
  void acknowledge();

  const ServerOptions& options_;
  Listener& listener_;
  Office& office_;
  Counters& counters_;
  /// Acknowledgements that wait for the commit, by peer, run and source.
  std::map<std::tuple<std::string, std::string, std::string>, Owed> owed_;
};

}  // namespace kinetrace::server
