#pragma once
#include <optional>

#include "lib/core/findings.hpp"
#include "lib/model/model.hpp"
#include "lib/response/clean_history.hpp"

namespace kinetrace {

/// What cycles that are run over whole curves say about the network.
struct KineticFit {
  struct Target {
    /// By all chains, and by half of them.
    std::vector<Edge> edges, half_edges;
  };
  /// Empty if cycles cannot account for the run, or it has too many species or too few times.
  std::vector<Target> targets;
  /// The share of the conditions' variation, apart from reading noise, that they leave unexplained.
  double unexplained_share = 1;
  ModelDraws draws;
};

/// Nothing if cancelled.
std::optional<KineticFit> fit_kinetics(const CleanHistory& clean, const Experiment& experiment,
                                       const Options& options, double effort, Workers& workers);

}  // namespace kinetrace
