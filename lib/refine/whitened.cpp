#include "lib/refine/whitened.hpp"

#include "lib/kernels/dense.hpp"

namespace kinetrace {
namespace {

/// Padded rows that start on vector boundaries, with the target in the last column and zeros beyond it.
/// `write` fills the columns before it, and their padding.
template <class T, class Write>
MatrixSpan<T> lay_out_whitened(std::vector<T>& storage, const TargetNoise& noise, std::size_t width,
                               Write write) {
  const std::span<const double> innovations = noise.innovations();
  storage.resize(std::max(storage.size(), innovations.size() * padded(width) + Arena::alignment));
  void* aligned = storage.data();
  std::size_t room = storage.size() * sizeof(T);
  const MatrixSpan<T> rows{static_cast<T*>(std::align(Arena::alignment, 0, aligned, room)),
                           innovations.size(), padded(width)};
  write(rows);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    if (padded(width - 1) < width) std::fill_n(&rows(row, width - 1), padding_step, T{0});
    rows(row, width - 1) = static_cast<T>(innovations[row]);
  }
  return rows;
}

}  // namespace

template <class T>
void Whitened::sum_moments(const TargetNoise& noise, MatrixSpan<const T> rows) {
  const std::span<const Courses::Row> course_rows = noise.course_rows();
  moment_counts_.assign(noise.moments(), 0);
  moment_weights_.assign(noise.moments(), 0);
  moment_sums_.assign(noise.moments() * rows.columns, 0);
  row_moments_.resize(rows.rows);
  for (std::size_t row = 0, used = 0; row < course_rows.size(); ++row) {
    if (noise.steps()[row].scale == 0) continue;
    const Index moment = row_moments_[used++] = course_rows[row].moment;
    if (moment == no_index) continue;
    ++moment_counts_[moment];
    moment_weights_[moment] = course_rows[row].weight;
  }
  kernels::add_rows_by_group(rows, row_moments_.data(), {moment_sums_.data(), noise.moments(), rows.columns});
}

void Whitened::fill_few(const TargetNoise& noise, const Pushes& terms) {
  width_ = terms.width + 1;
  const ConstMatrixView rows = lay_out_whitened(few_, noise, width_, [&](MatrixView out) {
    kernels::whiten(terms.view(), noise.steps().data(), out.data, out.stride);
  });
  gram_.assign(width_ * rows.columns, 0);
  kernels::add_transposed_product({gram_.data(), width_, rows.columns}, rows, rows);
  sum_moments(noise, rows);
}

void Whitened::fill_many(const TargetNoise& noise, const Pushes& shapes, const Replacements& replacements,
                         const Pushes& others) {
  width_ = shapes.width + others.width + 1;
  gram_.clear();
  rows_ = lay_out_whitened(many_, noise, width_, [&](FloatView out) {
    kernels::whiten(shapes.view(), noise.steps().data(), out.data, out.stride);
    kernels::whiten(others.view(), noise.steps().data(), out.data + shapes.width, out.stride);
    const std::size_t stride = replacements.pushes.stride();
    replacements_.resize(out.rows * stride);
    kernels::whiten(replacements.pushes.view(), noise.steps().data(), replacements_.data(), stride);
    for (std::size_t column = 0; column < replacements.places.size(); ++column) {
      const Index place = replacements.places[column];
      for (std::size_t row = 0; place != no_index && row < out.rows; ++row)
        out(row, place) = replacements_[row * stride + column];
    }
  });
  sum_moments(noise, rows_);
}

// For n rows that share an effect, the inverse covariance is I - 1 1' variance / (1 + n variance).
double Whitened::share_moments(double variance) {
  moment_factors_.resize(moment_counts_.size());
  double log_determinant = 0;
  double last_count = 0;
  double last_log = 0;
  for (std::size_t moment = 0; moment < moment_counts_.size(); ++moment) {
    const double count = moment_counts_[moment];
    moment_factors_[moment] = -variance / (1 + count * variance);
    if (count != std::exchange(last_count, count)) last_log = std::log1p(count * variance);
    log_determinant += moment_weights_[moment] * last_log;
  }
  return log_determinant;
}

void Whitened::add_column(Index column, std::span<double> out) const {
  if (gram_.empty()) {
    coefficients_.resize(rows_.rows);
    for (std::size_t row = 0; row < rows_.rows; ++row) coefficients_[row] = rows_(row, column);
    kernels::add_float_rows(rows_.column_range(0, width_), coefficients_.data(), 1, out.data());
  } else {
    for (std::size_t other = 0; other < width_; ++other) out[other] += gram_[column * padded(width_) + other];
  }
  const ConstMatrixView sums = moment_sums();
  coefficients_.resize(std::max(coefficients_.size(), sums.rows));
  for (std::size_t moment = 0; moment < sums.rows; ++moment)
    coefficients_[moment] = moment_factors_[moment] * sums(moment, column);
  kernels::add_rows(sums, coefficients_.data(), 1, out.data());
}

void Whitened::add_squares(std::span<double> out) const {
  if (gram_.empty()) {
    const double one = 1;
    kernels::add_squared_float_rows(rows_.column_range(0, width_), &one, 0, out.data());
  } else {
    for (std::size_t column = 0; column < width_; ++column)
      out[column] += gram_[column * (padded(width_) + 1)];
  }
  kernels::add_squared_rows(moment_sums(), moment_factors_.data(), 1, out.data());
}

}  // namespace kinetrace
