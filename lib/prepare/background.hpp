#pragma once
// The background of a plate without blanks, from how its cultures begin to grow.
#include <span>
#include <vector>

namespace kinetrace {

/// One channel's mean over the wells, in each of the first cycles.
struct PlateCourse {
  std::vector<double> times, means;
};

/// What each channel would read with no cells; empty unless the cultures grow severalfold from a thin start.
///
/// Early growth is exponential, so the density's background is what is left when that is traced back. It
/// leaves the start at least `least_density`. Another channel's is where its line against the density meets
/// that, so a reporter that is steady in each cell comes out steady.
std::vector<double> backgrounds_from_growth(std::span<const PlateCourse> channels, std::size_t density,
                                            double least_density);

}  // namespace kinetrace
