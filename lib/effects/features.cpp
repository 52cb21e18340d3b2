#include "lib/effects/features.hpp"

#include <numbers>

#include "lib/core/moments.hpp"
#include "lib/core/quantile.hpp"

#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

Bounded middle_and_interval(std::vector<double>& draws) {
  std::ranges::sort(draws);
  // The draws stand in the middle of equal shares of the probability.
  const double tail = (0.05 * draws.size() - 0.5) / (draws.size() - 1.0);
  return {quantile(draws, 0.5), quantile(draws, tail), quantile(draws, 1 - tail)};
}

/// The fractional place at which a curve first reaches half its height at `peak`.
double half_way(std::span<const float> curve, Eigen::Index peak) {
  for (Eigen::Index place = 0; place <= peak; ++place) {
    const double share = curve[place] / curve[peak];
    if (!(share >= 0.5)) continue;
    return place == 0 ? 0 : place - (share - 0.5) / (share - curve[place - 1] / curve[peak]);
  }
  return static_cast<double>(peak);
}

/// The fractional place of a peak, by a parabola through its neighbours.
double summit(std::span<const float> curve, Eigen::Index peak, Eigen::Index first, Eigen::Index last) {
  if (peak == first || peak == last) return static_cast<double>(peak);
  const double bend = 2.0 * curve[peak] - curve[peak - 1] - curve[peak + 1];
  return peak + (bend == 0 ? 0 : (curve[peak + 1] - curve[peak - 1]) / (2 * bend));
}

}  // namespace

ResponseFeatures::ResponseFeatures(const Shapes& shapes, const CurveEvidence& evidence,
                                   const Shapes::Draws& draws, double least_change)
    : curve(shapes.places().size(), {0, 0, 0}), noise_variance(draws.noise_variance) {
  const Eigen::MatrixXf& curves = draws.curves;
  const Eigen::VectorXf mean = curves.rowwise().mean();
  // A peak is looked for only between the first and last readings after the start.
  Eigen::Index first = curves.rows() - 1;
  Eigen::Index last = 0;
  for (Index knot = 0; knot < curve.size(); ++knot) {
    const Index place = shapes.places()[knot];
    if (place == no_index) continue;
    const double reach =
        sds_in_interval * std::sqrt((curves.row(place).array() - mean[place]).square().mean());
    curve[knot] = {mean[place], mean[place] - reach, mean[place] + reach};
    if (place == 0 || evidence.precision(knot, knot) <= 1e-7) continue;
    first = std::min<Eigen::Index>(first, place);
    last = place;
  }
  first = std::min(first, last);
  for (Index knot = 0; knot < curve.size(); ++knot) {
    if (shapes.places()[knot] != no_index && shapes.places()[knot] > last) curve[knot] = {};
  }
  Eigen::Index likeliest = 0;
  mean.segment(first, last - first + 1).cwiseAbs().maxCoeff(&likeliest);
  mean_peak = mean[likeliest += first];

  // Each draw's peak is on the side on which it lies where the mean curve has its own.
  std::vector<double> sizes;
  std::vector<double> peaks;
  std::vector<double> onsets;
  std::vector<double> shares_left;
  Moments heights;
  const double steps = shapes.steps_between_knots();
  for (Eigen::Index draw = 0; draw < curves.cols(); ++draw) {
    const std::span values(&curves(0, draw), curves.rows());
    const auto read = values.subspan(first, last - first + 1);
    const Eigen::Index peak =
        first + ((values[likeliest] > 0 ? std::ranges::max_element(read) : std::ranges::min_element(read)) -
                 read.begin());
    sizes.push_back(values[peak]);
    heights.add(std::abs(values[peak]));
    // Fixed curves peak at a few places only, and readings do not show the curve between them.
    const double blur =
        peak == first || peak == last
            ? 0
            : tuned::peak_blur * steps * (static_cast<double>(draw % 5) - 2) / std::numbers::sqrt2;
    peaks.push_back(std::clamp<double>(summit(values, peak, first, last) + blur, first, last));
    onsets.push_back(half_way(values, peak));
    shares_left.push_back(values[peak] == 0 ? 0 : values[last] / values[peak]);
  }
  response.effect = middle_and_interval(sizes);
  const Bounded peak = middle_and_interval(peaks);
  // A curve that is highest at its first reading may have been higher before it.
  response.peak_time = {shapes.time_at(peak.value), shapes.time_at(peak.low == first ? 0 : peak.low),
                        shapes.time_at(peak.high)};
  response.onset = shapes.time_at(select_rank(onsets, onsets.size() / 2));
  chance_of_little =
      std::erfc((heights.mean() - least_change) / std::sqrt(2 * heights.variance() + 1e-300)) / 2;
  if (first == last) return;
  const double lasts =
      static_cast<double>(std::ranges::count_if(shares_left, [](double left) { return left > 0.5; })) /
      static_cast<double>(shares_left.size());
  response.lasting = select_rank(shares_left, shares_left.size() / 2);
  response.course = lasts >= 0.8   ? Persistence::sustained
                    : lasts <= 0.2 ? Persistence::transient
                                   : Persistence::unclear;
}

}  // namespace kinetrace
