#include "lib/effects/evidence.hpp"

#include <Eigen/Cholesky>
#include <array>

#include "lib/core/moments.hpp"

namespace kinetrace {
namespace {

constexpr std::array<double, SeriesNoise::offset_steps> offset_variances{0, 0.25, 1, 4, 20, 200};
constexpr std::array<double, SeriesNoise::straying_steps> straying_variances{0, 0.15, 0.8, 5, 40};

/// Integrates the last `count` unknowns, under a flat prior, out of a Gaussian likelihood. The first row and
/// column of the symmetric `terms` hold its squares and pulls. Only the upper triangle is used.
void integrate_out(Eigen::MatrixXd& terms, Eigen::Index count, CurveEvidence& evidence) {
  const double negligible = 1e-9 * (count > 0 ? terms.diagonal().tail(count).maxCoeff() : 0);
  for (Eigen::Index last = terms.cols() - 1; count > 0; --last, --count) {
    const double pivot = terms(last, last);
    if (!(pivot > negligible)) continue;
    const double* removed = &terms(0, last);
    for (Eigen::Index column = 0; column < last; ++column) {
      const double share = removed[column] / pivot;
      double* kept = &terms(0, column);
      for (Eigen::Index row = 0; share != 0 && row <= column; ++row) kept[row] -= share * removed[row];
    }
    evidence.freedom -= 1;
    evidence.log_spread += std::log(pivot);
  }
  evidence.squares = std::max(terms(0, 0), 0.0);
}

/// Adds an error of this variance that lies along `direction`, by the Sherman-Morrison formula.
template <class Direction>
double add_error(Eigen::MatrixXd& precision, const Direction& direction, double variance) {
  const Eigen::VectorXd image = precision.lazyProduct(direction);
  const double growth = 1 + variance * image.dot(direction);
  precision.noalias() -= (variance / growth * image).lazyProduct(image.transpose());
  return growth;
}

/// Of a series with so many readings at each knot. Returns the log determinant of its covariance.
double series_precision(const Eigen::ArrayXd& counts, SeriesNoise noise, const Eigen::MatrixXd& straying,
                        Eigen::MatrixXd& precision) {
  precision = counts.matrix().asDiagonal();
  double spread = 1 / counts.max(1).prod();
  for (Eigen::Index part = 0; noise.straying > 0 && part < straying.cols(); ++part)
    spread *= add_error(precision, straying.col(part), straying_variances[noise.straying]);
  if (noise.offset > 0)
    spread *= add_error(precision, Eigen::VectorXd::Ones(counts.size()), offset_variances[noise.offset]);
  return std::log(spread);
}

}  // namespace

// One part forgets over a quarter of the run, and one is a random walk. The third walks on the logarithmic
// clock, and so also stands for series that respond more or less strongly.
Eigen::MatrixXd straying_root(const Conditions& conditions) {
  const std::span<const double> times = conditions.times();
  const double memory = (times.back() - times.front()) / 4 + 1e-300;
  const Eigen::MatrixXd covariance =
      Eigen::MatrixXd::NullaryExpr(times.size(), times.size(), [&](Eigen::Index a, Eigen::Index b) {
        return 0.5 * std::exp(-std::abs(times[a] - times[b]) / memory) +
               0.5 * conditions.phases()[std::min(a, b)] +
               (times[std::min(a, b)] - times.front()) / (4 * memory) + (a == b ? 1e-6 : 0);
      });
  return covariance.llt().matrixL();
}

std::vector<CurveEvidence> arm_evidence(const LogReadings& readings, std::span<const Arm> arms,
                                        SeriesNoise noise, const Eigen::MatrixXd& straying) {
  const Eigen::Index knots = readings.means.rows();
  std::vector<CurveEvidence> all(arms.size(),
                                 {Eigen::MatrixXd::Zero(knots, knots), Eigen::VectorXd::Zero(knots)});
  Eigen::MatrixXd precision(knots, knots);
  Eigen::VectorXd means(knots);
  Eigen::VectorXd pull(knots);
  double log_spread = 0;
  Index last = no_index;
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    CurveEvidence& evidence = all[arm];
    for (const Index series : arms[arm].series) {
      const auto counts = readings.counts.col(series);
      // Most series were read at the same times as the one before.
      if (last == no_index || (counts != readings.counts.col(last)).any()) {
        log_spread = series_precision(counts.cast<double>(), noise, straying, precision);
        last = series;
      }
      means = readings.means.col(series).cast<double>();
      pull.noalias() = precision.lazyProduct(means);
      evidence.precision += precision;
      evidence.pull += pull;
      evidence.squares += pull.dot(means);
      evidence.freedom += static_cast<double>((counts > 0).count());
      evidence.log_spread += log_spread;
    }
  }
  return all;
}

