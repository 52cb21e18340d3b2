#pragma once
// The costly part of refine. It needs the readings alone, and none of what the steps estimate.
#include "lib/engine/early_rows.hpp"
#include "lib/engine/snapshot.hpp"
#include "lib/network/edge_table.hpp"

namespace kinetrace {

struct FittedNetwork {
  /// Refers to the experiment's inputs. Null if there was no observation.
  std::unique_ptr<OnHeap<EdgeTable>> edges;
  /// The belief rests mostly on the draws of the results' predictor.
  bool trusts_draws = false;
  /// Of a typical species, for each median step.
  double decay = 0;
  /// States, hidden influences, outliers, the predictor and its validation, with the fit's own caveats and
  /// figures.
  Results results;
};

/// For an experiment without a measurement matrix. States start at `first_state`. Nothing if cancelled.
std::optional<FittedNetwork> fit_network(const History& history, const EarlyRows& early,
                                         History::Id first_state, const Experiment& experiment,
                                         const Options& options, Workers& workers, const Extent& extent);

/// The same for the whole history that an engine will hold after these observations. So it can be made while
/// the engine is still stepping through them.
std::optional<FittedNetwork> fit_network(std::span<const Observation> observations,
                                         const Experiment& experiment, const Options& options,
                                         Workers& workers, const Extent& extent);

/// The rest of refine, given the fit to the snapshot's readings. Nothing if cancelled.
std::optional<Results> complete_refinement(const Snapshot& snapshot, FittedNetwork fitted, Workers& workers,
                                           const Extent& extent);

}  // namespace kinetrace
