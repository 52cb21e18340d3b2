#include "lib/response/bleaching.hpp"

#include "lib/core/moments.hpp"

namespace kinetrace {
namespace {

struct Trend {
  double slope = 0;
  double variance = HUGE_VAL;
};

/// Of the logarithm of a condition's mean at each knot. Whatever is no straight line counts as error.
Trend log_trend(const Conditions& conditions, Index condition, Index species) {
  const History& history = conditions.history();
  std::vector<Moments> means(conditions.knots());
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    const Cell& cell = history.cells(id)[species];
    if (conditions.of_series(history.entry(id).series) == condition && cell.trusted())
      means[conditions.knot_of(id)].add(cell.reading);
  }
  Moments times;
  Moments logs;
  Moments sums;
  for (Index knot = 0; knot < conditions.knots(); ++knot) {
    if (means[knot].weight() == 0) continue;
    if (means[knot].mean() <= 0) return {};
    times.add(conditions.times()[knot]);
    logs.add(std::log(means[knot].mean()));
    sums.add(std::log(means[knot].mean()) +
             conditions.times()[knot] / (conditions.times().back() - conditions.times().front()));
  }
  if (times.weight() < 5) return {};
  const double span = conditions.times().back() - conditions.times().front();
  const double covariance =
      0.5 * span * (sums.variance() - logs.variance() - times.variance() / (span * span));
  const double slope = covariance / times.variance();
  return {slope,
          std::max(logs.variance() - slope * covariance, 0.0) / ((times.weight() - 2) * times.variance())};
}

}  // namespace

std::vector<double> bleaching_rates(const Conditions& conditions) {
  const auto is_untreated = [&](Index condition) {
    for (Index input = 0; input < conditions.history().input_count(); ++input) {
      if (conditions.dose(condition, input) != 0) return false;
    }
    return true;
  };
  Index control = 0;
  while (control < conditions.size() && !is_untreated(control)) ++control;
  const Index species_count = conditions.history().species();
  if (conditions.size() < 2 || control == conditions.size() || species_count < 4) return {};

  std::vector<double> rates(species_count);
  Index falling = 0;
  Index rising = 0;
  for (Index species = 0; species < species_count; ++species) {
    const Trend trend = log_trend(conditions, control, species);
    if (trend.slope < 0) rates[species] = -trend.slope;
    if (trend.slope * trend.slope > 16 * trend.variance) ++(trend.slope < 0 ? falling : rising);
  }
  return 2 * falling > species_count && 8 * rising <= species_count ? rates : std::vector<double>();
}

}  // namespace kinetrace
