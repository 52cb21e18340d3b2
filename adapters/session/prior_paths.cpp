#include "adapters/session/prior_paths.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace kinetrace {
namespace {

/// From a ligand to MEK there are five: receptor, Grb2, Sos, Ras and Raf.
constexpr Index most_hidden_nodes = 6;
constexpr double kept_by_hidden_node = 0.8;
/// Through the hubs of a database nearly everything leads to everything. So the paths into one target share
/// this much confidence, twice the regulators that a species usually has, and the shortest are served first.
constexpr double most_confidence_into_target = 3;
/// Arcs followed beyond the first of each path, shared evenly among the sources.
constexpr std::size_t most_followed_arcs = 4'000'000;

RouteBelief followed_by(const RouteBelief& first, const RouteBelief& second) {
  return {std::min(first.confidence, second.confidence),
          (first.activates && second.activates) || (first.inhibits && second.inhibits),
          (first.activates && second.inhibits) || (first.inhibits && second.activates)};
}

/// Breadth-first search from one source after another.
class PathSearch {
 public:
  explicit PathSearch(const std::vector<PriorNode>& nodes) : nodes_(nodes), visits_(nodes.size()) {}

  /// A length is followed whole or not at all, so that the order of the arcs does not matter.
  void run(Index source, std::size_t arcs_left, PriorPaths& found) {
    visits_[source] = {source, no_index, {1, true, false}};
    std::vector<Index> passing = {source};
    double kept = 1;
    for (Index hidden = 0; hidden <= most_hidden_nodes && !passing.empty(); ++hidden) {
      if (hidden > 0) {
        std::size_t arcs = 0;
        for (const Index node : passing) arcs += nodes_[node].arcs.size();
        found.cut_short = found.cut_short || arcs > arcs_left;
        if (arcs > arcs_left) return;
        arcs_left -= arcs;
      }
      passing = reached_from(passing, source, hidden);
      for (const Index node : passing) {
        if (hidden == 0 || !nodes_[node].is_target) continue;
        found.paths.push_back({source, node, hidden, visits_[node].belief});
        found.paths.back().belief.confidence *= kept;
      }
      std::erase_if(passing, [&](Index node) { return nodes_[node].is_source; });
      kept *= kept_by_hidden_node;
    }
  }

 private:
  struct Visit {
    Index source = no_index;
    Index hidden = 0;
    RouteBelief belief;
  };

  /// The nodes one arc further that no shorter path has reached.
  std::vector<Index> reached_from(const std::vector<Index>& passing, Index source, Index hidden) {
    std::vector<Index> reached;
    for (const Index node : passing) {
      for (const PriorNode::Arc& arc : nodes_[node].arcs) {
        Visit& visit = visits_[arc.to];
        if (visit.source != source) {
          visit = {source, hidden, {}};
          reached.push_back(arc.to);
        }
        if (visit.hidden == hidden) visit.belief.join(followed_by(visits_[node].belief, arc.belief));
      }
    }
    return reached;
  }

  const std::vector<PriorNode>& nodes_;
  std::vector<Visit> visits_;
};

void share_confidence(std::vector<PriorPath>& paths, std::size_t nodes) {
  std::vector<std::array<double, most_hidden_nodes>> totals(nodes);
  for (const PriorPath& path : paths) totals[path.to][path.hidden - 1] += path.belief.confidence;
  for (PriorPath& path : paths) {
    const auto& by_length = totals[path.to];
    const double shorter = std::accumulate(by_length.begin(), by_length.begin() + path.hidden - 1, 0.0);
    const double left = std::max(most_confidence_into_target - shorter, 0.0);
    if (by_length[path.hidden - 1] > left) path.belief.confidence *= left / by_length[path.hidden - 1];
  }
}

}  // namespace

void RouteBelief::join(const RouteBelief& other) {
  confidence = std::max(confidence, other.confidence);
  activates = activates || other.activates;
  inhibits = inhibits || other.inhibits;
}

PriorPaths paths_through_unmeasured(const std::vector<PriorNode>& nodes) {
  const auto sources = static_cast<std::size_t>(std::ranges::count(nodes, true, &PriorNode::is_source));
  PriorPaths found;
  PathSearch search(nodes);
  for (Index node = 0; node < nodes.size(); ++node) {
    if (nodes[node].is_source) search.run(node, most_followed_arcs / sources, found);
  }
  share_confidence(found.paths, nodes.size());
  std::ranges::stable_sort(found.paths, {}, &PriorPath::hidden);
  return found;
}

}  // namespace kinetrace
