#include "lib/design/decoding.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "lib/core/quantile.hpp"
#include "lib/core/random.hpp"
#include "lib/design/coherence.hpp"
#include "lib/design/homotopy.hpp"

namespace kinetrace {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Places = std::vector<Eigen::Index>;

/// Below this share of the largest, a pivot, residual or coefficient is rounding.
constexpr double rounding_share = 1e-9;
constexpr double corruption_in_sd = 4;
constexpr int random_transformations = 100;
constexpr int further_transformations = 20;

MatrixXd to_eigen(ConstMatrixView view) {
  const Eigen::OuterStride<> stride(view.stride);
  return Eigen::Map<const MatrixXd, 0, Eigen::OuterStride<>>(view.data, view.columns, view.rows, stride)
      .transpose();
}

/// The transpose, in the same memory.
ConstMatrixView columns_of(const MatrixXd& a) {
  return {a.data(), static_cast<std::size_t>(a.cols()), static_cast<std::size_t>(a.rows())};
}

Eigen::ColPivHouseholderQR<MatrixXd> pivoted_qr(const MatrixXd& a) {
  Eigen::ColPivHouseholderQR<MatrixXd> qr(a);
  qr.setThreshold(rounding_share);
  return qr;
}

MatrixXd orthonormal_range(const MatrixXd& a) {
  const auto qr = pivoted_qr(a);
  return qr.householderQ() * MatrixXd::Identity(a.rows(), qr.rank());
}

VectorXd column_lengths(const MatrixXd& a) {
  const VectorXd lengths = a.colwise().norm();
  return (lengths.array() > 0).select(lengths, 1);
}

MatrixXd unit_columns(const MatrixXd& a) { return a * column_lengths(a).cwiseInverse().asDiagonal(); }

Places nonzero_places(const VectorXd& x, double least) {
  Places places;
  for (Eigen::Index index = 0; index < x.size(); ++index)
    if (std::abs(x[index]) > least) places.push_back(index);
  return places;
}

double largest_coherence(const MatrixXd& a) {
  return summarise_coherence(columns_of(a.transpose()), {.centre = false, .most_pairs = 0}).largest;
}

/// The x with the least sum of weight |x|.
VectorXd weighted_l1(const MatrixXd& a, const VectorXd& b, const VectorXd& weights, double tolerance) {
  const MatrixXd scaled = a * weights.cwiseInverse().asDiagonal();
  const std::vector<double> x = minimise_l1(columns_of(scaled), std::span(b.data(), b.size()), tolerance);
  return VectorXd::Map(x.data(), weights.size()).cwiseQuotient(weights);
}

// Mixing the rows leaves the solutions of a x = b as they are. It acts on the L1 problem through the lengths
// of the mixed columns, which are its weights once the columns are normalised.
MatrixXd mix_at_random(const MatrixXd& a, Random& random) {
  return MatrixXd(MatrixXd::NullaryExpr(a.rows(), a.rows(), [&] { return random.normal(); })) * a;
}

MatrixXd least_coherent_random_mix(const MatrixXd& a, Random& random) {
  MatrixXd best = a;
  double least = largest_coherence(a);
  for (int trial = 0; trial < random_transformations; ++trial) {
    MatrixXd mixed = mix_at_random(best, random);
    const double coherence = largest_coherence(mixed);
    if (coherence >= least) continue;
    least = coherence;
    best = mixed / mixed.norm();
  }
  return best;
}

// Making the rows orthonormal and the columns unit, in turn, approaches a tight frame, which has the least
// sum of squared coherences. Descent on the sum of their 16th powers then lowers the largest.
MatrixXd optimised_mix(MatrixXd a) {
  for (int round = 0; round < 10; ++round)
    a = orthonormal_range(unit_columns(a).transpose()).transpose() * column_lengths(a).asDiagonal();
  const auto cosines = [](const MatrixXd& unit) -> Eigen::ArrayXXd {
    return unit.transpose() * unit - MatrixXd::Identity(unit.cols(), unit.cols());
  };
  double step = 0.3;
  for (int round = 0; round < 40; ++round) {
    const MatrixXd unit = unit_columns(a);
    const Eigen::ArrayXXd now = cosines(unit);
    const Eigen::ArrayXXd powers = now.square().square().square().square();
    MatrixXd pull = (now != 0).select(powers / now, 0);
    pull.diagonal() = -powers.colwise().sum();
    const MatrixXd gradient = unit * MatrixXd(pull * unit.transpose());
    if (gradient.norm() < rounding_share) break;
    const MatrixXd next = a - step / gradient.norm() * gradient * a;
    if (cosines(unit_columns(next)).square().square().square().square().sum() < powers.sum())
      a = next;
    else
      step /= 2;
  }
  return a;
}

/// Large errors are those that the dictionary cannot express: with p the projection off its range,
/// p rates = p errors + noise. Returns the rows without one, and estimates the noise if need be.
Places uncorrupted_rows(const MatrixXd& dictionary, const VectorXd& rates, std::optional<double>& noise) {
  const MatrixXd range = orthonormal_range(dictionary);
  const Eigen::Index spare = rates.size() - range.cols();
  const double rounding = rounding_share * rates.norm();
  VectorXd errors = VectorXd::Zero(rates.size());
  if (spare > 1) {
    const MatrixXd off_range = MatrixXd::Identity(rates.size(), rates.size()) - range * range.transpose();
    // Reweighting (Candes, Wakin and Boyd 2008) makes errors that have been found cheaper, which finds more.
    VectorXd weights = column_lengths(off_range);
    for (int round = 0; round < 3; ++round) {
      errors = weighted_l1(off_range, off_range * rates, weights, noise.value_or(0) * std::sqrt(spare));
      weights = (errors.array().abs() + errors.lpNorm<1>() / errors.size() + 1e-150).inverse();
    }
    if (!noise) {
      VectorXd sizes = errors.cwiseAbs();
      noise = select_rank(sizes, range.cols() + (spare - 1) / 2) / 0.6745;
    }
  }
  const double limit = corruption_in_sd * noise.value_or(0) + rounding;
  return nonzero_places((errors.array().abs() <= limit).cast<double>(), 0);
}

/// Least squares on the terms that `sparse` uses, which takes off the L1 norm's shrinkage.
VectorXd refit(const MatrixXd& dictionary, const VectorXd& rates, const VectorXd& sparse) {
  const Places used = nonzero_places(sparse.cwiseProduct(column_lengths(dictionary)), 1e-7 * rates.norm());
  VectorXd result = VectorXd::Zero(sparse.size());
  if (!used.empty()) result(used) = VectorXd(pivoted_qr(dictionary(Eigen::all, used)).solve(rates));
  return result;
}

/// `weightings` are the column lengths under each transformation; without any, it solves by least norm.
VectorXd solve_terms(const MatrixXd& dictionary, const VectorXd& rates,
                     const std::vector<VectorXd>& weightings, double noise) {
  if (weightings.empty()) {
    const MatrixXd basis = orthonormal_range(dictionary.transpose());
    return basis * VectorXd(pivoted_qr(dictionary * basis).solve(rates));
  }
  // What lies off the range is the same for every solution. Noise adds a chi-square's worth to the rest.
  const MatrixXd range = orthonormal_range(dictionary);
  const MatrixXd a = range.transpose() * dictionary;
  const VectorXd b = range.transpose() * rates;
  const double tolerance = noise * std::sqrt(b.size() + 2 * std::sqrt(2.0 * b.size()));
  VectorXd best;
  for (const VectorXd& weights : weightings) {
    const VectorXd found = refit(a, b, weighted_l1(a, b, weights, tolerance));
    if (best.size() == 0 || nonzero_places(found, 0).size() < nonzero_places(best, 0).size()) best = found;
  }
  return best;
}

DecodedTarget decode_target(const MatrixXd& dictionary, const VectorXd& rates,
                            const std::vector<VectorXd>& weightings, std::optional<double> noise) {
  DecodedTarget target{std::vector<double>(dictionary.cols()), std::vector<double>(rates.size())};
  const Places read = nonzero_places(rates.array().isFinite().cast<double>(), 0);
  if (read.empty() || MatrixXd(dictionary(read, Eigen::all)).isZero(0)) return target;
  Places clean = uncorrupted_rows(dictionary(read, Eigen::all), rates(read), noise);
  for (Eigen::Index& row : clean) row = read[row];
  const MatrixXd rows = dictionary(clean, Eigen::all);
  target.noise = noise.value_or(0);
  if (clean.empty() || rows.isZero(0)) return target;

  const VectorXd coefficients = solve_terms(rows, rates(clean), weightings, target.noise);
  target.coefficients.assign(coefficients.begin(), coefficients.end());
  const Eigen::Index rank = pivoted_qr(rows).rank();
  target.determined = std::ssize(nonzero_places(coefficients, 0)) < rank || rank == rows.cols();
  for (const Eigen::Index row : read) {
    const double error = rates[row] - dictionary.row(row).dot(coefficients);
    if (!std::ranges::binary_search(clean, row) && std::abs(error) > corruption_in_sd * target.noise)
      target.corruptions[row] = error;
  }
  return target;
}

}  // namespace

