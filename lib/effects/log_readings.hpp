#pragma once
// For lib's own source files: it includes Eigen.
#include <Eigen/Core>

#include "lib/effects/comparisons.hpp"
#include "lib/response/clean_history.hpp"

namespace kinetrace {

/// What kind of numbers a run's readings are.
struct ReadingKind {
  /// `log2_per_unit` is as in Options.
  ReadingKind(const Conditions& conditions, const History& raw, double log2_per_unit);

  /// Amounts are turned into their log2. Anything else is multiplied by `factor`.
  bool are_amounts = true;
  double factor = 1;
  /// Whether that gives log2.
  bool in_log2 = true;
  /// They look like logarithms of intensities, though nobody said so.
  bool guessed_logarithms = false;
  /// Each was divided by a control, which is not among them.
  bool are_ratios = false;
  /// That control was its series' first reading, which says nothing.
  bool start_is_fixed = false;
};

/// One species: a row for each knot and a column for each series.
struct LogReadings {
  /// The mean log2 of the readings, and how many there are.
  Eigen::ArrayXXf means, counts;
  /// What has been subtracted from them.
  double centre = 0;
  /// A smaller change does not matter.
  double least_change = 0;

  /// The same with far values drawn in. That is blind to treatments and times, so it keeps a test valid,
  /// and it stops single wild readings from deciding one.
  LogReadings softened() const;
};

/// How each cell of one species differs from the mean of its replicates; 0 where it has none.
struct ReplicateErrors {
  ReplicateErrors(const LogReadings& readings, std::span<const Arm> arms);

  /// As the readings. The second is each cell's share of a degree of freedom, and `freedom` its sum.
  Eigen::ArrayXXf values, shares;
  float freedom = 0;
};

std::vector<LogReadings> log_readings(const CleanHistory& clean, const Conditions& conditions,
                                      const ReadingKind& kind, std::span<const Arm> arms,
                                      double least_response);

}  // namespace kinetrace
