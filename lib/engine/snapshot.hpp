#pragma once
// Copying results out of an engine, and the thorough pass. All of this may allocate.
#include <cstddef>
#include <memory>
#include <optional>

#include "lib/core/workers.hpp"
#include "lib/engine/engine.hpp"
#include "lib/engine/results.hpp"

namespace kinetrace {

/// How much to copy out.
struct Extent {
  /// Edges below this probability are left out, and at most the `most_edges` most probable are kept.
  double least_probability = 0;
  std::size_t most_edges = 20000;
  /// States of every observation in the history, or only of the series in the last frame.
  bool whole_history = true;
  /// How many suggestions refine makes. Any leading part of them is a diverse batch.
  std::size_t suggestions = 10;
  /// Multiplies the work of refine: above 0, and at most 1000.
  double effort = 1;
  /// Whether refine also predicts conditions that it has left out.
  bool validates = true;

  /// Cheap enough to publish after every step.
  static Extent brief() { return {0.05, 2000, false}; }
};

/// The results of the steps so far. Call it on the engine's thread. An engine's refusal is their only caveat.
Results live_results(const Engine& engine, const Extent& extent = {});

/// A copy of all that refine needs; any thread may read it.
struct Snapshot;
std::shared_ptr<const Snapshot> take_snapshot(const Engine& engine);

/// Smooths the kept history, chooses hyperparameters and averages over models. The result does not depend
/// on the number of workers. Nothing if cancelled.
std::optional<Results> refine(const Snapshot& snapshot, Workers& workers, const Extent& extent = {});

}  // namespace kinetrace