Decoding decode(ConstMatrixView dictionary, ConstMatrixView rates, const DecodingOptions& options) {
  const MatrixXd terms = to_eigen(dictionary);
  const MatrixXd targets = to_eigen(rates);
  Decoding result{.coherence = largest_coherence(terms)};
  result.transformed_coherence = result.coherence;
  std::vector<VectorXd> weightings;
  if (options.method == DecodingMethod::l1) weightings.emplace_back(VectorXd::Ones(terms.cols()));
  if (options.method != DecodingMethod::l1 && options.method != DecodingMethod::l2 && !terms.isZero(0)) {
    Random random(options.seed);
    const MatrixXd independent = orthonormal_range(terms).transpose() * terms;
    const MatrixXd mixed = options.method == DecodingMethod::random
                               ? least_coherent_random_mix(independent, random)
                               : optimised_mix(independent);
    result.transformed_coherence = largest_coherence(mixed);
    weightings.push_back(column_lengths(mixed));
    if (options.method == DecodingMethod::sparsest) {
      weightings.push_back(column_lengths(terms));
      for (int trial = 0; trial < further_transformations; ++trial)
        weightings.push_back(column_lengths(mix_at_random(mix_at_random(mixed, random), random)));
    }
  }
  for (Eigen::Index target = 0; target < targets.cols(); ++target)
    result.targets.push_back(decode_target(terms, targets.col(target), weightings, options.noise));
  return result;
}

}  // namespace kinetrace
