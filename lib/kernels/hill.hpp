#pragma once
#include "lib/kernels/export.hpp"
#include "lib/kernels/matrix.hpp"

namespace kinetrace::kernels {

/// x^2 / (1 + x^2), also where x^2 is infinite.
template <class T>
constexpr T hill(T x) {
  return 1 - 1 / (1 + x * x);
}

/// Each row begins with `count` amounts. Its entry c becomes hill(steepness[c] amount[c % count]) - means[c].
KINETRACE_KERNEL void expand_to_hill_terms(FloatView rows, std::size_t count, const float* steepness,
                                           const float* means) noexcept;

}  // namespace kinetrace::kernels
