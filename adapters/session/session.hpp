#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "lib/engine/snapshot.hpp"
#include "lib/run/events.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {

/// Calls its argument with every event of the run so far, from the description on.
using EventReplay = std::function<void(const std::function<void(const Event&)>&)>;

/// All that refining a run needs; any thread may read it.
struct RunSnapshot;

/// One run: prepares its frames and steps one engine for each group. `serve`, `replay`, `infer` and Python
/// all go through it. It keeps no frames. One thread at a time may use it.
class Session {
 public:
  /// Throws InputError if the description or its settings are wrong, or need more memory than the limit.
  ///
  /// Given `deferred_for`, which must outlive it, it keeps its steps back for refine_now() to make beside the
  /// refinement, and has no digest, results or snapshot until then. Cancelling those workers stops the steps.
  explicit Session(const RunDescription& description, const Workers* deferred_for = nullptr);
  ~Session();
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;

  /// Throws InputError, naming the place, if the event cannot be part of this run. Changes nothing.
  void check(const Event& event) const;
  /// Takes an event that passed check(). The state depends on the events so far alone.
  void apply(const Event& event);

  /// An event has changed the past, or the run has ended with its frames out of canonical order.
  /// Until rebuild(), results are provisional and frames are noted but not stepped.
  bool needs_rebuild() const;
  /// It does, or will when the run ends.
  bool will_rebuild() const;
  /// Builds fresh engines from the corrected frames in canonical order. The outcome depends on the replayed
  /// events alone; they are replayed up to six times. After an exception the session is as it was.
  void rebuild(const EventReplay& replay);

  /// With amendments and new inputs.
  const RunDescription& description() const;
  std::uint64_t frames() const;
  bool ended() const;
  /// A hash of the step results so far.
  std::uint64_t digest() const;

  RunResults live_results(const Extent& extent = {}) const;
  /// Those of the live results and of all their groups together, at next to no cost.
  Counters counters() const;
  std::shared_ptr<const RunSnapshot> snapshot() const;
  /// What refining a snapshot gives, with the states of the whole history. Nothing if cancelled, when the
  /// session is of no further use.
  std::optional<RunResults> refine_now(Workers& workers, Extent extent);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Nothing if cancelled.
std::optional<RunResults> refine(const RunSnapshot& snapshot, Workers& workers, const Extent& extent = {});

}  // namespace kinetrace