CurveEvidence difference_evidence(const CurveEvidence& treated, const CurveEvidence& control,
                                  const Eigen::MatrixXd& baselines) {
  const Eigen::Index knots = baselines.rows();
  const Eigen::Index free = baselines.cols();
  Eigen::MatrixXd terms(1 + knots + free, 1 + knots + free);
  terms(0, 0) = treated.squares + control.squares;
  terms.row(0).segment(1, knots) = treated.pull;
  terms.block(1, 1, knots, knots) = treated.precision;
  const Eigen::MatrixXd both = treated.precision.lazyProduct(baselines);
  terms.block(1, 1 + knots, knots, free) = both;
  terms.row(0).tail(free) = treated.pull.transpose().lazyProduct(baselines);
  terms.bottomRightCorner(free, free) = baselines.transpose().lazyProduct(both);
  if (control.pull.size() > 0) {
    terms.row(0).tail(free) += control.pull;
    terms.bottomRightCorner(free, free) += control.precision;
  }
  CurveEvidence evidence{.freedom = treated.freedom + control.freedom,
                         .log_spread = treated.log_spread + control.log_spread};
  integrate_out(terms, free, evidence);
  evidence.pull = terms.row(0).segment(1, knots);
  evidence.precision = terms.block(1, 1, knots, knots).selfadjointView<Eigen::Upper>();
  return evidence;
}

CurveEvidence at_read_knots(CurveEvidence evidence, const Arm& arm) {
  std::vector<Index> read;
  for (Index knot = 0; knot < arm.read.size(); ++knot) {
    if (arm.read[knot]) read.push_back(knot);
  }
  if (read.size() == arm.read.size()) return evidence;
  evidence.precision = evidence.precision(read, read).eval();
  evidence.pull = evidence.pull(read).eval();
  return evidence;
}

CurveEvidence replicate_evidence(const CurveEvidence& arm) {
  const Eigen::Index knots = arm.pull.size();
  Eigen::MatrixXd terms(1 + knots, 1 + knots);
  terms(0, 0) = arm.squares;
  terms.row(0).tail(knots) = arm.pull;
  terms.bottomRightCorner(knots, knots) = arm.precision;
  CurveEvidence evidence{.freedom = arm.freedom, .log_spread = arm.log_spread};
  integrate_out(terms, knots, evidence);
  return evidence;
}

Eigen::MatrixXd interpolation(std::span<const double> from, std::span<const double> to) {
  Eigen::MatrixXd weights = Eigen::MatrixXd::Zero(std::ssize(to), std::ssize(from));
  for (Eigen::Index row = 0; row < weights.rows(); ++row) {
    const double time = std::clamp(to[row], from.front(), from.back());
    const Eigen::Index next = std::ranges::lower_bound(from, time) - from.begin();
    weights(row, next) = next == 0 ? 1 : (time - from[next - 1]) / (from[next] - from[next - 1]);
    if (next > 0) weights(row, next - 1) = 1 - weights(row, next);
  }
  return weights;
}

// A control may do anything at the times when it was read. Without one the baseline is flat.
Eigen::MatrixXd baselines_of(const Comparisons& plan, const ArmComparison& comparison) {
  const std::vector<double>& times = plan.times;
  std::vector<double> read;
  for (std::size_t knot = 0; comparison.control != no_index && knot < times.size(); ++knot) {
    if (plan.arms[comparison.control].read[knot]) read.push_back(times[knot]);
  }
  if (!read.empty()) return interpolation(read, times);
  const bool is_known = plan.treatments[comparison.treatment].control == Control::ratio;
  Eigen::MatrixXd baselines = Eigen::MatrixXd::Ones(std::ssize(times), is_known ? 0 : 1);
  const double slack = 1e-9 * (times.back() - times.front());
  for (Eigen::Index knot = 0; knot < baselines.rows(); ++knot) {
    if (times[knot] >= comparison.from && times[knot] <= comparison.until + slack) continue;
    baselines.conservativeResize(Eigen::NoChange, baselines.cols() + 1);
    baselines.rightCols<1>() = Eigen::VectorXd::Unit(baselines.rows(), knot);
  }
  return baselines;
}

// A species' squares / freedom is the prior's variance times an F variable. Both parameters are found by
// maximum likelihood, the variance by expectation-maximisation for each freedom on a grid.
Scatter noise_prior(std::span<const Scatter> species, double most_freedom) {
  std::vector<Scatter> known;
  std::ranges::copy_if(species, std::back_inserter(known),
                       [](const Scatter& one) { return one.freedom > 0.5 && one.squares > 0; });
  if (known.size() < 2) return {};
  Moments logarithms;
  for (const Scatter& one : known) logarithms.add(std::log(one.squares / one.freedom));
  const auto count = static_cast<double>(known.size());
  Scatter best;
  double best_likelihood = -HUGE_VAL;
  double variance = std::exp(logarithms.mean());
  for (const double freedom : {0.5, 1.0, 2.0, 3.0, 4.5, 7.0, 10.0, 15.0, 25.0, 50.0}) {
    // A few species cannot show that all are alike.
    if (freedom > std::min(count / 2, most_freedom)) break;
    for (Index turn = 0; turn < 30; ++turn) {
      double precisions = 0;
      for (const Scatter& one : known)
        precisions += (one.freedom + freedom) / (one.squares + freedom * variance);
      variance = count / precisions;
    }
    double likelihood = 0;
    for (const Scatter& one : known) {
      const double both = (one.freedom + freedom) / 2;
      likelihood += std::lgamma(both) - std::lgamma(freedom / 2) +
                    freedom / 2 * std::log(freedom * variance) -
                    both * std::log(one.squares + freedom * variance);
    }
    if (likelihood < best_likelihood) continue;
    best_likelihood = likelihood;
    best = {freedom * variance, freedom};
  }
  return best;
}

}  // namespace kinetrace
