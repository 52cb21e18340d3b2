#pragma once
#include <string>
#include <vector>

#include "lib/core/findings.hpp"
#include "lib/refine/regulators.hpp"

namespace kinetrace {

/// How far the regression's assumptions hold. Its posterior alone cannot tell: among many smooth curves, some
/// always fit each other well.
struct Credibility {
  /// For a sample of targets with confident edges: the log evidence that their regulators add, and what
  /// regulators add that have been shuffled among the series.
  double gain = 0;
  double control_gain = 0;
  /// The species that move clearly more than their noise, and the independent patterns that they move in.
  Index moving_species = 0;
  Index modes = 0;
  /// How many of those patterns dominate.
  double leading_patterns = 0;

  /// The typical correlation between what the network leaves unexplained in two species. It is 0 unless
  /// something unmeasured moves both.
  double confounding = 0;

  /// Time steps observed.
  double rows = 0;
  /// They are enough only if smooth steps count as independent ones.
  bool smooth = false;

  /// By the worst of the checks of rows, patterns and the shuffled control, from 0.2 to 1.
  double trust() const;
  /// A sentence for each of those that failed.
  std::vector<std::string> caveats() const;

  Index species = 0;
};

/// Credibility::confounding, from the surprises of some species in each row.
double excess_correlation(std::span<const std::vector<double>> series);

/// Fills in the rows and patterns, given the variance of one reading of each species, in levels. Returns how
/// lively each species is, from near 0 if it shows nothing but reading noise, to 1.
std::vector<float> assess_movement(const Courses& courses, const Regulators& regulators,
                                   std::span<const double> reading_variances, Credibility& credibility);

}  // namespace kinetrace
