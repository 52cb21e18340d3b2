#pragma once
// One group's observations and a prior, joined by name. Everything here throws InputError.
#include <span>
#include <string>
#include <vector>

#include "adapters/session/run.hpp"
#include "adapters/settings/edge_list.hpp"
#include "lib/pathway/pathway.hpp"

namespace kinetrace::cli {

/// One row of predictions.csv.
struct PathwayQuestion {
  /// From 1.
  Index row = 0;
  Index node = 0;
  /// Which of Study::new_conditions.
  Index condition = 0;
};

/// One series at one time. Its readings follow those of the one before among the problem's.
struct PathwayObservation {
  Index series = 0;
  Index condition = 0;
  Index readings = 0;
};

struct Study {
  std::string group;
  /// Its species are the pathway's nodes, and its inputs the treatments.
  Names names;
  pathway::Problem problem;
  /// Replicates share a condition of the problem.
  std::vector<PathwayObservation> observations;
  /// The nodes with readings, in the order of the data.
  std::vector<Index> measured;
  /// What was assumed or left out, as whole sentences.
  std::vector<std::string> notes;
  Counters counters;

  std::vector<pathway::Condition> new_conditions;
  std::vector<PathwayQuestion> questions;
  pathway::Fit fit;
};

inline constexpr Index most_pathway_nodes = 1000;

Study join_study(const PreparedGroup& group, std::span<const NamedEdge> prior, const std::string& prior_name);

/// Refuses a prior that the published method cannot take, naming the nodes.
void check_for_published_method(const Study& study, const std::string& prior_name);

}  // namespace kinetrace::cli
