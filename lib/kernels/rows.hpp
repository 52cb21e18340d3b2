#pragma once
// Streaming sums over the rows of a row-major matrix. No kernel here reduces along a vector, so the bits of
// a result do not depend on where a buffer lies.
#include <cstddef>
#include <cstdint>

#include "lib/kernels/export.hpp"
#include "lib/kernels/matrix.hpp"

namespace kinetrace::kernels {

/// out += sum over r of weights[r * weight_stride] * rows[r]
KINETRACE_KERNEL void add_rows(ConstMatrixView rows, const double* weights, std::size_t weight_stride,
                               double* out) noexcept;
KINETRACE_KERNEL void add_float_rows(ConstFloatView rows, const double* weights, std::size_t weight_stride,
                                     double* out) noexcept;
/// The same, summed in single precision.
KINETRACE_KERNEL void add_rows_roughly(ConstFloatView rows, const float* weights, float* out) noexcept;

/// out += sum over r of weights[r * weight_stride] * rows[r]^2, entry by entry
KINETRACE_KERNEL void add_squared_rows(ConstMatrixView rows, const double* weights, std::size_t weight_stride,
                                       double* out) noexcept;
KINETRACE_KERNEL void add_squared_float_rows(ConstFloatView rows, const double* weights,
                                             std::size_t weight_stride, double* out) noexcept;

/// sums[groups[r]] += rows[r], for each row whose group is a row of `sums`
KINETRACE_KERNEL void add_rows_by_group(ConstMatrixView rows, const std::uint32_t* groups,
                                        MatrixView sums) noexcept;
KINETRACE_KERNEL void add_rows_by_group(ConstFloatView rows, const std::uint32_t* groups,
                                        MatrixView sums) noexcept;

/// row *= factor
KINETRACE_KERNEL void scale_row(double* row, std::size_t size, double factor) noexcept;

}  // namespace kinetrace::kernels
