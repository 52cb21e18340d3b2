#include "lib/network/edge_prior.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <tuple>

namespace kinetrace {

EdgePrior::EdgePrior(Arena& arena, Index species, std::span<const Input> inputs,
                     std::span<const PriorEdge> listed)
    : species_(species),
      inputs_(inputs),
      listed_(arena.copy(listed)),
      targets_(arena.take<double>(species + inputs.size())) {
  std::ranges::sort(listed_, {},
                    [](const PriorEdge& e) { return std::tuple(e.target, e.source, e.confidence); });
}

std::span<const PriorEdge> EdgePrior::listed_into(Index target) const {
  const auto from = std::ranges::lower_bound(listed_, target, {}, &PriorEdge::target);
  return {from, std::ranges::upper_bound(listed_, target, {}, &PriorEdge::target)};
}

void EdgePrior::odds_into(Index target, std::span<float> odds) const {
  const double species = species_;
  // Hubs cannot be told from luck among a few species, so there the counts are shrunk more.
  const double shrink = 0.3 + 4000 / (species * species * species);
  // Parents for each species: the geometric mean of 1.5 and what has been found, which alone would feed on
  // itself.
  const double degree = std::sqrt(1.5 * (std::max(links_, 0.0) + 15) / (species + 10));
  const double mean_odds = std::min(degree / species, 0.25);
  const double per_target = mean_odds / (std::max(links_, 0.0) / species + shrink);
  auto of_species = Eigen::ArrayXf::Map(odds.data(), species_);
  const auto others = (Eigen::ArrayXd::Map(targets_.data(), species_).cast<float>() - of_species).max(0.0F);
  of_species = (static_cast<float>(per_target) * (others + static_cast<float>(shrink))).min(1.0F);
  for (Index input = 0; input < inputs_.size(); ++input) {
    const Index source = species_ + input;
    const double driven = std::clamp(targets_[source] - odds[source], 0.0, species - 1);
    // An inhibitor of a known species acts through it, and seldom otherwise.
    const double expected = inputs_[input].blocks == no_index ? 1 : 0.05;
    odds[source] = static_cast<float>(std::min((driven + expected) / (species - driven + 3), 4.0));
  }
  set_listed_odds(target, odds);
}

void EdgePrior::set_listed_odds(Index target, std::span<float> odds) const {
  for (const PriorEdge& edge : listed_into(target)) {
    const double confidence = std::clamp(edge.confidence, 1e-4, 0.95);
    if (edge.source < odds.size()) odds[edge.source] = static_cast<float>(confidence / (1 - confidence));
  }
  odds[target] = 0;
}

}  // namespace kinetrace
