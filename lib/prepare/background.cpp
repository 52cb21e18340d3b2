#include "lib/prepare/background.hpp"

#include <algorithm>
#include <cmath>

#include "lib/core/moments.hpp"

namespace kinetrace {
namespace {

/// The least-squares line y = intercept + slope x, over the points that both have.
struct StraightLine {
  StraightLine(std::span<const double> x, std::span<const double> y) {
    Moments xs;
    Moments ys;
    Moments sums;
    for (std::size_t point = 0; point < std::min(x.size(), y.size()); ++point) {
      xs.add(x[point]);
      ys.add(y[point]);
      sums.add(x[point] + y[point]);
    }
    const double covariance = (sums.variance() - xs.variance() - ys.variance()) / 2;
    slope = covariance / (xs.variance() + 1e-300);
    intercept = ys.mean() - slope * xs.mean();
    explained = slope * covariance / (ys.variance() + 1e-300);
  }
  double intercept = 0;
  double slope = 0;
  /// The share of y's variance.
  double explained = 0;
};

/// The b of density = b + a exp(rate time), at the best rate on a grid; 0 unless that fits well.
double floor_of_growth(std::span<const double> times, std::span<const double> densities) {
  double floor = 0;
  double most_explained = 0.95;
  std::vector<double> growth(densities.size());
  // Over the stretch, from 1.6-fold to some 20,000-fold.
  for (int step = 0; step <= 60; ++step) {
    const double rate = 0.5 * std::pow(20.0, step / 60.0) / (times[growth.size() - 1] - times.front());
    for (std::size_t cycle = 0; cycle < growth.size(); ++cycle)
      growth[cycle] = std::exp(rate * (times[cycle] - times[growth.size() - 1]));
    const StraightLine line(growth, densities);
    if (line.slope <= 0 || line.explained <= most_explained) continue;
    most_explained = line.explained;
    floor = line.intercept;
  }
  return floor;
}

}  // namespace

std::vector<double> backgrounds_from_growth(std::span<const PlateCourse> channels, std::size_t density,
                                            double least_density) {
  if (density >= channels.size() || channels[density].means.empty()) return {};
  const std::vector<double>& means = channels[density].means;
  const auto highest = std::ranges::max_element(means);
  const double start = *std::min_element(means.begin(), highest + 1);
  // Beyond a fifth of the way, growth slows.
  const std::span early(means.begin(), std::find_if(means.begin(), highest, [&](double mean) {
                          return mean > std::lerp(start, *highest, 0.2);
                        }));
  constexpr std::size_t least_cycles = 6;
  if (*highest < 2.5 * start || early.size() < least_cycles) return {};
  const double floor = std::min(floor_of_growth(channels[density].times, early), start - least_density);
  if (!(floor > 0)) return {};

  std::vector<double> backgrounds(channels.size());
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const std::vector<double>& readings = channels[channel].means;
    if (readings.size() < early.size()) continue;
    const StraightLine line(early, readings);
    // No background is above the readings, though a falling line would say so.
    const double least = *std::min_element(readings.begin(), readings.begin() + std::ssize(early));
    backgrounds[channel] = std::max(std::min(line.intercept + line.slope * floor, least), 0.0);
  }
  backgrounds[density] = floor;
  return backgrounds;
}

}  // namespace kinetrace
