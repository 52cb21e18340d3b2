#pragma once
#include <span>
#include <vector>

#include "lib/refine/intervals.hpp"

namespace kinetrace {

/// One moving species of a continuous linear system, per unit of time:
///   rate of change = own x level + sum of weight x source + a push that is steady over each interval.
struct LinearRate {
  struct Link {
    /// Its place among the rates.
    Index source = 0;
    double weight = 0;
  };
  Index species = 0;
  double own = 0;
  std::vector<Link> links;
};

/// The inputs' levels over a row's interval.
inline std::span<const double> doses_in(const Intervals& intervals, std::size_t row) {
  return {intervals.acting().row(row) + intervals.species(), intervals.sources() - intervals.species()};
}

/// By row, then rate: how far the species' mean level over the interval lies above the mean of its two ends,
/// if it goes from one to the other by these rates. Over a long step that is far from a straight line.
std::vector<double> path_bends(const Intervals& intervals, std::span<const Input> inputs,
                               std::span<const LinearRate> rates);

}  // namespace kinetrace
