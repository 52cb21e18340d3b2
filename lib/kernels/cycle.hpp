#pragma once
// The arithmetic of lib/model, for many conditions at once. A waveform is a matrix with a row for each time
// and a column for each condition, without gaps between rows, whose width is a multiple of `waveform_lanes`.
#include "lib/kernels/export.hpp"
#include "lib/kernels/matrix.hpp"

namespace kinetrace::kernels {

inline constexpr std::size_t waveform_lanes = 8;

/// Each x from 0 to 1 becomes x (1 + half) / (half + x). `out` may be `in`.
KINETRACE_KERNEL void saturate_waveform(ConstFloatView in, float half, float* out) noexcept;

/// out' = rate (in - out) from rest, where `in` runs straight from row to row and row r comes `steps[r]`
/// after the one before. `out` may be `in`.
KINETRACE_KERNEL void follow_waveform(ConstFloatView in, const float* steps, float rate, float* out) noexcept;

/// out = max(keep out + weight in + constant, 0), and times `factors` unless that is null.
KINETRACE_KERNEL void mix_waveform(ConstFloatView in, float weight, float keep, float constant,
                                   const float* factors, float* out) noexcept;

struct CycleRates {
  float rate = 1;
  float basal = 0;
  /// One over the Michaelis constant of both enzymes; 0 for mass action.
  float saturation = 0;
};

/// With f(x) = x (1 + saturation / 2) / (1 + saturation x), and from rest:
///   out' = rate ((basal + on) f(1 - out) - (1 + off) f(out)).
/// `off` may be null for zeros. `out` must be another waveform than `on`.
KINETRACE_KERNEL void run_cycle(ConstFloatView on, const float* off, const float* steps,
                                const CycleRates& rates, float* out) noexcept;

/// out = a b, where the widths of b and out are multiples of `waveform_lanes`.
KINETRACE_KERNEL void multiply_floats(ConstFloatView a, ConstFloatView b, FloatView out) noexcept;

/// out[r] = sum over c of rows(r, c) weights[c], for a width that is a multiple of `waveform_lanes`.
KINETRACE_KERNEL void weigh_float_rows(ConstFloatView rows, const float* weights, double* out) noexcept;

}  // namespace kinetrace::kernels
