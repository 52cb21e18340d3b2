#include "lib/response/loading.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>

namespace kinetrace {
namespace {

constexpr std::array loading_sds{0.0, 0.01, 0.02, 0.035, 0.05, 0.07, 0.1, 0.15, 0.22, 0.35};

/// A Gaussian likelihood exp(pull' x - x' curvature x / 2), under the prior x ~ N(0, variance I).
struct Shrinkage {
  Shrinkage(const Eigen::MatrixXd& curvature, const Eigen::VectorXd& pull) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(curvature);
    basis = solver.eigenvectors();
    sharpness = solver.eigenvalues().cwiseMax(0);
    pulls = basis.transpose() * pull;
  }
  Eigen::ArrayXd kept(double variance) const { return (1 + variance * sharpness).inverse(); }
  double log_evidence(double variance) const {
    return 0.5 * (variance * pulls.square() * kept(variance) + kept(variance).log()).sum();
  }
  /// The posterior mean of x, had the likelihood been moved by `shift`.
  Eigen::VectorXd mean(double variance, const Eigen::VectorXd& shift) const {
    const Eigen::ArrayXd left = pulls - sharpness * (basis.transpose() * shift).array();
    return basis * (variance * kept(variance) * left).matrix();
  }

  Eigen::MatrixXd basis;
  Eigen::ArrayXd sharpness, pulls;
};

}  // namespace

Loading::Loading(const TimeModes& time, const Eigen::VectorXd& weights)
    : time_(time),
      weights_(weights),
      curvatures_(time.counts.size(), Eigen::MatrixXd::Zero(weights.size(), weights.size())),
      pulls_(Eigen::MatrixXd::Zero(weights.size(), time.counts.size())),
      responses_(curvatures_.front()) {}

// The curvature takes a species' mean slope, which keeps the modes of time apart.
void Loading::add(const Curve& curve, const ByCell& slopes, const ByCell& removed) {
  const Eigen::ArrayXXd precisions = curve.variances(time_).inverse();
  const ByCell pulls = (curve.to_modes.transpose() * (curve.in_modes(time_) * precisions).matrix() *
                        time_.to_modes.transpose())
                           .cwiseProduct(slopes);
  const Eigen::MatrixXd per_weight = weights_.cwiseInverse().asDiagonal();
  pulls_ += per_weight * pulls * time_.counts.cwiseInverse().asDiagonal() * time_.to_modes;
  const Eigen::MatrixXd root = std::sqrt(slopes.cwiseAbs2().mean()) * curve.to_modes * per_weight;
  const Eigen::MatrixXd directions =
      curve.to_modes * (curve.condition_weights.array() + 1e-9).inverse().matrix().asDiagonal();
  responses_ +=
      directions.transpose() * (curve.mode_variances / curve.noise_variance).asDiagonal() * directions;
  response_weight_ += slopes.cwiseAbs2().mean() / curve.noise_variance;
  const Eigen::MatrixXd removed_modes = weights_.asDiagonal() * removed * time_.to_modes;
  for (Eigen::Index mode = 0; mode < pulls_.cols(); ++mode) {
    const Eigen::MatrixXd curvature = root.transpose() * precisions.col(mode).matrix().asDiagonal() * root;
    curvatures_[mode] += curvature;
    pulls_.col(mode) += curvature * removed_modes.col(mode);
  }
}

// Species answer a treatment together, which the curves of single species cannot know. Without this rival, a
// response that all of them have would pass for an error.
Loading::Estimate Loading::estimate(bool by_cell) const {
  Estimate best{ByCell::Zero(pulls_.rows(), pulls_.cols()), Eigen::VectorXd::Zero(pulls_.rows())};
  for (const double common : {0.01, 0.1, 1.0}) {
    Estimate estimate = estimate_beside(common, by_cell);
    if (estimate.log_evidence > best.log_evidence) best = std::move(estimate);
  }
  return best;
}

Loading::Estimate Loading::estimate_beside(double common, bool by_cell) const {
  std::vector<Shrinkage> modes;
  double common_evidence = 0;
  for (Eigen::Index mode = 0; mode < pulls_.cols(); ++mode) {
    const Eigen::MatrixXd covariance = common * time_.variances[mode] / response_weight_ * responses_;
    const Eigen::PartialPivLU<Eigen::MatrixXd> damping(
        Eigen::MatrixXd::Identity(pulls_.rows(), pulls_.rows()) + curvatures_[mode] * covariance);
    const Eigen::VectorXd pull = damping.solve(pulls_.col(mode));
    modes.emplace_back(damping.solve(curvatures_[mode]), pull);
    common_evidence += 0.5 * (pulls_.col(mode).dot(covariance * pull) -
                              damping.matrixLU().diagonal().array().abs().log().sum());
  }
  const Eigen::VectorXd flat = time_.to_modes.colwise().sum();
  const Eigen::VectorXd zero = Eigen::VectorXd::Zero(weights_.size());

  Estimate best;
  Eigen::VectorXd gains = zero;
  for (const double sample_sd : std::span(loading_sds).first(by_cell ? loading_sds.size() : 1)) {
    // The samples' errors are integrated out, which leaves a likelihood for the conditions' gains.
    Eigen::MatrixXd curvature = zero * zero.transpose();
    Eigen::VectorXd pull = zero;
    double evidence = common_evidence;
    for (Eigen::Index index = 0; index < flat.size(); ++index) {
      const Shrinkage& mode = modes[index];
      const Eigen::ArrayXd kept = flat[index] * mode.kept(sample_sd * sample_sd);
      curvature +=
          flat[index] * mode.basis * (kept * mode.sharpness).matrix().asDiagonal() * mode.basis.transpose();
      pull += mode.basis * (kept * mode.pulls).matrix();
      evidence += mode.log_evidence(sample_sd * sample_sd);
    }
    const Shrinkage series(curvature, pull);
    for (const double series_sd : loading_sds) {
      // A part must earn its place.
      const double price = 8 * ((sample_sd > 0 ? 1 : 0) + (series_sd > 0 ? 1 : 0));
      const double total = evidence + series.log_evidence(series_sd * series_sd) - price;
      if (!(total > best.log_evidence)) continue;
      best = {.sample_sd = sample_sd, .log_evidence = total};
      gains = series.mean(series_sd * series_sd, zero);
    }
  }
  Eigen::MatrixXd errors = gains * flat.transpose();
  for (Eigen::Index mode = 0; mode < flat.size(); ++mode)
    errors.col(mode) += modes[mode].mean(best.sample_sd * best.sample_sd, errors.col(mode));
  best.gains = gains.cwiseQuotient(weights_);
  best.error = weights_.cwiseInverse().asDiagonal() * errors * time_.to_modes.transpose() *
               time_.counts.cwiseInverse().asDiagonal();
  return best;
}

}  // namespace kinetrace
