#pragma once
#include "lib/refine/courses.hpp"

namespace kinetrace {

/// What is left to go by when no model fits: linked species are more alike than others.
class Likeness {
 public:
  explicit Likeness(const Courses& courses);

  /// For the odds of an edge. It grows with the correlation of the source with the target one observation
  /// later, and is 1 on average.
  double odds_factor(Index source, Index target) const { return scale_ * tilt(source, target); }

 private:
  double tilt(Index source, Index target) const;

  std::size_t steps_ = 0;
  /// Species by step: the levels at its start and its end, each with a mean of 0 and a length of 1.
  std::vector<double> before_, after_;
  double scale_ = 1;
};

}  // namespace kinetrace
