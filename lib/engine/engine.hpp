#pragma once
#include <cstdint>
#include <span>

#include "lib/core/arena.hpp"
#include "lib/core/findings.hpp"
#include "lib/core/refusal.hpp"

namespace kinetrace {

struct StepSummary {
  Index accepted = 0;
  /// Observations that were left out whole. The others of the frame were taken.
  Index refused = 0;
  /// Why the first of them was. Its element is the observation's place in the frame.
  Refusal refusal;
};

struct EngineParts;

/// The live engine. All its memory comes from the arena; `OnHeap<Engine> engine(experiment, options)` makes
/// one with a buffer of the right size. One thread at a time may use it.
///
/// Its state depends on the accepted observations in their order, the experiment and the options alone: not
/// on how observations were grouped into frames, nor on what was read from it.
class Engine {
 public:
  /// Look at refusal() afterwards.
  Engine(Arena& arena, const Experiment& experiment, const Options& options = {});
  /// A copy would share the state in the arena. take_snapshot() makes one that can be refined.
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;

  /// What is wrong with the experiment or the options, or that the arena is too small. Such an engine is safe
  /// to use: it refuses every step for that reason, and has no results.
  const Refusal& refusal() const noexcept { return refusal_; }

  /// Does not allocate, lock, throw or call the system. Its work for each observation is bounded.
  StepSummary step(std::span<const Observation> frame) noexcept;

  // These views last until the next step. lib/engine/snapshot.hpp copies everything out.

  /// The likelier sources of one target, in no order. None if it is not a species.
  std::span<const Edge> edges_into(Index target) const noexcept;
  /// What the last step changed.
  std::span<const EdgeEvent> edge_events() const noexcept;
  std::span<const Coupling> couplings() const noexcept;
  std::span<const Suggestion> suggestions() const noexcept;
  /// Its numbers are no_value for a series or species that does not exist, or has not been observed.
  Estimate estimate(Index series, Index species) const noexcept;
  /// A hash of the results so far, for checking a replay.
  std::uint64_t digest() const noexcept;

 private:
  friend struct EngineParts;

  /// Null exactly if there is a refusal.
  EngineParts* parts_ = nullptr;
  Refusal refusal_;
};

}  // namespace kinetrace
