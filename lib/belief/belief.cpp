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
  const double fitting =
      trust_despite(kinetics.unexplained_share, tuned::tolerated_unexplained) *
      trust_despite(regression.courses().clean().own_share(), tuned::tolerated_own_variation);
  const double kinetic = kinetics.targets.empty() ? 0 : (1 - tuned::least_regression_share) * fitting;
  const double modelled = 1 - tuned::least_prior_share;
  belief.from_inputs = {modelled * kinetic, modelled * (1 - kinetic)};

  // Where cycles fit, the regression is only a second opinion, and is held to their standard.
  const double beside_cycles = trust_despite(credibility.confounding, tuned::tolerated_confounding_of_curves);
  const double unconfounded = trust_despite(credibility.confounding, tuned::tolerated_confounding_of_steps);
  belief.between_species = {
      belief.from_inputs.kinetics * beside_cycles,
      belief.from_inputs.regression * std::lerp(credibility.trust() * unconfounded, beside_cycles, fitting)};
  if (belief.between_species.kinetics + belief.between_species.regression > 0.85) return;
  belief.caveats = credibility.caveats();
  if (unconfounded < 0.9) {
    belief.caveats.emplace_back(
        "Species stray from the network's account together, so something unmeasured moves several of them, "
        "such "
        "as growth, the state of the cells or a batch. Edges between species therefore rest mostly on the "
        "prior "
        "and on which curves are alike, and none can be sure. Inhibiting single species, and naming batches, "
        "would help.");
  }
}

/// Adds each edge's part of how the halves of the chains differ.
void add_differences(std::span<const Edge> half, std::span<const Edge> whole, const auto& weight_of,
                     std::span<double> differences) {
  for (const Edge& edge : half) differences[edge.source] += 2 * weight_of(edge) * edge.probability;
  for (const Edge& edge : whole) differences[edge.source] -= 2 * weight_of(edge) * edge.probability;
}

}  // namespace

Belief::Belief(const KineticFit& kinetics, const NetworkFit& regression, const Experiment& experiment)
    : edges(std::make_unique<OnHeap<EdgeTable>>(experiment)) {
  weigh_accounts(kinetics, regression, *this);
  const auto weights_of = [&](const Edge& edge) {
    return edge.source < experiment.species ? between_species : from_inputs;
  };
  const auto kinetic_weight = [&](const Edge& edge) { return weights_of(edge).kinetics; };
  const auto regression_weight = [&](const Edge& edge) { return weights_of(edge).regression; };
  const OnHeap<EdgePrior> prior(experiment);
  const Likeness likeness(regression.courses());
  const SupportFinder supports(regression.courses().clean(), experiment);

  std::vector<float> odds(regression.courses().dictionary().sources());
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
