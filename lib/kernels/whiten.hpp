#pragma once
#include "lib/kernels/rows.hpp"

namespace kinetrace::kernels {

/// One observation of a level that is pushed by a slow hidden force:
///   force' = force_keep force + noise,  level' = keep level + reach (force' + push) + noise,
/// with the Kalman gains of its reading.
struct LevelStep {
  double keep = 0;
  double force_keep = 0;
  double reach = 0;
  double level_gain = 0;
  double force_gain = 0;
  /// One over the standard deviation of the innovation, times the root of the row's weight; 0 without a
  /// reading.
  double scale = 0;
};

/// For each column of `pushes`, what a unit weight on it adds to the standardised innovations. Rows with a
/// scale of 0 are left out of `out`. It is fastest on padded() rows.
KINETRACE_KERNEL void whiten(ConstFloatView pushes, const LevelStep* steps, double* out,
                             std::size_t out_stride) noexcept;
KINETRACE_KERNEL void whiten(ConstFloatView pushes, const LevelStep* steps, float* out,
                             std::size_t out_stride) noexcept;

}  // namespace kinetrace::kernels
