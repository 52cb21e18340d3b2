#include "lib/belief/belief.hpp"

#include "lib/belief/likeness.hpp"
#include "lib/belief/support.hpp"
#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

/// From 1 for a small `flaw` to 0 for a large one, and a half at `tolerated`.
double trust_despite(double flaw, double tolerated) { return 1 / (1 + std::pow(flaw / tolerated, 4)); }

void weigh_accounts(const KineticFit& kinetics, const NetworkFit& regression, Belief& belief) {
  const Credibility& credibility = regression.credibility();
  const double cycles = trust_in_cycles(kinetics, regression.courses().clean());
  const auto weights = [&](double regression_share, double prior_share) {
    const double modelled = 1 - std::lerp(tuned::least_prior_share, prior_share, cycles);
    const double kinetic = (1 - regression_share) * cycles;
    return Belief::Weights{modelled * kinetic, modelled * (1 - kinetic)};
  };
  belief.from_inputs = weights(tuned::least_regression_share, tuned::least_prior_share);
  belief.from_branching_inputs = weights(tuned::least_regression_share, tuned::prior_share_by_timing);

  // Where cycles fit, the regression is only a second opinion, and is held to their standard.
  const double beside_cycles = trust_despite(credibility.confounding, tuned::tolerated_confounding_of_curves);
  const double unconfounded = trust_despite(credibility.confounding, tuned::tolerated_confounding_of_steps);
  const auto if_confounded = [&](Belief::Weights given) {
    return Belief::Weights{
        given.kinetics * beside_cycles,
        given.regression * std::lerp(credibility.trust() * unconfounded, beside_cycles, cycles)};
  };
  belief.between_species =
      if_confounded(weights(tuned::least_regression_share, tuned::prior_share_by_timing));
  belief.from_inhibited =
      if_confounded(weights(tuned::regression_share_if_inhibited, tuned::least_prior_share));
  if (belief.from_inhibited.kinetics + belief.from_inhibited.regression > 0.85) return;
  belief.caveats = credibility.caveats();
  if (unconfounded < 0.9) {
    belief.caveats.emplace_back(
        "Several species deviate from the model together, so something unmeasured moves them, "
        "such as growth, the state of the cells or a batch. Edges between species therefore rest mostly on "
        "the prior and on which curves are alike, and none can be sure. Inhibiting single species, and "
        "naming batches, "
        "would help.");
  }
}

/// By source: how many targets the cycles expect it to have.
std::vector<double> expected_targets(const KineticFit& kinetics, Index sources) {
  std::vector<double> counts(sources);
  for (const KineticFit::Target& target : kinetics.targets) {
    for (const Edge& edge : target.edges) counts[edge.source] += edge.probability;
  }
  return counts;
}

/// Adds each edge's part of how the halves of the chains differ.
void add_differences(std::span<const Edge> half, std::span<const Edge> whole, const auto& weight_of,
                     std::span<double> differences) {
  for (const Edge& edge : half) differences[edge.source] += 2 * weight_of(edge) * edge.probability;
  for (const Edge& edge : whole) differences[edge.source] -= 2 * weight_of(edge) * edge.probability;
}

}  // namespace

double trust_in_cycles(const KineticFit& kinetics, const CleanHistory& clean) {
  if (kinetics.targets.empty()) return 0;
  return trust_despite(kinetics.unexplained_share, tuned::tolerated_unexplained) *
         trust_despite(clean.own_share(), tuned::tolerated_own_variation);
}

Belief::Belief(const KineticFit& kinetics, const NetworkFit& regression, const Experiment& experiment)
    : edges(std::make_unique<OnHeap<EdgeTable>>(experiment)) {
  weigh_accounts(kinetics, regression, *this);
  const SupportFinder supports(regression.courses().clean(), experiment);
  const std::vector<double> targets = expected_targets(kinetics, regression.courses().dictionary().sources());
  const auto weights_of = [&](const Edge& edge) {
    if (edge.source >= experiment.species)
      return targets[edge.source] > 1.5 ? from_branching_inputs : from_inputs;
    return supports.was_inhibited(edge.source) ? from_inhibited : between_species;
  };
  const auto kinetic_weight = [&](const Edge& edge) { return weights_of(edge).kinetics; };
  const auto regression_weight = [&](const Edge& edge) { return weights_of(edge).regression; };
  const OnHeap<EdgePrior> prior(experiment);
  const Likeness likeness(regression.courses());

  std::vector<float> odds(targets.size());
  std::vector<double> differences(odds.size());
  double likely = 0;
  double agreed = 0;
  for (Index target = 0; target < experiment.species; ++target) {
    std::map<Index, Edge> pooled;
    const auto pool = [&](std::span<const Edge> found, std::span<const Edge> half, const auto& weight_of) {
      for (const Edge& edge : found)
        mix_edge(pooled.try_emplace(edge.source, Edge{edge.source, target}).first->second, edge,
                 weight_of(edge));
      add_differences(half, found, weight_of, differences);
    };
    std::ranges::fill(differences, 0.0);
    pool(regression.edges().into(target), regression.half_edges().into(target), regression_weight);
    if (!kinetics.targets.empty())
      pool(kinetics.targets[target].edges, kinetics.targets[target].half_edges, kinetic_weight);

    std::ranges::fill(odds, 0.0F);
    prior->odds_into(target, odds);
    regression.courses().clean().variation().rule_out(target, odds);
    std::vector<Edge> believed;
    believed.reserve(pooled.size());
    for (auto& [source, edge] : pooled) {
      const double tilted = tuned::likeness_density * odds[source] *
                            regression.searcher().in_play(source, target) *
                            (source < experiment.species ? likeness.odds_factor(source, target) : 1);
      edge.probability += (1 - kinetic_weight(edge) - regression_weight(edge)) * tilted / (1 + tilted);
      edge.support = supports.of(edge, *prior);
      believed.push_back(edge);
      if (edge.probability + std::abs(differences[source]) / 2 < 0.5) continue;
      ++likely;
      if (std::abs(differences[source]) <= 0.2) ++agreed;
    }
    (*edges)->blend(target, believed, 1);
  }
  if (likely > 0) chain_agreement = agreed / likely;
  if (likely >= 5 && chain_agreement < 0.6) {
    caveats.push_back("Independent searches agree on only " + std::to_string(std::lround(agreed)) +
                      " of the " + std::to_string(std::lround(likely)) +
                      " likely edges: several networks fit these data about equally well. A larger --effort "
                      "steadies the probabilities.");
  }
}

}  // namespace kinetrace
