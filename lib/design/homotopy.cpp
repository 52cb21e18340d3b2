#include "lib/design/homotopy.hpp"

#include <Eigen/Core>
#include <Eigen/Jacobi>
#include <algorithm>
#include <cmath>

namespace kinetrace {
namespace {

/// Follows the minimiser of |a x - b|^2 / 2 + level |x|_1, which is piecewise linear, as the level falls to 0
/// (Osborne, Presnell and Turlach 2000). The active columns are q r, with q orthonormal.
class Homotopy {
 public:
  using VectorXd = Eigen::VectorXd;

  Homotopy(ConstMatrixView columns, std::span<const double> b)
      : a_(columns.data, std::ssize(b), static_cast<Eigen::Index>(columns.rows),
           Eigen::OuterStride<>(static_cast<Eigen::Index>(columns.stride))),
        x_(VectorXd::Zero(a_.cols())),
        residual_(VectorXd::Map(b.data(), std::ssize(b))),
        barred_(columns.rows) {
    const Eigen::Index most = std::min(a_.rows(), a_.cols());
    q_.resize(a_.rows(), most);
    r_.setZero(most, most);
  }

  VectorXd follow(double tolerance) {
    level_ = (a_.transpose() * residual_).lpNorm<Eigen::Infinity>();
    const double least_level = 1e-14 * level_;
    for (Eigen::Index left = 50 * (q_.cols() + 1); left > 0 && level_ > least_level; --left)
      if (residual_.norm() <= tolerance || !advance(tolerance)) break;
    return x_;
  }

 private:
  /// Below this share, what is left of a column or a slope is rounding.
  static constexpr double rounding_share = 1e-9;

  Eigen::Index size() const { return static_cast<Eigen::Index>(active_.size()); }

  // A column in the span of the active ones can add nothing, and is barred until one of them leaves.
  void enter(Eigen::Index column) {
    barred_[column] = true;
    VectorXd rest = a_.col(column);
    VectorXd along = VectorXd::Zero(size());
    for (int pass = 0; pass < 2; ++pass) {
      const VectorXd part = q_.leftCols(size()).transpose() * rest;
      rest -= q_.leftCols(size()) * part;
      along += part;
    }
    if (size() == q_.cols() || rest.norm() <= rounding_share * a_.col(column).norm()) return;
    r_.col(size()).head(size()) = along;
    r_(size(), size()) = rest.norm();
    q_.col(size()) = rest.normalized();
    active_.push_back(column);
    signs_.push_back(a_.col(column).dot(residual_) > 0 ? 1 : -1);
  }

  void leave(Eigen::Index place) {
    x_[active_[place]] = 0;
    active_.erase(active_.begin() + place);
    signs_.erase(signs_.begin() + place);
    for (Eigen::Index column = place; column < size(); ++column) {
      r_.col(column) = r_.col(column + 1);
      Eigen::JacobiRotation<double> rotation;
      rotation.makeGivens(r_(column, column), r_(column + 1, column));
      r_.applyOnTheLeft(column, column + 1, rotation.adjoint());
      q_.applyOnTheRight(column, column + 1, rotation);
    }
    barred_.assign(barred_.size(), false);
    for (const Eigen::Index column : active_) barred_[column] = true;
  }

  /// Goes to the next point at which a column enters or leaves. False at the end of the path.
  bool advance(double tolerance) {
    const auto r = r_.topLeftCorner(size(), size()).triangularView<Eigen::Upper>();
    const VectorXd half = r.transpose().solve(Eigen::Map<const VectorXd>(signs_.data(), size()));
    const VectorXd direction = r.solve(half);
    const VectorXd fit = q_.leftCols(size()) * half;
    const VectorXd correlations = a_.transpose() * residual_;
    const VectorXd slopes = a_.transpose() * fit;

    double step = level_;
    Eigen::Index entering = -1;
    Eigen::Index leaving = -1;
    for (Eigen::Index column = 0; column < a_.cols(); ++column) {
      for (const double sign : {1.0, -1.0}) {
        const double closing = 1 - sign * slopes[column];
        const double reach = std::max(0.0, level_ - sign * correlations[column]) / closing;
        if (barred_[column] || closing < rounding_share || reach >= step) continue;
        step = reach;
        entering = column;
      }
    }
    for (Eigen::Index place = 0; place < size(); ++place) {
      const double reach = std::abs(x_[active_[place]] / direction[place]);
      if (direction[place] * signs_[place] >= 0 || reach >= step) continue;
      step = reach;
      leaving = place;
    }
    const bool within = (residual_ - step * fit).norm() < tolerance;
    if (within) {
      const double nearest = residual_.dot(fit) / fit.squaredNorm();
      const double slack = tolerance * tolerance - (residual_ - nearest * fit).squaredNorm();
      step = nearest - std::sqrt(slack / fit.squaredNorm());
    }
    for (Eigen::Index place = 0; place < size(); ++place) x_[active_[place]] += step * direction[place];
    residual_ -= step * fit;
    level_ -= step;
    if (within || (entering < 0 && leaving < 0)) return false;
    leaving >= 0 ? leave(leaving) : enter(entering);
    return true;
  }

  Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>> a_;
  VectorXd x_;
  VectorXd residual_;
  double level_ = 0;
  std::vector<Eigen::Index> active_;
  std::vector<double> signs_;
  std::vector<bool> barred_;
  Eigen::MatrixXd q_;
  Eigen::MatrixXd r_;
};

}  // namespace

std::vector<double> minimise_l1(ConstMatrixView columns, std::span<const double> b, double tolerance) {
  const Eigen::VectorXd x = Homotopy(columns, b).follow(tolerance);
  return {x.begin(), x.end()};
}

}  // namespace kinetrace
