#include "lib/kernels/rows.hpp"

#include "lib/kernels/lanes.hpp"

namespace kinetrace::kernels {
namespace {

// A band's weights stay in registers while its rows stream past side by side.
template <class T, class Shape>
void add_shaped_rows(MatrixSpan<const T> rows, const double* weights, std::size_t weight_stride, double* out,
                     Shape shape) {
  for_each_group<8>(rows.rows, [=](auto height, std::size_t top) {
    double factors[height];
    for (std::size_t r = 0; r < height; ++r) factors[r] = weights[(top + r) * weight_stride];
    const auto add = [&]<class S>(S, std::size_t column) {
      auto sum = S::load(out + column);
      for (std::size_t r = 0; r < height; ++r) sum += factors[r] * shape(S::load(rows.row(top + r) + column));
      S::store(out + column, 0, sum);
    };
    for_each_vector(rows.columns, add);
  });
}

template <class T>
void add_by_group(MatrixSpan<const T> rows, const std::uint32_t* groups, MatrixView sums) {
  for (std::size_t r = 0; r < rows.rows; ++r) {
    if (groups[r] >= sums.rows) continue;
    for_each_vector(rows.columns,
                    [sum = sums.row(groups[r]), row = rows.row(r)]<class S>(S, std::size_t column) {
                      S::store(sum + column, 0, S::load(sum + column) + S::load(row + column));
                    });
  }
}

template <std::size_t Height>
void add_rough_band(ConstFloatView band, const float* __restrict weights, float* __restrict out) {
  for (std::size_t column = 0; column < band.columns; ++column) {
    float sum = out[column];
    for (std::size_t r = 0; r < Height; ++r) sum += weights[r] * band(r, column);
    out[column] = sum;
  }
}

constexpr auto unshaped = [](auto value) { return value; };
constexpr auto squared = [](auto value) { return value * value; };

}  // namespace

void add_rows(ConstMatrixView rows, const double* weights, std::size_t weight_stride, double* out) noexcept {
  add_shaped_rows(rows, weights, weight_stride, out, unshaped);
}

void add_float_rows(ConstFloatView rows, const double* weights, std::size_t weight_stride,
                    double* out) noexcept {
  add_shaped_rows(rows, weights, weight_stride, out, unshaped);
}

void add_rows_roughly(ConstFloatView rows, const float* weights, float* out) noexcept {
  for_each_group<8>(rows.rows, [=](auto height, std::size_t top) {
    add_rough_band<height>(rows.row_range(top, height), weights + top, out);
  });
}

void add_squared_rows(ConstMatrixView rows, const double* weights, std::size_t weight_stride,
                      double* out) noexcept {
  add_shaped_rows(rows, weights, weight_stride, out, squared);
}

void add_squared_float_rows(ConstFloatView rows, const double* weights, std::size_t weight_stride,
                            double* out) noexcept {
  add_shaped_rows(rows, weights, weight_stride, out, squared);
}

void add_rows_by_group(ConstMatrixView rows, const std::uint32_t* groups, MatrixView sums) noexcept {
  add_by_group(rows, groups, sums);
}

void add_rows_by_group(ConstFloatView rows, const std::uint32_t* groups, MatrixView sums) noexcept {
  add_by_group(rows, groups, sums);
}

void scale_row(double* row, std::size_t size, double factor) noexcept {
  for (std::size_t column = 0; column < size; ++column) row[column] *= factor;
}

}  // namespace kinetrace::kernels
