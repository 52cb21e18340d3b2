#include "lib/response/shared_errors.hpp"

#include "lib/core/moments.hpp"
#include "lib/core/tuned.hpp"
#include "lib/response/sample_errors.hpp"

namespace kinetrace {
namespace {

Misses misses_of(const ResponseFit& response, std::span<const double> errors) {
  const History& history = response.conditions().history();
  const std::vector<Index> species = response.witnesses();
  Misses misses(history.size(), species.size());
  for (std::size_t column = 0; column < species.size(); ++column) {
    for (History::Id id = history.begin(); id < history.end(); ++id) {
      const auto [miss, slope] = response.miss(id, species[column], errors[id - history.begin()]);
      // Near zero a reading says nothing of a factor.
      misses(id - history.begin(), column) = std::abs(miss) < std::abs(slope) ? miss / slope : no_value;
    }
  }
  return misses;
}

// A gain is the same early and late in a series, whereas a scattered start dies away.
void add_series_errors(const Conditions& conditions, const Misses& misses, std::span<double> errors) {
  const History& history = conditions.history();
  const auto means_between = [&](double from_phase, double to_phase) -> Misses {
    Misses sums = Misses::Zero(std::ssize(errors), misses.cols());
    Misses counts = sums;
    for (History::Id id = history.begin(); id < history.end(); ++id) {
      const double phase = conditions.phases()[conditions.knot_of(id)];
      if (phase < from_phase || phase > to_phase) continue;
      const auto row = misses.row(id - history.begin());
      sums.row(history.entry(id).series) += row.isFinite().select(row, 0);
      counts.row(history.entry(id).series) += row.isFinite().cast<double>();
    }
    return sums / counts;
  };
  const Misses early = means_between(0, 0.3);
  const CommonPart late(means_between(0.7, 1));
  const double shared = variance_shared_by_most(early * late.others, late.weights);
  const Eigen::ArrayXd means = CommonPart(means_between(0, 1)).means;
  const double reliability =
      shared /
      (std::sqrt(mean_of_finite(CommonPart(early).means.square()) * mean_of_finite(late.means.square())) +
       1e-300);
  const auto series = static_cast<double>(means.isFinite().count());
  if (!(reliability >
        std::max(tuned::least_gain_reliability, std::tanh(3.5 / std::sqrt(std::max(series - 3, 1.0))))))
    return;
  Eigen::ArrayXd::Map(errors.data(), std::ssize(errors)) +=
      std::min(reliability, 1.0) * means.isFinite().select(means, 0);
}

std::vector<double> total_errors(const History& history, const SharedErrors& errors) {
  std::vector<double> totals = errors.of_samples;
  for (History::Id id = history.begin(); id < history.end(); ++id)
    totals[id - history.begin()] += errors.of_series[history.entry(id).series];
  return totals;
}

}  // namespace

SharedErrors find_shared_errors(const ResponseFit& response) {
  const Conditions& conditions = response.conditions();
  const History& history = conditions.history();
  const Loading::Estimate& loading = response.loading();
  SharedErrors errors{std::vector<double>(history.size()), std::vector<double>(conditions.series())};
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    const Index series = history.entry(id).series;
    const Index condition = conditions.of_series(series);
    if (condition == no_index) continue;
    errors.of_series[series] = loading.gains[condition];
    errors.of_samples[id - history.begin()] =
        loading.error(condition, conditions.knot_of(id)) - loading.gains[condition];
  }
  const auto misses = [&] { return misses_of(response, total_errors(history, errors)); };
  errors.sample_variance = find_sample_errors(conditions, misses(), errors.of_samples);
  add_series_errors(conditions, misses(), errors.of_series);
  return errors;
}

OwnVariation own_variation(const ResponseFit& response, const SharedErrors& errors, Index species) {
  const History& history = response.conditions().history();
  std::vector<double> misses = total_errors(history, errors);
  std::vector<Moments> products(response.conditions().knots());
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    double& miss = misses[id - history.begin()];
    miss = response.miss(id, species, miss).level;
    const History::Id previous = history.entry(id).previous;
    const double product = history.holds(previous) ? miss * misses[previous - history.begin()] : no_value;
    if (std::isfinite(product)) products[response.conditions().knot_of(id)].add(product);
  }
  std::ranges::sort(products, std::greater(), &Moments::mean);
  Moments liveliest;
  for (const Moments& knot : std::span(products).first((products.size() + 3) / 4)) liveliest.add(knot.mean());
  Moments usual;
  for (const Moments& knot : products) usual.add(knot.mean(), knot.weight());
  return {std::max(usual.mean(), 0.0), std::max(liveliest.mean(), 0.0)};
}

}  // namespace kinetrace
