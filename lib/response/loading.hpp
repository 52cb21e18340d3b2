#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/response/curve.hpp"

namespace kinetrace {

/// The error that all species of a sample share, as the logarithm of a factor: a part for each cell of the
/// grid, as from loading a gel, and a part for each condition, as from the number of cells in its wells.
/// Their variances are chosen by the evidence, so nothing is removed from data that have no such error.
class Loading {
 public:
  /// `weights` is the root of how many samples each condition has in a knot of one round.
  Loading(const TimeModes& time, const Eigen::VectorXd& weights);

  /// Takes one species' evidence. Its levels rise by `slopes` for each unit of the error, and `removed`
  /// has been taken out of them already.
  void add(const Curve& curve, const ByCell& slopes, const ByCell& removed);

  struct Estimate {
    /// Both parts together, and that of each condition.
    ByCell error;
    Eigen::VectorXd gains;
    double sample_sd = 0;
    double log_evidence = -HUGE_VAL;
  };
  /// Without `by_cell`, only the conditions' part.
  Estimate estimate(bool by_cell) const;

 private:
  /// Given that `common` of the species' typical response is one that they all have.
  Estimate estimate_beside(double common, bool by_cell) const;

  const TimeModes& time_;
  Eigen::VectorXd weights_;
  /// For each mode of time, the log-likelihood's curvature and slope in the weighted errors.
  std::vector<Eigen::MatrixXd> curvatures_;
  Eigen::MatrixXd pulls_;
  /// The covariance of the species' responses between conditions, in the same units, summed by weight.
  Eigen::MatrixXd responses_;
  double response_weight_ = 1e-300;
};

}  // namespace kinetrace
