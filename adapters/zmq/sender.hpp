#pragma once
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "adapters/wire/messages.hpp"
#include "adapters/zmq/connection.hpp"

namespace kinetrace {

/// What goes wrong with one transmission.
struct LinkFault {
  bool lose = false;
  bool duplicate = false;
  /// It is overtaken by the next one.
  bool reorder = false;
  /// If not 0, this bit, modulo the message's length, is flipped.
  std::uint64_t corrupt_bit = 0;
  /// The link stands still for this long first.
  double stall_s = 0;
  /// The connection is dropped first, with whatever is in it.
  bool reconnect = false;
  /// The next reply is lost.
  bool lose_reply = false;
};

struct SenderOptions {
  Connection connection;
  /// The same source and run after a restart go on where they stopped.
  std::string source;
  /// Tells the run from every other. Empty joins the run in progress.
  std::string run;
  /// `run` is what a person calls a run that the engine has.
  bool joins = false;
  /// Another source cannot end the run until allow_end().
  bool defers_end = false;
  /// Setting it makes every wait return early.
  const std::atomic<bool>* cancel = nullptr;
  /// Throw after this long in which the engine is away or takes nothing. 0 waits for ever.
  double patience_s = 0;
  /// Told when the engine is away or pushes back, and when it is back.
  std::function<void(const std::string&)> on_notice;
  /// Told when an event could not be part of the run. Without it, that throws InputError.
  std::function<void(const std::string&)> on_rejection;
  /// Called once for each transmission, resends and heartbeats included.
  std::function<LinkFault()> faults;
};

/// What the engine has on disk.
struct Standing {
  std::string run;
  /// How many events of this source.
  std::uint64_t events = 0;
  /// It has the run's description, from whichever source.
  bool described = false;
  bool ended = false;
  /// Another source wants to end the run.
  bool end_is_waiting = false;
};

/// Delivers one source's events exactly once and in order: it keeps each until it is acknowledged, resends,
/// and outlasts an engine that is away. It has no thread, so spend idle time in wait(), which also sends
/// heartbeats. One thread at a time may use it. Any call throws InputError if the engine refuses the run.
class Sender {
 public:
  explicit Sender(SenderOptions options);
  ~Sender();

  /// Waits for the engine and asks what it has. Later events follow those, so a restarted sender must leave
  /// out the first `events` of its stream, or compare with history(). The first send() calls it if need be.
  Standing connect();
  /// Calls `take` with each recorded event of the run, from all sources. The description has the engine's
  /// settings and layout merged in.
  void history(const std::function<void(const Event&)>& take);
  /// The same with all numbered messages.
  void recorded(const std::function<void(const wire::Message&)>& take);
  /// The engine's newest runs whose names start with `prefix`, newest first.
  std::vector<wire::RunEntry> runs(const std::string& prefix);
  /// What the model of a run, or of the one in front, expects for a table of conditions. It waits for the
  /// run's first refined results. Empty if cancelled.
  RunResults predict(const std::string& run, const std::string& file_name, const std::string& conditions);

  /// Returns at once unless 256 MiB are unacknowledged. A new run starts with its RunDescription.
  void send(const Event& event);
  /// Any numbered message: a Provenance, LayoutFile or Loss counts as an event of this source.
  void send_body(const wire::Body& body);
  /// Waits until at most `most_left` events are unacknowledged. False if cancelled.
  bool flush(std::size_t most_left = 0);
  /// Keeps the link going for this long. False if cancelled.
  bool wait(double seconds);

  /// Lets an end through once all is acknowledged, and waits until the engine has heard that.
  void allow_end();

  /// All that was sent is acknowledged.
  bool is_idle() const;
  /// As of the last acknowledgement.
  const Standing& standing() const;
  /// "resent", "rejected", and "fault_lose" and so on for each fault applied.
  const Counters& counters() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// `prefix` and a suffix that no other call gives: a name for a run or source that is never taken up again.
std::string unique_name(const std::string& prefix);

}  // namespace kinetrace
