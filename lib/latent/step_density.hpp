#pragma once
#include "lib/latent/model.hpp"

namespace kinetrace::latent {

/// Where h[t], g[t], x[t] and x[t-1] stand in one vector v.
struct Layout {
  explicit Layout(const Shape& shape)
      : readings(shape.past()),
        state(readings + shape.species),
        state_before(state + shape.hidden),
        size(state_before + shape.hidden) {}
  std::size_t readings;
  std::size_t state;
  std::size_t state_before;
  std::size_t size;
};

/// The density of a step's x and g given its past. Without the factors of 2 pi,
///
///     -2 log p = v' form v + log_determinant.
struct StepDensity {
  explicit StepDensity(const Model& model);

  Matrix form;
  double log_determinant = 0;
  /// What a series' first step adds to the lower triangle of x[t]'s block, and to the log determinant.
  Matrix first_form;
  double first_log_determinant = 0;
};

}  // namespace kinetrace::latent
