#include "lib/network/edge_prior.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>

#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

/// No edge is believed more than this before any data.
constexpr double most_confidence = 0.95;

/// `edges` are sorted by target.
template <class T>
std::span<const T> edges_with_target(std::span<T> edges, Index target) {
  return {std::ranges::lower_bound(edges, target, {}, &T::target),
          std::ranges::upper_bound(edges, target, {}, &T::target)};
}

}  // namespace

EdgePrior::EdgePrior(Arena& arena, const Experiment& experiment)
    : species_(experiment.species),
      inputs_(experiment.inputs),
      facts_(experiment.facts),
      listed_(arena.copy(experiment.prior)),
      forbidden_(arena.copy(experiment.forbidden)),
      targets_(arena.take<double>(species_ + inputs_.size())),
      readouts_(arena.take<Index>(std::ranges::count(facts_, true, &SpeciesFacts::readout))),
      by_protein_(arena.take<Index>(facts_.size())) {
  if (!arena.holds()) return;
  std::iota(by_protein_.begin(), by_protein_.end(), 0);
  std::ranges::copy_if(by_protein_, readouts_.begin(),
                       [&](Index species) { return facts_[species].readout; });
  std::ranges::sort(by_protein_, {}, [&](Index species) { return facts_[species].protein; });
  std::ranges::sort(listed_, {},
                    [](const PriorEdge& e) { return std::tuple(e.target, e.source, e.confidence, e.sign); });
  std::ranges::sort(forbidden_, {}, &ForbiddenEdge::target);
}

std::span<const PriorEdge> EdgePrior::listed_into(Index target) const {
  return edges_with_target(listed_, target);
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
    const bool acts_through_species =
        inputs_[input].has_known_targets() && !blocks_only_readouts(facts_, inputs_[input]);
    const double expected = acts_through_species ? 0.05 : 1;
    odds[source] = static_cast<float>(std::min((driven + expected) / (species - driven + 3), 4.0));
    if (inputs_[input].lowers_targets && std::ranges::count(inputs_[input].targets(), target) > 0)
      odds[source] = most_confidence / (1 - most_confidence);
  }
  set_listed_odds(target, odds);
}

void EdgePrior::set_listed_odds(Index target, std::span<float> odds) const {
  for (const PriorEdge& edge : listed_into(target)) {
    const double confidence = std::clamp(edge.confidence, 1e-4, most_confidence);
    if (edge.source < odds.size()) odds[edge.source] = static_cast<float>(confidence / (1 - confidence));
  }
  rule_out(target, odds);
}

// The Bayes factor of a one-sided prior over a symmetric one is twice the posterior mass on that side.
void EdgePrior::heed_signs(std::span<Edge> edges) const {
  if (edges.empty()) return;
  for (const PriorEdge& listed : listed_into(edges.front().target)) {
    const auto edge = std::ranges::find(edges, listed.source, &Edge::source);
    if (listed.sign == 0 || edge == edges.end() || !(edge->sd > 0)) continue;
    const double agreement = std::erf(listed.sign * edge->weight / (std::numbers::sqrt2 * edge->sd));
    const double weighted = edge->probability * (1 + (2 * tuned::prior_sign_trust - 1) * agreement);
    edge->probability = weighted / (weighted + 1 - edge->probability);
  }
}

void EdgePrior::rule_out(Index target, std::span<float> odds) const {
  odds[target] = 0;
  for (const Index source : readouts_) odds[source] = 0;
  const Index protein = target < facts_.size() ? facts_[target].protein : no_index;
  const auto protein_of = [&](Index site) { return facts_[site].protein; };
  for (auto site = std::ranges::lower_bound(by_protein_, protein, {}, protein_of);
       protein != no_index && site != by_protein_.end() && protein_of(*site) == protein; ++site)
    odds[*site] = 0;
  for (const ForbiddenEdge& edge : edges_with_target(forbidden_, target)) {
    if (edge.source < odds.size()) odds[edge.source] = 0;
  }
}

Support support_of(const Edge& edge, const EdgePrior& prior, bool answered) {
  if (answered) return Support::perturbed;
  // The data have the last word once they have tripled the odds.
  const auto rests_on = [&](const PriorEdge& listed) {
    return listed.source == edge.source &&
           edge.probability * (1 - listed.confidence) < 3 * listed.confidence * (1 - edge.probability);
  };
  if (std::ranges::any_of(prior.listed_into(edge.target), rests_on)) return Support::prior;
  return edge.source >= prior.species() && edge.probability >= 0.5 ? Support::perturbed : Support::timing;
}

}  // namespace kinetrace
