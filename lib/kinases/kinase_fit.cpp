#include "lib/kinases/kinase_fit.hpp"

#include <Eigen/Cholesky>

#include "lib/core/quantile.hpp"
#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

/// Of a root of the inverse of a positive definite matrix: inverse = root' root.
Eigen::MatrixXd inverse_root(const Eigen::MatrixXd& matrix) {
  return matrix.llt().matrixL().solve(Eigen::MatrixXd::Identity(matrix.rows(), matrix.cols()));
}

/// The median change, as far as it is small beside the scatter and so may be an error of loading. Where most
/// sites clearly rise, the others have not fallen.
double common_change(std::vector<double> changes) {
  const double middle = select_rank(changes, changes.size() / 2);
  return middle / (1 + std::pow(middle / (0.7 * robust_sd(changes, middle) + 1e-12), 4));
}

}  // namespace

KinaseFit::KinaseFit(std::span<const MeasurementWeight> substrates, Index sites, Index kinases)
    : kinases_of_(sites), overlaps_(Eigen::MatrixXd::Zero(kinases, kinases)) {
  for (const MeasurementWeight& entry : substrates) kinases_of_[entry.channel].push_back(entry.species);
  for (const std::vector<Index>& shared : kinases_of_) overlaps_(shared, shared).array() += 1;
  const Eigen::ArrayXd counts = overlaps_.diagonal();
  usual_variances_ = tuned::kinase_variance * (counts / 20).pow(tuned::kinase_renown);
  overlaps_ =
      (counts.rsqrt().matrix().asDiagonal() * overlaps_ * counts.rsqrt().matrix().asDiagonal()).eval();
  Eigen::MatrixXd correlation = tuned::kinase_kinship * overlaps_;
  correlation.diagonal().setOnes();
  const Eigen::MatrixXd root = inverse_root(correlation);
  prior_precision_ = root.transpose() * root;
}

// The mean of each kinase's shares of its sites, without the largest. From a start at 0, the few sites of a
// very active kinase would all pass for wild ones.
Eigen::ArrayXd KinaseFit::first_guess(std::span<const Index> read, const Eigen::ArrayXd& values) const {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(overlaps_.rows());
  Eigen::ArrayXd shares = sums;
  Eigen::ArrayXd highest = sums;
  Eigen::ArrayXd lowest = sums;
  for (Eigen::Index row = 0; row < values.size(); ++row) {
    const double share = 1.0 / static_cast<double>(kinases_of_[read[row]].size());
    for (const Index kinase : kinases_of_[read[row]]) {
      shares[kinase] += share;
      sums[kinase] += share * values[row];
      highest[kinase] = std::max(highest[kinase], share * values[row]);
      lowest[kinase] = std::min(lowest[kinase], share * values[row]);
    }
  }
  return ((sums - highest).max(0) + (sums - lowest).min(0)) / (shares + tuned::sites_to_convince);
}

// In units of the sites' robust standard deviation. The weights of the sites and the variances of the kinases
// are found by expectation-maximisation.
KinaseFit::Activities KinaseFit::fit(std::span<const double> changes) const {
  const Eigen::Index kinases = overlaps_.rows();
  Activities found{Eigen::VectorXd::Zero(kinases), Eigen::VectorXd::Zero(kinases),
                   Eigen::VectorXd::Zero(kinases), std::vector<Index>(kinases)};
  std::vector<double> all;
  std::vector<Index> read;
  for (Index site = 0; site < changes.size(); ++site) {
    if (std::isnan(changes[site])) continue;
    if (changes[site] != 0) all.push_back(changes[site]);
    if (!kinases_of_[site].empty()) read.push_back(site);
    for (const Index kinase : kinases_of_[site]) ++found.substrates[kinase];
  }
  if (all.empty() || read.empty()) return found;
  const double centre = common_change(all);
  const double unit = robust_sd(all, centre) + 1e-12;
  const Eigen::ArrayXd values =
      (Eigen::ArrayXd::Map(changes.data(), std::ssize(changes))(read) - centre) / unit;
  Eigen::ArrayXd weights = Eigen::ArrayXd::Constant(values.size(), 1 / std::max(values.square().mean(), 1.0));
  Eigen::ArrayXd means = first_guess(read, values);
  Eigen::ArrayXd doubts = Eigen::ArrayXd::Zero(kinases);
  for (Index turn = 0; turn < tuned::kinase_rounds; ++turn) {
    const Eigen::ArrayXd variances =
        (tuned::kinase_tails * usual_variances_ + means.square() + doubts) / (tuned::kinase_tails + 1);
    Eigen::MatrixXd precision =
        variances.rsqrt().matrix().asDiagonal() * prior_precision_ * variances.rsqrt().matrix().asDiagonal();
    Eigen::VectorXd pull = Eigen::VectorXd::Zero(kinases);
    for (Eigen::Index row = 0; row < values.size(); ++row) {
      const std::vector<Index>& own = kinases_of_[read[row]];
      const double share = 1.0 / static_cast<double>(own.size());
      for (const Index a : own) {
        pull[a] += weights[row] * share * values[row];
        for (const Index b : own) precision(a, b) += weights[row] * share * share;
      }
    }
    const Eigen::MatrixXd root = inverse_root(precision);
    means = root.transpose() * (root * pull);
    doubts = root.colwise().squaredNorm();
    for (Eigen::Index row = 0; row < values.size(); ++row) {
      const std::vector<Index>& own = kinases_of_[read[row]];
      double expected = 0;
      for (const Index kinase : own) expected += means[kinase] / static_cast<double>(own.size());
      const double variance = 1 + tuned::site_variety * expected * expected;
      weights[row] =
          (tuned::site_tails + 1) / (tuned::site_tails * variance + std::pow(values[row] - expected, 2));
    }
  }
  // Most kinases do not move at all, so each estimate is weighed by the probability that this one does.
  const Eigen::ArrayXd moves =
      (1 + tuned::odds_of_still_kinase * (-means.square() / (2 * doubts)).exp()).inverse();
  // A doubtful activity is all but set to 0. Replicates share their list of sites, so they would confirm it.
  found.means = unit * means / (1 + (1 / moves - 1).pow(tuned::kinase_sharpness));
  const double reach = tuned::kinase_noise_reach;
  found.readings = found.means.array() + reach * ((unit * means - found.means.array()) / reach).tanh();
  found.sds = unit * (doubts + moves * (1 - moves) * means.square()).sqrt();
  return found;
}

}  // namespace kinetrace
