#include "lib/network/edge_table.hpp"

#include <algorithm>
#include <cmath>

namespace kinetrace {
namespace {

Index table_width(std::size_t sources) { return sources <= 400 ? static_cast<Index>(sources) : 32; }

}  // namespace

void mix_edge(Edge& mixture, const Edge& edge, double share) {
  const double probability = mixture.probability + share * edge.probability;
  const double part = probability > 0 ? share * edge.probability / probability : 1;
  const double gap = edge.weight - mixture.weight;
  mixture.probability = probability;
  mixture.support = edge.support;
  mixture.weight += part * gap;
  mixture.sd =
      std::sqrt((1 - part) * (mixture.sd * mixture.sd + part * gap * gap) + part * edge.sd * edge.sd);
}

Edge edge_in_data_units(const Scaling& scaling, Index source, Index target, const SourcePosterior& posterior,
                        double per_step) {
  const double source_unit = source < scaling.scales.size() ? scaling.scales[source].typical_unit : 1;
  const double unit = per_step * scaling.scales[target].typical_unit / (scaling.pace.step * source_unit);
  return {source, target, posterior.probability, unit * posterior.weight,
          unit * std::sqrt(posterior.variance)};
}

EdgeTable::EdgeTable(Arena& arena, const Experiment& experiment)
    : width_(table_width(experiment.species + experiment.inputs.size())),
      prior_(arena, experiment),
      edges_(arena.take<Edge>(std::size_t{experiment.species} * width_)),
      sizes_(arena.take<Index>(experiment.species)),
      merged_(arena.take<Edge>(experiment.species + experiment.inputs.size())),
      places_(arena.take<Index>(experiment.species + experiment.inputs.size(), no_index)) {}

void EdgeTable::odds_into(Index target, std::span<float> odds) const {
  std::ranges::fill(odds, 0.0F);
  for (const Edge& edge : into(target)) odds[edge.source] = static_cast<float>(edge.probability);
  prior_.odds_into(target, odds);
}

void EdgeTable::blend(Index target, std::span<const Edge> found, double share) {
  Index count = 0;
  const auto merged = [&](Index source) -> Edge& {
    if (places_[source] == no_index) merged_[places_[source] = count++] = {source, target};
    return merged_[places_[source]];
  };
  for (const Edge& edge : into(target)) {
    prior_.count(edge.source, -edge.probability);
    (merged(edge.source) = edge).probability *= 1 - share;
  }
  for (const Edge& edge : found) mix_edge(merged(edge.source), edge, share);
  for (const Edge& edge : merged_.first(count)) places_[edge.source] = no_index;

  const auto end = std::remove_if(merged_.begin(), merged_.begin() + count,
                                  [](const Edge& e) { return e.probability <= 0; });
  sizes_[target] = std::min(width_, static_cast<Index>(end - merged_.begin()));
  std::nth_element(merged_.begin(), merged_.begin() + sizes_[target], end,
                   [](const Edge& a, const Edge& b) { return a.probability > b.probability; });
  std::copy_n(merged_.begin(), sizes_[target], edges_.begin() + std::size_t{target} * width_);
  for (const Edge& edge : into(target)) prior_.count(edge.source, edge.probability);
}

}  // namespace kinetrace
