#pragma once
#include <algorithm>
#include <cstddef>

namespace kinetrace {

/// Rows of a whole number of vectors start on a vector's boundary, and leave no scalar work at their end.
inline constexpr std::size_t padding_step = 4;
constexpr std::size_t padded(std::size_t columns) {
  return (columns + padding_step - 1) / padding_step * padding_step;
}

/// A matrix stored row by row in someone else's memory.
template <class T>
struct MatrixSpan {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  /// From the start of one row to the start of the next.
  std::size_t stride = columns;

  T* row(std::size_t index) const { return data + index * stride; }
  T& operator()(std::size_t row_index, std::size_t column) const { return row(row_index)[column]; }
  MatrixSpan block(std::size_t top, std::size_t left, std::size_t height, std::size_t width) const {
    return {row(top) + left, height, width, stride};
  }
  MatrixSpan row_range(std::size_t top, std::size_t height) const { return block(top, 0, height, columns); }
  MatrixSpan column_range(std::size_t left, std::size_t width) const { return block(0, left, rows, width); }
  // NOLINTNEXTLINE(google-explicit-constructor): as with std::span
  operator MatrixSpan<const T>() const { return {data, rows, columns, stride}; }
};

using MatrixView = MatrixSpan<double>;
using ConstMatrixView = MatrixSpan<const double>;
/// Large tables of terms are stored in single precision, which halves the memory that a sum must read.
using FloatView = MatrixSpan<float>;
using ConstFloatView = MatrixSpan<const float>;

inline void fill_matrix(MatrixView to, double value) {
  for (std::size_t i = 0; i < to.rows; ++i) std::fill_n(to.row(i), to.columns, value);
}

inline void copy_matrix(MatrixView to, ConstMatrixView from) {
  for (std::size_t i = 0; i < from.rows; ++i) std::copy_n(from.row(i), from.columns, to.row(i));
}

}  // namespace kinetrace
