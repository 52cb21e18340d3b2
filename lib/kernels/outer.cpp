#include "lib/kernels/outer.hpp"

#include "lib/kernels/lanes.hpp"

namespace kinetrace::kernels {
namespace {

template <std::size_t Rows>
inline void fade_and_add(double* sums, std::size_t width, double keep, double scale, const double* left,
                         const double* right) {
  using S = Strip<Lanes, 1>;
  double factors[Rows];
  for (std::size_t i = 0; i < Rows; ++i) factors[i] = scale * left[i];
  for (std::size_t column = 0; column < width; column += lane_count) {
    const Lanes x = S::load(right + column);
    for (std::size_t i = 0; i < Rows; ++i) {
      double* sum = sums + i * width + column;
      S::store(sum, 0, keep * S::load(sum) + factors[i] * x);
    }
  }
}

// Short rows go four at a time, to share the loop. Long ones stream best one after another.
inline void fade_and_add_rows(MatrixView sums, double keep, double scale, const double* left,
                              const double* right) {
  std::size_t i = 0;
  for (; sums.columns <= 64 && i + 4 <= sums.rows; i += 4)
    fade_and_add<4>(sums.row(i), sums.columns, keep, scale, left + i, right);
  for (; i < sums.rows; ++i) fade_and_add<1>(sums.row(i), sums.columns, keep, scale, left + i, right);
}

}  // namespace

void add_outer_triangle(double* sums, double keep, double scale, const double* x, std::size_t size) noexcept {
  for (std::size_t top = 0; top < size; top += padding_step) {
    const MatrixView band{sums + triangle_start(top), std::min(padding_step, size - top), top + padding_step};
    fade_and_add_rows(band, keep, scale, x + top, x);
  }
}

void add_outer(MatrixView sums, double keep, double scale, const double* left, const double* right) noexcept {
  fade_and_add_rows(sums, keep, scale, left, right);
}

}  // namespace kinetrace::kernels
