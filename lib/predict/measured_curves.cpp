#include "lib/predict/measured_curves.hpp"

#include "lib/core/moments.hpp"
#include "lib/core/tuned.hpp"
#include "lib/response/response.hpp"

namespace kinetrace {
namespace {

/// The grid has mean levels. One that lies between two steady ones comes from a dosing within its interval.
Treatment measured_treatment(const Conditions& grid, Index condition) {
  const std::span<const double> times = grid.times();
  const auto same = [](double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(a); };
  Treatment treatment;
  for (Index input = 0; input < grid.history().input_count(); ++input) {
    const auto level = [&](Index knot) {
      return grid.inputs_before(condition, std::min(knot, grid.knots() - 1))[input];
    };
    double held = 0;
    for (Index knot = 1; knot < grid.knots(); ++knot) {
      if (same(level(knot), held)) continue;
      double time = knot == 1 ? std::min(times.front(), 0.0) : times[knot - 1];
      const double share = (level(knot) - held) / (level(knot + 1) - held);
      if (share > 0 && share < 1 - 1e-9 && same(level(knot + 1), level(knot + 2))) {
        if (share < 0.95) time = std::lerp(times[knot], times[knot - 1], std::round(10 * share) / 10);
        ++knot;
      }
      treatment.push_back({time, grid.history().species() + input, held = level(knot)});
    }
  }
  std::ranges::stable_sort(treatment, {}, &Dosing::time);
  return treatment;
}

}  // namespace

MeasuredCurves::MeasuredCurves(const CleanHistory& clean) {
  const ResponseFit& response = clean.response();
  const Conditions& grid = response.conditions();
  times.assign(grid.times().begin(), grid.times().end());
  last_time = times.back();
  for (History::Id id = clean.history().begin(); id < clean.history().end(); ++id)
    last_time = std::max(last_time, clean.history().entry(id).time);
  for (Index one = 0; one < clean.history().species(); ++one) scales.push_back(response.scale(one));
  for (Index condition = 0; condition < grid.size(); ++condition)
    treatments.push_back(measured_treatment(grid, condition));
  fitted = observed = counts = std::vector(conditions(), blank());
  noise.resize(species());
  BySpecies unsmoothed = BySpecies::Ones(species());
  std::vector<Index> without_curve;
  for (Index one = 0; one < species(); ++one) {
    const Curve& curve = response.curve(one);
    if (curve.fitted.size() == 0) {
      without_curve.push_back(one);
      noise[one] = static_cast<float>(scales[one].reading_variance());
      continue;
    }
    noise[one] = static_cast<float>(curve.noise_variance);
    unsmoothed[one] = tuned::noise_left_in_curves;
    for (Index condition = 0; condition < conditions(); ++condition) {
      for (Index knot = 0; knot < knots(); ++knot) {
        fitted[condition](knot, one) = static_cast<float>(curve.fitted(condition, knot));
        observed[condition](knot, one) = static_cast<float>(curve.observed(condition, knot));
        counts[condition](knot, one) = static_cast<float>(curve.counts(condition, knot));
      }
    }
  }
  average_readings(clean, without_curve);
  for (const Index one : without_curve) fill_gaps(one);

  lowest = highest = spread = noise;
  curve_variance = blank();
  for (const LevelGrid& count : counts) curve_variance += count / static_cast<float>(conditions());
  // The mean of n series errs by their variance about it over n - 1.
  const double spare_series = std::max(grid.replicates() - 1, 1.0);
  // Replicates seem to differ a little even where they do not.
  const double own_odds =
      std::max(clean.own_share() - tuned::tolerated_own_variation, 0.0) / (1 - clean.own_share() + 1e-9);
  for (Index one = 0; one < species(); ++one) {
    Moments levels;
    lowest[one] = highest[one] = fitted[0](0, one);
    for (const LevelGrid& curves : fitted) {
      for (const float level : curves.col(one)) {
        levels.add(level);
        lowest[one] = std::min(lowest[one], level);
        highest[one] = std::max(highest[one], level);
      }
    }
    spread[one] = static_cast<float>(std::sqrt(levels.variance()) + 1e-6);
    const auto own = static_cast<float>(std::max(std::min<double>(noise[one], own_odds * levels.variance()),
                                                 clean.own_variance(one) / spare_series));
    for (float& count : curve_variance.col(one))
      count = own + unsmoothed[one] * noise[one] / std::max(count, 1.0F);
  }
}

void MeasuredCurves::average_readings(const CleanHistory& clean, std::span<const Index> some) {
  const Conditions& grid = clean.response().conditions();
  const History& history = clean.history();
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    const Index condition = grid.of_series(history.entry(id).series);
    if (condition == no_index) continue;
    const std::span<const Cell> cells = history.cells(id);
    for (const Index one : some) {
      if (!cells[one].trusted()) continue;
      const auto weight = static_cast<float>(cells[one].replicates);
      const float count = counts[condition](grid.knot_of(id), one) += weight;
      float& mean = observed[condition](grid.knot_of(id), one);
      mean += (static_cast<float>(scales[one].level(cells[one].reading)) - mean) * weight / count;
    }
  }
}

// A cell without readings takes the other conditions' mean, or else its own last level.
void MeasuredCurves::fill_gaps(Index one) {
  for (Index knot = 0; knot < knots(); ++knot) {
    Moments others;
    for (Index condition = 0; condition < conditions(); ++condition)
      others.add(observed[condition](knot, one), counts[condition](knot, one));
    for (Index condition = 0; condition < conditions(); ++condition) {
      float& level = fitted[condition](knot, one) = observed[condition](knot, one);
      if (counts[condition](knot, one) > 0) continue;
      level = others.weight() > 0 || knot == 0 ? static_cast<float>(others.mean())
                                               : fitted[condition](knot - 1, one);
    }
  }
}

LevelGrid at_times(const LevelGrid& rows, std::span<const double> from, std::span<const double> to) {
  LevelGrid joined(std::ssize(to), rows.cols());
  for (Eigen::Index row = 0; row < joined.rows(); ++row) {
    const std::ptrdiff_t after =
        std::min(std::ranges::lower_bound(from, to[row]) - from.begin(), std::ssize(from) - 1);
    const std::ptrdiff_t before = std::max<std::ptrdiff_t>(after - 1, 0);
    const double interval = from[after] - from[before];
    const auto share =
        static_cast<float>(interval > 0 ? std::min((to[row] - from[before]) / interval, 1.0) : 0);
    joined.row(row) = (1 - share) * rows.row(before) + share * rows.row(after);
  }
  return joined;
}

}  // namespace kinetrace
