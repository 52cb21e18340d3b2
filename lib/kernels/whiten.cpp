#include "lib/kernels/whiten.hpp"

#include "lib/kernels/lanes.hpp"

namespace kinetrace::kernels {
namespace {

/// Carries each column's level and force through a band of rows. Returns how many rows it wrote.
template <class T>
std::size_t whiten_band(ConstFloatView pushes, const LevelStep* steps, double* levels, double* forces, T* out,
                        std::size_t out_stride) {
  std::size_t written = 0;
  for_each_strip(0, pushes.columns, [&]<class S>(S, std::size_t column) {
    typename S::Register level[S::count];
    typename S::Register force[S::count];
    for (std::size_t j = 0; j < S::count; ++j) {
      level[j] = S::load(levels + column, j);
      force[j] = S::load(forces + column, j);
    }
    written = 0;
    for (std::size_t row = 0; row < pushes.rows; ++row) {
      const LevelStep step = steps[row];
      const bool read = step.scale != 0;
      for (std::size_t j = 0; j < S::count; ++j) {
        const auto next_force = step.force_keep * force[j];
        const auto predicted =
            step.keep * level[j] + step.reach * (next_force + S::load(pushes.row(row) + column, j));
        level[j] = predicted - step.level_gain * predicted;
        force[j] = next_force - step.force_gain * predicted;
        if (read) S::store(out + written * out_stride + column, j, step.scale * predicted);
      }
      written += read ? 1 : 0;
    }
    for (std::size_t j = 0; j < S::count; ++j) {
      S::store(levels + column, j, level[j]);
      S::store(forces + column, j, force[j]);
    }
  });
  return written;
}

template <class T>
void whiten_into(ConstFloatView pushes, const LevelStep* steps, T* out, std::size_t out_stride) {
  constexpr std::size_t most_width = 516;
  alignas(64) double levels[most_width];
  alignas(64) double forces[most_width];
  for (std::size_t left = 0; left < pushes.columns; left += most_width) {
    const std::size_t width = std::min(most_width, pushes.columns - left);
    std::fill_n(levels, width, 0.0);
    std::fill_n(forces, width, 0.0);
    // Only a few rows of a wide matrix are within reach of the prefetcher.
    const std::size_t height = width > 32 ? 8 : pushes.rows;
    std::size_t written = 0;
    for (std::size_t top = 0; top < pushes.rows; top += height) {
      const ConstFloatView band = pushes.block(top, left, std::min(height, pushes.rows - top), width);
      written +=
          whiten_band(band, steps + top, levels, forces, out + written * out_stride + left, out_stride);
    }
  }
}

}  // namespace

void whiten(ConstFloatView pushes, const LevelStep* steps, double* out, std::size_t out_stride) noexcept {
  whiten_into(pushes, steps, out, out_stride);
}

void whiten(ConstFloatView pushes, const LevelStep* steps, float* out, std::size_t out_stride) noexcept {
  whiten_into(pushes, steps, out, out_stride);
}

}  // namespace kinetrace::kernels
