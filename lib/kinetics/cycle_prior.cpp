#include "lib/kinetics/cycle_prior.hpp"

namespace kinetrace {
namespace {

struct LogNormal {
  double median, spread;
  float operator()(double coordinate) const {
    return static_cast<float>(median * std::exp(spread * coordinate));
  }
  /// A share between 0 and 1 whose odds have this distribution.
  float share(double coordinate) const { return 1 / (1 + 1 / (*this)(coordinate)); }
};

// Rates are in units of MeasuredSignals::time_scale. A spread is the sd of the logarithm.
constexpr LogNormal cycle_rate{2, 1.1};
constexpr LogNormal cycle_basal{0.04, 1};
constexpr LogNormal cycle_saturation{1, 0.8};
constexpr LogNormal activator_weight{1.4, 0.8};
constexpr LogNormal inactivator_weight{2.5, 0.8};
constexpr LogNormal relay_weight{1.5, 0.6};
constexpr LogNormal one_plus_bend{1, 0.15};
constexpr LogNormal background_odds{3.5, 1.5};
constexpr LogNormal fading_rate{0.4, 1.4};
constexpr LogNormal faded_odds{7.4, 2};

}  // namespace

CyclePrior::CyclePrior(const MeasuredSignals& signals, const Dictionary& dictionary, Index target)
    : signals_(signals), dictionary_(dictionary) {
  const double lowest = signals.sources[target].lowest;
  background_prior = {0.6 * lowest, 0.4 * lowest + 0.01};
  gain_prior = {1.5 * (1 - 0.6 * lowest), 1 - 0.6 * lowest};
}

bool CyclePrior::is_stimulus(Index source) const {
  if (source == dictionary_.sources()) return true;
  return source >= dictionary_.species &&
         dictionary_.inputs[source - dictionary_.species].kind == Input::Kind::stimulus;
}

Index CyclePrior::coordinates_of(const CycleLink& link) const {
  const Index relay = link.relayed ? 3 : 0;
  if (link.source < dictionary_.species) return relay + 3;
  return relay + (is_stimulus(link.source) ? 3 : 1) + (has_doses(link.source) ? 1 : 0);
}

kernels::CycleRates CyclePrior::rates(double rate_coordinate, double saturation_coordinate) const {
  return {cycle_rate(rate_coordinate) / static_cast<float>(signals_.time_scale), 0,
          cycle_saturation(saturation_coordinate)};
}

Influence CyclePrior::influence(const CycleLink& link, const double* coordinates) const {
  const auto next = [&] { return *coordinates++; };
  const double lowest = signals_.sources[link.source].lowest;
  Influence influence{link.source, link.activates};
  influence.weight = (link.activates ? activator_weight : inactivator_weight)(next());
  if (link.source < dictionary_.species) {
    influence.bend = one_plus_bend(next()) - 1;
    influence.floor = static_cast<float>(0.999 * lowest) * background_odds.share(next());
  } else if (has_doses(link.source)) {
    influence.half_dose = LogNormal{std::sqrt(lowest), 1 - 0.3 * std::log(lowest)}(next()) + 1e-6F;
  }
  if (is_stimulus(link.source)) {
    influence.fading_rate = fading_rate(next()) / static_cast<float>(signals_.time_scale);
    influence.faded_share = faded_odds.share(next());
  }
  if (link.relayed) {
    influence.relay_weight = relay_weight(next());
    influence.relay = rates(coordinates[0], coordinates[1]);
  }
  return influence;
}

void CyclePrior::set_own(const double* coordinates, Cycle& cycle) const {
  cycle.background = background_prior.mean + background_prior.sd * coordinates[background];
  cycle.gain = gain_prior.mean + gain_prior.sd * coordinates[gain];
  cycle.rates = rates(coordinates[rate], coordinates[saturation]);
  cycle.rates.basal = cycle_basal(coordinates[basal]);
}

}  // namespace kinetrace
