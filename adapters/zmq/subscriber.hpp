#pragma once
#include <memory>
#include <optional>
#include <string>

#include "adapters/wire/messages.hpp"
#include "adapters/zmq/connection.hpp"

namespace kinetrace {

/// Follows an engine, which may start later or restart. On joining and after missing something it fetches a
/// snapshot by itself. One thread at a time may use it.
class Subscriber {
 public:
  /// `topic` is one of wire::result_topics. `run` is a run's name; without it, whichever is in front.
  explicit Subscriber(const Connection& connection, const std::string& topic = "results",
                      const std::string& run = "");
  ~Subscriber();

  /// The next message, or nothing after `timeout_s`. `header.run` names its run, and it is one of:
  /// - `as<RunDescription>()`: a run has begun or been amended;
  /// - `as<RunResults>()`: after a step (Extent::brief(), but with the kept history in a snapshot) or a
  /// refine;
  /// - `as<wire::Status>()`: at least once a second while the engine is there.
  std::optional<wire::Message> next(double timeout_s);

  /// Unless the engine is away, next() will give a wire::RunList.
  void ask_for_runs();

  /// "gaps", "snapshots" and "malformed_messages".
  const Counters& counters() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kinetrace
