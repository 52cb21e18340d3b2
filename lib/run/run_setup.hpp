#pragma once
// What was done to a run's samples, and what they read: all that a page needs to put results in their place.
#include <string>
#include <vector>

#include "lib/core/experiment.hpp"
#include "lib/run/events.hpp"

namespace kinetrace {

/// A species that is not simply the channel of its name.
struct DerivedSpecies {
  std::string species;
  Index channel = 0;
  /// The channel that it is divided by, or no_index.
  Index divisor = no_index;
};

/// An inhibitor, and a species that it is known to block.
struct KnownTarget {
  Index input = 0;
  Index species = 0;
};

/// Samples, channels and inputs count as in the run's description.
struct RunSetup {
  /// For each sample, its series among those of its group; no_index if it is in none.
  std::vector<Index> series;
  /// The changes of inputs in one sample of each series, by sample, input and time.
  std::vector<InputChange> additions;
  std::vector<Exclusion> exclusions;
  std::vector<DerivedSpecies> derived;
  std::vector<KnownTarget> targets;
  /// What the values were set against, as in "multiple of baseline"; empty if nothing.
  std::string scale;

  // Brief results lack these.
  /// Sources and targets count as in edges.
  std::vector<PriorEdge> prior;
  /// A plate's readings before any correction, thinned evenly; by sample, channel and time.
  std::vector<Reading> readings;
};

}  // namespace kinetrace
