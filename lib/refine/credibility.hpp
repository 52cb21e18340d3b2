#pragma once
#include <string>
#include <vector>

#include "lib/core/findings.hpp"
#include "lib/refine/regulators.hpp"

namespace kinetrace {

/// Checks of whether the data can support any edge between species. The model alone cannot tell: among
/// many smooth curves, some always fit each other well.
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

  /// Time steps observed.
  double rows = 0;
  /// They are enough only if smooth steps count as independent ones.
  bool smooth = false;
  /// For each species, from near 0 if it shows nothing but reading noise, to 1.
  std::vector<double> liveliness;

  /// What the worst check multiplies all probabilities between species by.
  double factor() const;
  /// What to report for such an edge before that, given its posterior and prior odds.
  double probability(const Edge& edge, double prior_odds) const;
  /// A sentence for each check that failed.
  std::vector<std::string> caveats() const;
};

/// Fills in all but the gains, given the variance of one reading of each species, in levels.
void assess_movement(const Courses& courses, const Regulators& regulators,
                     std::span<const double> reading_variances, Credibility& credibility);

}  // namespace kinetrace
