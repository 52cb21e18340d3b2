#pragma once
#include <string>

#include "lib/kinetics/kinetic_fit.hpp"
#include "lib/refine/network_fit.hpp"

namespace kinetrace {

/// From 0 to 1: how far whole curves of cycles account for the run.
double trust_in_cycles(const KineticFit& kinetics, const CleanHistory& clean);

/// The one probability of each edge, which edges, suggestions and all that follows read.
///
/// It is a mean over three accounts of the data, each weighted by how far its own assumptions hold: cycles
/// run over whole curves, the regression of steps, and the prior, tilted by which curves are alike.
struct Belief {
  Belief(const KineticFit& kinetics, const NetworkFit& regression, const Experiment& experiment);

  /// Refers to the experiment's inputs.
  std::unique_ptr<OnHeap<EdgeTable>> edges;

  struct Weights {
    double kinetics = 0;
    double regression = 0;
  };
  /// What is left of 1 goes to the prior. Inputs are set by hand, so no hidden cause can link them to a
  /// target. But where an input has several targets, only the timing says that none passes its effect on.
  Weights from_inputs, from_branching_inputs, from_inhibited, between_species;
  /// Of the likely edges, the share on which two halves of the chains agree within 0.2.
  double chain_agreement = 1;
  std::vector<std::string> caveats;
};

}  // namespace kinetrace
