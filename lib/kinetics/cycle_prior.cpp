#include "lib/kinetics/cycle_prior.hpp"

namespace kinetrace {
namespace {

constexpr LogNormal cycle_basal{0.04, 1};
constexpr LogNormal cycle_saturation{1, 0.8};
constexpr LogNormal activator_weight{1.4, 0.8};
constexpr LogNormal inactivator_weight{2.5, 0.8};
constexpr LogNormal background_odds{3.5, 1.5};

}  // namespace

CyclePrior::CyclePrior(const MeasuredSignals& signals, const Dictionary& dictionary, Index target)
    : signals_(signals), dictionary_(dictionary) {
  const double lowest = signals.sources[target].lowest;
  background_prior = {0.6 * lowest, 0.4 * lowest + 0.01};
  gain_prior = {1.5 * (1 - 0.6 * lowest), 1 - 0.6 * lowest};
}

LinkFacts CyclePrior::facts_of(const CycleLink& link) const {
  const bool from_species = link.source < dictionary_.species;
  const bool from_stimulus =
      link.source == dictionary_.sources() ||
      (!from_species && dictionary_.inputs[link.source - dictionary_.species].kind == Input::Kind::stimulus);
  return {from_species, from_stimulus, link.relayed, signals_.sources[link.source].lowest,
          signals_.time_scale};
}

Index CyclePrior::coordinates_of(const CycleLink& link) const {
  const LinkFacts facts = facts_of(link);
  Index count = facts.from_species ? 2 : 1;
  Families families;
  for_each_suited(families, facts, [&]<class Family>(std::optional<Family>&) { count += Family::normals; });
  return count;
}

Influence CyclePrior::influence(const CycleLink& link, const double* coordinates) const {
  const LinkFacts facts = facts_of(link);
  Influence influence{link.source, link.activates};
  influence.weight = (link.activates ? activator_weight : inactivator_weight)(*coordinates++);
  if (facts.from_species)
    influence.floor = static_cast<float>(0.999 * facts.lowest) * background_odds.share(*coordinates++);
  for_each_suited(influence.families, facts, [&]<class Family>(std::optional<Family>& place) {
    place = Family::from(facts, coordinates);
    coordinates += Family::normals;
  });
  return influence;
}

void CyclePrior::set_own(const double* coordinates, Cycle& cycle) const {
  cycle.background = background_prior.mean + background_prior.sd * coordinates[background];
  cycle.gain = gain_prior.mean + gain_prior.sd * coordinates[gain];
  cycle.rates = {cycle_rate_from(coordinates[rate], signals_.time_scale), cycle_basal(coordinates[basal]),
                 cycle_saturation(coordinates[saturation])};
}

}  // namespace kinetrace
