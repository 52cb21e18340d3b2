#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/predict/measured_curves.hpp"

namespace kinetrace {

/// What one account of the cells expects of a series.
struct Expectation {
  LevelGrid mean, variance;
};

/// The weight of a measured condition at this distance, before all are scaled to a sum of 1 (Shepard 1968).
/// One at no distance takes all of it, so a measured condition is predicted as its own curve.
inline float anchor_weight(float distance) {
  const float near = 1 / (distance + 1e-5F);
  return near * near * near;
}

}  // namespace kinetrace
