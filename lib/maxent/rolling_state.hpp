#pragma once
#include "lib/core/ring.hpp"
#include "lib/maxent/rolling.hpp"
#include "lib/maxent/solver.hpp"
#include "lib/maxent/window_sums.hpp"

namespace kinetrace {

struct RollingCouplings::State {
  State(Arena& arena, Index species_count, Index capacity, bool use_pseudo_inverse);

  /// The capacity is a whole number of rows, so no row wraps around the buffer's end.
  std::span<const double> row(std::size_t index) const { return {&(*window)[index * species], species}; }
  std::size_t rows() const { return window->size() / species; }
  void push(std::span<const double> values);
  std::size_t start_pass();

  Index species;
  bool pseudo_inverse;
  /// Whether the window can hold more observations than there are species.
  bool keeps_sums;
  Ring<double> window;
  /// Sums over the window, and over the rows since these last took their place. That happens once for each
  /// length of the window, which bounds the drift of the downdates.
  WindowSums sums;
  WindowSums fresh_sums;
  CouplingSolver solver;
  std::span<Coupling> strongest;
  std::size_t strongest_count = 0;
  /// Work that may still be done; negative after a piece overshot.
  std::int64_t credit = 0;
};

}  // namespace kinetrace
