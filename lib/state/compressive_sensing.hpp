#pragma once
#include <cstdint>
#include <span>

#include "lib/kernels/matrix.hpp"
#include "lib/state/sensing_matrix.hpp"

namespace kinetrace {

/// Bayesian compressive sensing (Ji, Xue and Carin 2008; Nie et al. 2014, eq. 2-4) of several signals that
/// share their support:
///
///   y_t = C x_t + noise,   x_ti ~ N(0, g_i)
///
/// It learns the prior variances g and the noise from the readings. With noise as further columns of C, all
/// is computed from S = C diag(g) C', which is channels x channels:
///
///   mean_i = g_i c_i' inverse(S) y,   variance_i = g_i - g_i^2 c_i' inverse(S) c_i
///
/// Readings are rows, already multiplied by SensingMatrix::scale; those that are not finite are missing.
/// Nothing allocates. A round costs about 1.3 channels^3 operations.
class CompressiveSensing {
 public:
  /// `capacity` is the most signals that are learned from at once.
  CompressiveSensing(Arena& arena, const SensingMatrix& matrix, Index capacity);

  /// Starts with all variances equal, and iterates towards the fixed point g_i = variance_i + mean_i^2.
  void learn(ConstMatrixView readings, int most_rounds) noexcept;
  /// Goes on from there. Unknowns that do not stand out come to share one small variance, the background.
  void settle(ConstMatrixView readings, int rounds) noexcept;

  /// The posterior of one signal. Returns the mean square of the standardised readings: about 1 if the
  /// learned variances suit them, and infinite if none have been learned and the readings are not zero.
  double solve(std::span<const double> reading, std::span<double> mean, std::span<double> variance) noexcept;
  /// The posterior covariance of some unknowns, given a reading with nothing missing.
  /// `scratch` has a row for each of them and a column for each channel.
  void covariance(std::span<const Index> unknowns, MatrixView result, MatrixView scratch) const noexcept;

  double prior_variance(Index unknown) const { return variances_[unknown]; }
  /// Given a reading with nothing missing.
  double posterior_variance(Index unknown) const {
    return variance_given(unknown, full_information_[unknown]);
  }
  double noise_variance(Index channel) const { return variances_[matrix_.unknowns() + channel]; }
  bool stands_out(Index unknown) const { return stands_out_[unknown] != 0; }
  std::span<const std::uint8_t> standing_out() const { return stands_out_.first(matrix_.unknowns()); }
  /// How many unknowns stand out.
  Index support() const;
  /// The share of the signals' variance that their readings leave undetermined.
  double undetermined_share() const;
  /// Whether the channels determine the signals, with enough to spare that the support is no accident.
  bool trusted() const;

 private:
  double variance_given(Index unknown, double information) const noexcept;
  bool factorise() noexcept;
  void whiten_column(Index column, double* result) const noexcept;
  void add_information(ConstMatrixView lost, double count) noexcept;
  void whiten(ConstMatrixView readings) noexcept;
  void decorrelate_signals(std::size_t signals) noexcept;
  void project(std::size_t signals) noexcept;
  void measure(ConstMatrixView readings, bool decorrelate) noexcept;
  void mark_those_standing_out(Index first, Index last) noexcept;
  double update(Index first, Index last) noexcept;
  void rescale_to(double mean_square) noexcept;

  SensingMatrix matrix_;
  /// For each column of the matrix: g, and over all signals the sums of c' inverse(S) c and of
  /// (c' inverse(S) y)^2.
  std::span<double> variances_;
  std::span<double> information_;
  std::span<double> power_;
  /// c' inverse(S) c with nothing missing.
  std::span<double> full_information_;
  std::span<std::uint8_t> stands_out_;
  /// The transposed inverse of the Cholesky factor of S.
  MatrixView whitener_;
  MatrixView square_;
  MatrixView other_square_;
  MatrixView whitened_;
  MatrixView weights_;
  MatrixView signal_covariance_;
  std::span<double> column_;
  /// How many signals were learned from; 0 if nothing has been.
  std::size_t signals_ = 0;
  double least_variance_ = 0;
};

}  // namespace kinetrace
