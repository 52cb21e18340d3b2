#pragma once
// For lib's own source files: it includes Eigen.
#include <Eigen/Core>

#include "lib/response/conditions.hpp"

namespace kinetrace {

/// Values on the grid of Conditions: a row for each condition and a column for each knot.
using ByCell = Eigen::MatrixXd;

/// The ways in which conditions may answer alike, one in each column: all of them; those that have at least
/// some dose of an input; those that have two inputs; and each by itself.
Eigen::MatrixXd treatment_patterns(const Conditions& conditions);

/// The prior covariance of a response over the knots, in the basis that also leaves reading noise white.
struct TimeModes {
  /// `counts` is how many readings each knot has. `start` is the size of a difference between conditions at
  /// the first knot, relative to later ones, and `reach` the phase over which a response changes.
  TimeModes(const Conditions& conditions, const Eigen::VectorXd& counts, double start, double reach);

  /// Knots by modes.
  Eigen::MatrixXd to_modes;
  Eigen::VectorXd variances;
  Eigen::VectorXd counts;
};

/// One species as a smooth function of time and treatment, with no network:
///
///   level(condition, knot) = rest + sum over patterns p of pattern_p(condition) response_p(knot) + noise.
///
/// Each response is a Gaussian process with a variance of its own, and most of those come out as zero
/// (sparse Bayesian learning; Wipf and Rao 2007). So conditions that do not differ share all their readings.
struct Curve {
  /// The mean reading in each cell. Where `counts` is 0 the fit is filled in.
  ByCell observed;
  ByCell counts;
  ByCell fitted;
  double rest = 0;
  /// Of one reading.
  double noise_variance = 1;
  Eigen::VectorXd pattern_variances;

  /// The root of each condition's weight, by which its noise is whitened; 0 if it has no reading.
  Eigen::VectorXd condition_weights;
  /// Modes by conditions, and the variance of the responses in each. They make the covariance diagonal.
  Eigen::MatrixXd to_modes;
  Eigen::VectorXd mode_variances;
  double log_evidence = 0;

  /// Goes on from the variances that it has, if any.
  void fit(const Eigen::MatrixXd& patterns, const TimeModes& time, Index rounds);

  /// The posterior variance of `fitted`.
  ByCell fitted_variances(const Eigen::MatrixXd& patterns, const TimeModes& time) const;

  /// The observed levels, and their variances, by mode of condition and of time.
  Eigen::ArrayXXd in_modes(const TimeModes& time) const;
  /// The same of a level of 1 everywhere.
  Eigen::ArrayXXd flat_modes(const TimeModes& time) const;
  Eigen::ArrayXXd variances(const TimeModes& time) const;
  /// The mean square over all readings that noise cannot account for, of errors with this sum of squares over
  /// the modes; and that of the observed levels about their mean.
  double beyond_noise(double squares) const;
  double variation() const;

 private:
  void begin(Index pattern_count, const TimeModes& time);
  void find_modes(const Eigen::MatrixXd& patterns);
};

}  // namespace kinetrace
