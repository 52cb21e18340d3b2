#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/effects/shapes.hpp"

namespace kinetrace {

/// What draws of one response say of it.
struct ResponseFeatures {
  /// Changes smaller than `least_change` do not matter.
  ResponseFeatures(const Shapes& shapes, const CurveEvidence& evidence, const Shapes::Draws& draws,
                   double least_change);

  /// With its effect, times and course.
  ResponseRow response;
  /// At each knot.
  std::vector<Bounded> curve;
  /// The largest change of the mean curve.
  double mean_peak = 0;
  double noise_variance = 0;
  /// The probability that it is too small to matter.
  double chance_of_little = 0;
};

}  // namespace kinetrace
