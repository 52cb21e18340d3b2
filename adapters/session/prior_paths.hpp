#pragma once
// The edges that a prior network implies between measured nodes, by way of nodes that are not measured.
#include <cstdint>
#include <vector>

#include "lib/core/observation.hpp"

namespace kinetrace {

/// What one or more routes between two nodes say together.
struct RouteBelief {
  double confidence = 0;
  bool activates = false;
  bool inhibits = false;

  /// 0 if no route has a sign, or if they disagree.
  std::int8_t sign() const { return static_cast<std::int8_t>(int{activates} - int{inhibits}); }
  /// Takes in another route between the same nodes.
  void join(const RouteBelief& other);
};

struct PriorNode {
  struct Arc {
    Index to = 0;
    RouteBelief belief;
  };
  std::vector<Arc> arcs;
  /// Whether the run has it as a source of edges, and as a target. Paths pass through what is no source.
  bool is_source = false;
  bool is_target = false;
};

struct PriorPath {
  Index from = 0;
  Index to = 0;
  /// The nodes in between: at least 1.
  Index hidden = 0;
  RouteBelief belief;
};

struct PriorPaths {
  /// Shortest first. None joins two nodes that an arc joins.
  std::vector<PriorPath> paths;
  /// Whether the bound on the work left some longer ones unfollowed.
  bool cut_short = false;
};

/// The shortest paths from each source to each target, through up to six nodes. Signs multiply. A path has
/// the confidence of its weakest arc, times 0.8 for each node in between, and less if many lead to its
/// target.
PriorPaths paths_through_unmeasured(const std::vector<PriorNode>& nodes);

}  // namespace kinetrace
