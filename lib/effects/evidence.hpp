#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/effects/log_readings.hpp"

namespace kinetrace {

/// All that some readings say of a curve x over the knots. With noise of variance s2, their likelihood is
///
///   s2^(-freedom / 2) exp(-(squares - 2 pull'x + x' precision x) / (2 s2) - log_spread / 2).
struct CurveEvidence {
  Eigen::MatrixXd precision;
  Eigen::VectorXd pull;
  double squares = 0;
  double freedom = 0;
  double log_spread = 0;

  /// Whether they say anything of it.
  bool informs() const { return precision.size() > 0 && precision.diagonal().maxCoeff() > 1e-7; }
};

/// A sum of squares of noise, and its degrees of freedom.
struct Scatter {
  double squares = 0;
  double freedom = 0;

  Scatter operator+(const Scatter& other) const { return {squares + other.squares, freedom + other.freedom}; }
  Scatter operator*(double share) const { return {share * squares, share * freedom}; }
};

/// How the errors of one series hang together, as steps on two ladders of variances: an offset of the whole
/// series, as with paired replicates, and a slow straying, as of single cells.
struct SeriesNoise {
  static constexpr Index offset_steps = 6;
  static constexpr Index straying_steps = 5;
  Index offset = 0;
  Index straying = 0;
  /// The step at which the offset is as large as one reading's error.
  static constexpr Index offset_of_one_reading = 2;
};

/// A root of the covariance of a straying series over the knots.
Eigen::MatrixXd straying_root(const Conditions& conditions);

/// Of an arm's mean curve.
std::vector<CurveEvidence> arm_evidence(const LogReadings& readings, std::span<const Arm> arms,
                                        SeriesNoise noise, const Eigen::MatrixXd& straying);

/// Of x, if `treated` is of x + baselines b and `control` is of b, which may be anything. An empty `control`
/// has no readings.
CurveEvidence difference_evidence(const CurveEvidence& treated, const CurveEvidence& control,
                                  const Eigen::MatrixXd& baselines);

/// The same of the curve at only those knots at which the arm was read.
CurveEvidence at_read_knots(CurveEvidence evidence, const Arm& arm);

/// What is left when the curve may be anything: how replicates differ. It has no precision and no pull.
CurveEvidence replicate_evidence(const CurveEvidence& arm);

/// Row i interpolates values at the rising times `from` to time to[i], and holds them beyond their ends.
Eigen::MatrixXd interpolation(std::span<const double> from, std::span<const double> to);

/// The baselines of a comparison, as difference_evidence() takes them.
Eigen::MatrixXd baselines_of(const Comparisons& plan, const ArmComparison& comparison);

/// The scatter that stands for what other species say of one's noise: a scaled inverse chi-squared prior,
/// fitted to theirs (Smyth 2004).
Scatter noise_prior(std::span<const Scatter> species, double most_freedom);

}  // namespace kinetrace
