#pragma once
// Smoothing a chain of Gaussian states u[t] in information form, for several series that share J and K:
//
//     log density = sum over t of  b[t]' u[t] - u[t]' J[t] u[t] / 2 + u[t]' K[t] u[t+1]
//
// The states may differ in size. Readings enter through J and b alone, so their number costs nothing here.
#include "lib/state/condition.hpp"

namespace kinetrace {

/// One state's matrices, side by side in someone else's memory.
class ChainState {
 public:
  ChainState() = default;
  ChainState(double* storage, std::size_t size, std::size_t next_size, std::size_t series)
      : all_{storage, size, 2 * size + next_size + series}, next_size_(next_size), series_(series) {}
  static std::size_t doubles_needed(std::size_t size, std::size_t next_size, std::size_t series) {
    return size * (2 * size + next_size + series);
  }

  std::size_t size() const { return all_.rows; }
  /// The lower triangle of J.
  MatrixView precision() const { return all_.column_range(0, size()); }
  /// K
  MatrixView coupling() const { return all_.column_range(2 * size(), next_size_); }
  /// b, with a column for each series; in the end the smoothed means.
  MatrixView means() const { return all_.column_range(2 * size() + next_size_, series_); }
  /// Set by smooth_back.
  MatrixView covariance() const { return all_.column_range(size(), size()); }

  /// Integrates this state out, into the next one's J and b. J becomes L, where L L' = J, and b becomes
  /// z = inverse(L) b; the integral is exp(z' z / 2) / det(L / sqrt(2 pi)). False if J is not positive
  /// definite. After the last state comes one of size 0.
  bool pass_forward(const ChainState& next) const noexcept;

  /// Once the next state is smoothed, with G = inverse(J) K:
  ///
  ///     E u = inverse(J) b + G E next,   Cov(u, next) = G Cov next,   Cov u = inverse(J) + Cov(u, next) G'.
  ///
  /// Sets `between` to Cov(u, next).
  void smooth_back(const ChainState& next, MatrixView between) const noexcept;

 private:
  MatrixView all_;
  std::size_t next_size_ = 0;
  std::size_t series_ = 0;
};

}  // namespace kinetrace
