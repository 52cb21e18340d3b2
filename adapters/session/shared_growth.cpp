#include "adapters/session/shared_growth.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace kinetrace {
namespace {

constexpr double least_kept_share = 0.4;

/// For each species, the probability of the likeliest path to it from an input that does not pass `avoided`.
/// Paths under least_kept_share count as that.
std::vector<double> reach_of_inputs(std::span<const Edge> likeliest_first, Index species, Index avoided) {
  std::vector<double> reach(species, least_kept_share);
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Edge& edge : likeliest_first) {
      if (edge.probability <= least_kept_share) break;
      const double through = edge.probability * (edge.source < species ? reach[edge.source] : 1);
      if (edge.target == avoided || through <= reach[edge.target]) continue;
      reach[edge.target] = through;
      grew = true;
    }
  }
  return reach;
}

}  // namespace

void discount_shared_growth(const std::set<Index>& reporters, Index species, GroupResults& group) {
  if (reporters.size() < 2) return;
  const std::vector<Edge> found = group.results.edges;
  std::map<Index, std::vector<double>> reach_by_target;
  const auto kept_share = [&](const Edge& edge) {
    if (!reporters.contains(edge.source) || !reporters.contains(edge.target)) return 1.0;
    std::vector<double>& reach = reach_by_target[edge.target];
    if (reach.empty()) reach = reach_of_inputs(found, species, edge.target);
    return reach[edge.source];
  };
  for (Edge& edge : group.results.edges) edge.probability *= kept_share(edge);
  std::ranges::stable_sort(group.results.edges, std::greater(), &Edge::probability);
  std::erase_if(group.edge_events, [&](const EdgeEvent& event) { return kept_share(event.edge) < 0.9; });
}

}  // namespace kinetrace
