#pragma once
// Fading sums of outer products. Rows are padded(), and so is the vector along them.
#include "lib/kernels/export.hpp"
#include "lib/kernels/matrix.hpp"

namespace kinetrace::kernels {

/// Where a row starts in a lower triangle whose row i has padded(i + 1) entries.
constexpr std::size_t triangle_start(std::size_t row) {
  const std::size_t band = row / padding_step;
  return padding_step * (band + 1) * (padding_step / 2 * band + row % padding_step);
}

/// sums = keep * sums + scale x x', for such a triangle
KINETRACE_KERNEL void add_outer_triangle(double* sums, double keep, double scale, const double* x,
                                         std::size_t size) noexcept;

/// sums = keep * sums + scale left right', for rows without gaps
KINETRACE_KERNEL void add_outer(MatrixView sums, double keep, double scale, const double* left,
                                const double* right) noexcept;

}  // namespace kinetrace::kernels
