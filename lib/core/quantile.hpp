#pragma once
#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <vector>

namespace kinetrace {

/// A 90% interval of a normal variable reaches so many standard deviations to either side.
inline constexpr double sds_in_interval = 1.6449;

inline std::vector<double> sorted_finite(std::span<const double> values) {
  std::vector<double> sorted;
  std::ranges::copy_if(values, std::back_inserter(sorted), [](double value) { return std::isfinite(value); });
  std::ranges::sort(sorted);
  return sorted;
}

/// Interpolates between sorted values, of which there is at least one; `share` runs from 0 to 1.
inline double quantile(std::span<const double> sorted, double share) {
  const double position = std::clamp(share, 0.0, 1.0) * (sorted.size() - 1.0);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], position - below);
}

/// The value with `rank` others below it. Reorders the values so that those come first.
template <class Values>
auto select_rank(Values& values, std::size_t rank) {
  const auto at = std::begin(values) + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(std::begin(values), at, std::end(values));
  return *at;
}

/// The median distance from `centre` of at least one value, scaled to be the standard deviation of normal
/// ones.
inline double robust_sd(std::vector<double> values, double centre) {
  for (double& value : values) value = std::abs(value - centre);
  return 1.48 * select_rank(values, values.size() / 2);
}

}  // namespace kinetrace
