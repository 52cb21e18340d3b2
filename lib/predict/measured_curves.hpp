#pragma once
// For lib's own source files: it includes Eigen.
#include <Eigen/Core>

#include "lib/model/treatment.hpp"
#include "lib/response/clean_history.hpp"

namespace kinetrace {

/// Levels of one series, as Scale makes them: a row for each time and a column for each species.
using LevelGrid = Eigen::ArrayXXf;
using BySpecies = Eigen::Array<float, 1, Eigen::Dynamic>;

/// What was done and read in each condition. It owns all that it holds.
struct MeasuredCurves {
  explicit MeasuredCurves(const CleanHistory& clean);

  Index species() const { return static_cast<Index>(scales.size()); }
  Index knots() const { return static_cast<Index>(times.size()); }
  Index conditions() const { return static_cast<Index>(treatments.size()); }
  LevelGrid blank() const { return LevelGrid::Zero(knots(), species()); }

  std::vector<double> times;
  /// Of any reading. Knots are means of times, so it may lie beyond the last.
  double last_time = 0;
  std::vector<Scale> scales;
  /// By condition: the smooth curves, and the mean and number of the readings.
  std::vector<Treatment> treatments;
  std::vector<LevelGrid> fitted, observed, counts;

  /// Over all the smooth curves.
  BySpecies lowest, highest, spread;
  /// The variance of one reading; and by knot, that of a series about its condition's smooth curve without
  /// it.
  BySpecies noise;
  LevelGrid curve_variance;

 private:
  void average_readings(const CleanHistory& clean, std::span<const Index> some);
  void fill_gaps(Index one);
};

/// Rows at the times `from`, which rise, joined by straight lines and held beyond the ends.
LevelGrid at_times(const LevelGrid& rows, std::span<const double> from, std::span<const double> to);

}  // namespace kinetrace
