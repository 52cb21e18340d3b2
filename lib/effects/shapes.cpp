#include "lib/effects/shapes.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <numeric>

#include "lib/core/random.hpp"
#include "lib/response/matern.hpp"

#include "lib/core/tuned.hpp"
#include "lib/kernels/dense.hpp"
#include "lib/kernels/rows.hpp"

namespace kinetrace {
namespace {

constexpr Index first_pulse_family = 3;
constexpr Index standing_family = 6;
constexpr Index first_process_family = 7;

/// Standard normal numbers, in columns of opposite pairs.
Eigen::MatrixXd paired_normals(Eigen::Index rows, std::uint64_t stream) {
  Random random(0, stream);
  Eigen::MatrixXd normals(rows, Shapes::most_draws);
  for (Eigen::Index draw = 0; draw < normals.cols(); draw += 2) {
    for (Eigen::Index row = 0; row < rows; ++row) normals(row, draw) = random.normal();
    normals.col(draw + 1) = -normals.col(draw);
  }
  return normals;
}

/// Eigen stores by column, and the kernels by row.
template <class Matrix>
auto transposed_view(Matrix& matrix) {
  return MatrixSpan<std::remove_pointer_t<decltype(matrix.data())>>{
      matrix.data(), static_cast<std::size_t>(matrix.cols()), static_cast<std::size_t>(matrix.rows())};
}

/// A chi-squared variable from a normal one (Wilson and Hilferty 1931).
double chi_squared_from(double normal, double freedom) {
  const double variance = 2 / (9 * freedom);
  const double root = std::max(1 - variance + normal * std::sqrt(variance), 0.1);
  return freedom * root * root * root;
}

}  // namespace

Shapes::Shapes(std::span<const double> knots, double start, bool acts_before) : times_{start}, clock_{0} {
  const double span = knots.back() - start;
  const auto later = std::ranges::upper_bound(knots, start + 1e-9 * std::abs(span));
  if (later != knots.end()) time_unit_ = std::max(*later - start, span / 200);
  steps_ = knots.end() - later > 8 ? 3 : 5;
  for (auto knot = knots.begin(); knot != knots.end(); ++knot) {
    const double from = clock_.back();
    for (Index part = 1; knot >= later && part <= steps_; ++part) {
      clock_.push_back(std::lerp(from, std::log1p((*knot - start) / time_unit_), 1.0 * part / steps_));
      times_.push_back(part == steps_ ? *knot : start + time_unit_ * std::expm1(clock_.back()));
    }
    places_.push_back(knot >= later || knot + 1 == later ? static_cast<Index>(times_.size() - 1) : no_index);
  }
  normals_ = paired_normals(std::ssize(knots) + 2, 0);
  add_fixed_curves(acts_before || later == knots.end());
  if (later != knots.end()) {
    Index family = first_process_family;
    for (const double reach : {0.2, 0.5, 1.2}) add_process(family++, reach, true);
    if (acts_before) add_process(family, 0.6, false);
  }
  share_.resize(std::ssize(family_));
  for (std::size_t shape = 0; shape < family_.size(); ++shape) {
    share_[shape] = 1.0F / static_cast<float>(std::ranges::count(family_, family_[shape]));
    even_weights_.row(family_[shape]) << 0.3F, 1, 1, 0.5F, 0.15F, 0.03F;
  }
  even_weights_ /= even_weights_.sum();
}

double Shapes::time_at(double place) const {
  place = std::clamp(place, 0.0, static_cast<double>(times_.size() - 1));
  const auto below = static_cast<std::size_t>(place);
  if (place == static_cast<double>(below)) return times_[below];
  return times_.front() + time_unit_ * std::expm1(std::lerp(clock_[below], clock_[below + 1], place - below));
}

Eigen::MatrixXd Shapes::at_knots(const Eigen::MatrixXd& curves) const {
  Eigen::MatrixXd values = Eigen::MatrixXd::Zero(std::ssize(places_), curves.cols());
  for (Eigen::Index knot = 0; knot < values.rows(); ++knot) {
    if (places_[knot] != no_index) values.row(knot) = curves.row(places_[knot]);
  }
  return values;
}

// A step is 1 - 2^-(t / half)^order, which is at once or after a delay. A pulse is a step times a fall.
void Shapes::add_fixed_curves(bool acts_before) {
  const Eigen::ArrayXd elapsed = Eigen::ArrayXd::Map(times_.data(), std::ssize(times_)) - times_.front();
  const double span = times_.back() - times_.front();
  std::vector<Eigen::ArrayXd> curves;
  const auto add = [&](Index family, const Eigen::ArrayXd& curve) {
    curves.emplace_back(curve / curve.maxCoeff());
    family_.push_back(family);
  };
  constexpr Index halves = 12;
  for (Index place = 0; span > 0 && place < halves; ++place) {
    const double half = 0.3 * time_unit_ * std::pow(span / (0.3 * time_unit_), (place + 0.5) / halves);
    for (const double order : {1.0, 2.5}) {
      const Eigen::ArrayXd step = 1 - (-std::numbers::ln2 * (elapsed / half).pow(order)).exp();
      add(3 * place / halves, step);
      for (const double fall : {2.0, 5.0, 15.0}) {
        if (fall * half > span) break;
        const auto when =
            static_cast<Index>(3 * std::log1p(std::sqrt(fall) * half / time_unit_) / clock_.back());
        add(first_pulse_family + std::min<Index>(when, 2),
            step / (1 + (elapsed / (fall * half)).pow(1.5 + order)));
      }
    }
  }
  if (acts_before) add(standing_family, Eigen::ArrayXd::Ones(elapsed.size()));

  Eigen::MatrixXd all(elapsed.size(), std::ssize(curves));
  for (Eigen::Index shape = 0; shape < all.cols(); ++shape) all.col(shape) = curves[shape];
  fixed_ = all.cast<float>();
  fixed_at_knots_ = at_knots(all).transpose();
  const Eigen::Index knots = fixed_at_knots_.cols();
  fixed_pairs_.resize(all.cols(), knots * (knots + 1) / 2);
  for (Eigen::Index a = 0, pair = 0; a < knots; ++a) {
    for (Eigen::Index b = 0; b <= a; ++b)
      fixed_pairs_.col(pair++) =
          (a == b ? 1 : 2) * fixed_at_knots_.col(a).cwiseProduct(fixed_at_knots_.col(b));
  }
}

// With the knots first, the first columns of the Cholesky factor are all that the knots depend on.
void Shapes::add_process(Index family, double reach, bool from_zero) {
  std::vector<Index> order(times_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto between = std::stable_partition(order.begin(), order.end(), [&](Index place) {
    return std::ranges::count(places_, place) > 0 && (place > 0 || !from_zero);
  });
  const Eigen::Index rank = between - order.begin();
  const auto kernel = [&](Index a, Index b) {
    return matern((clock_[a] - clock_[b]) / (reach * clock_.back()));
  };
  Eigen::MatrixXd covariance =
      Eigen::MatrixXd::NullaryExpr(order.size(), order.size(), [&](Eigen::Index row, Eigen::Index column) {
        const Index a = order[row];
        const Index b = order[column];
        return kernel(a, b) + (from_zero ? 1 - kernel(a, 0) - kernel(0, b) : 0) + (a == b ? 1e-12 : 0);
      });
  covariance /= covariance.diagonal().maxCoeff();
  const Eigen::MatrixXd factor = covariance.llt().matrixL();
  Eigen::MatrixXd root(factor.rows(), factor.cols());
  for (Eigen::Index row = 0; row < root.rows(); ++row) root.row(order[row]) = factor.row(row);
  const Eigen::MatrixXd bridges = root.rightCols(root.cols() - rank) * paired_normals(root.cols() - rank, 1);
  const Eigen::MatrixXd at_the_knots = at_knots(root.leftCols(rank));
  processes_.push_back(
      {at_the_knots, at_the_knots.transpose(), root.leftCols(rank).cast<float>(), bridges.cast<float>()});
  family_.push_back(family);
}

// For a curve F z with z ~ N(0, s2 v I), write M = F' precision F and m = F' pull. The likelihood over that
// of no response is det(I + v M)^(-1/2) (left / squares)^(-freedom / 2), with left = squares - m' (I / v +
// M)^-1 m.
Shapes::Match Shapes::match(const CurveEvidence& evidence) const {
  const Eigen::MatrixXd& precision = evidence.precision;
  const Eigen::Index fixed = fixed_.cols();
  const auto informed = static_cast<double>((precision.diagonal().array() > 1e-7).count());
  Match match{.left = Eigen::ArrayXXf(family_.size(), sizes.size()), .unit = informed / precision.trace()};
  Eigen::ArrayXXf spreads(family_.size(), sizes.size());

  Eigen::VectorXd pairs(fixed_pairs_.cols());
  for (Eigen::Index a = 0; a < precision.cols(); ++a)
    pairs.segment(a * (a + 1) / 2, a + 1) = precision.col(a).head(a + 1);
  Eigen::ArrayXd curvatures = Eigen::ArrayXd::Zero(fixed);
  kernels::add_rows(transposed_view(fixed_pairs_), pairs.data(), 1, curvatures.data());
  curvatures = curvatures.max(0);
  const Eigen::ArrayXd explained = (fixed_at_knots_ * evidence.pull).array().square() / evidence.squares;
  for (std::size_t size = 0; size < sizes.size(); ++size) {
    const double variance = match.unit * sizes[size] * sizes[size];
    spreads.col(size).head(fixed) = (1 + variance * curvatures).cast<float>();
    match.left.col(size).head(fixed) = (1 - variance * explained / (1 + variance * curvatures)).cast<float>();
  }
  spreads.bottomRows(std::ssize(processes_)) = 1;
  spreads = spreads.log();

  // Once M is tridiagonal, each size takes one pass down its diagonal.
  Eigen::Tridiagonalization<Eigen::MatrixXd> reduced;
  Eigen::MatrixXd image;
  Eigen::MatrixXd bordered;
  for (std::size_t process = 0; process < processes_.size(); ++process) {
    const Eigen::MatrixXd& root = processes_[process].root_at_knots;
    const Eigen::Index rank = root.cols();
    // With m as the first column, the reduction turns it into a multiple of the first unit vector.
    bordered.setZero(rank + 1, rank + 1);
    image.setZero(root.rows(), rank);
    kernels::add_product(transposed_view(image), transposed_view(root), transposed_view(precision));
    kernels::add_product(transposed_view(bordered).block(1, 1, rank, rank), transposed_view(image),
                         transposed_view(processes_[process].transposed_root));
    bordered.col(0).tail(rank) = root.transpose().lazyProduct(evidence.pull);
    const Eigen::MatrixXd& packed = reduced.compute(bordered).packedMatrix();
    for (std::size_t size = 0; size < sizes.size(); ++size) {
      const double variance = match.unit * sizes[size] * sizes[size];
      double pivot = 1 + variance * packed(rank, rank);
      double root_determinant = 1;
      for (Eigen::Index row = rank - 1; row > 0; --row) {
        const double link = variance * packed(row + 1, row);
        root_determinant *= std::sqrt(pivot = std::max(pivot, 1.0));
        pivot = 1 + variance * packed(row, row) - link * link / pivot;
      }
      pivot = std::max(pivot, 1.0);
      spreads(fixed + process, size) = static_cast<float>(2 * std::log(root_determinant * std::sqrt(pivot)));
      match.left(fixed + process, size) =
          static_cast<float>(1 - variance * packed(1, 0) * packed(1, 0) / pivot / evidence.squares);
    }
  }
  match.left = match.left.max(1e-12F);
  match.likelihoods = -0.5F * (spreads + static_cast<float>(evidence.freedom) * match.left.log());
  match.log_scale = match.likelihoods.maxCoeff();
  match.likelihoods = (match.likelihoods - static_cast<float>(match.log_scale)).max(-50.0F).exp();
  return match;
}

Shapes::ByKind Shapes::by_kind(const Match& match) const {
  ByKind sums = ByKind::Zero();
  for (Eigen::Index shape = 0; shape < share_.size(); ++shape)
    sums.row(family_[shape]) += share_[shape] * match.likelihoods.row(shape);
  return sums;
}

Eigen::ArrayXXf Shapes::posterior(const Match& match, const ByKind& weights) const {
  Eigen::ArrayXXf chances = match.likelihoods;
  for (Eigen::Index shape = 0; shape < share_.size(); ++shape)
    chances.row(shape) *= share_[shape] * weights.row(family_[shape]);
  return chances;
}

// It is their logarithm that is averaged, so that no unlikely account decides it, whether it leaves much or
// next to nothing.
double Shapes::expected_left(const CurveEvidence& evidence, const Match& match) const {
  const Eigen::ArrayXXf chances = posterior(match, even_weights_);
  const double none = std::exp(std::min(-match.log_scale, 300.0));
  return evidence.squares * std::exp((chances * match.left.log()).sum() / (none + chances.sum()));
}

Shapes::Draws Shapes::draw(const CurveEvidence& evidence, const Match& match, const ByKind& weights,
                           Index count) const {
  const Eigen::ArrayXXf chances = posterior(match, weights);
  const double total = chances.sum();
  Draws draws{Eigen::MatrixXf(times_.size(), count),
              evidence.squares * (chances * match.left).sum() / total / evidence.freedom};
  double passed = 0;
  Eigen::Index next = 0;
  for (Eigen::Index component = 0; next < count; ++component) {
    passed += chances(component);
    const Eigen::Index first = next;
    next = component + 1 == chances.size()
               ? count
               : std::min<Eigen::Index>(std::lround(count * passed / total), count);
    if (next == first) continue;
    const Eigen::Index shape = component % chances.rows();
    const double variance = match.unit * std::pow(sizes[component / chances.rows()], 2);
    const auto noise_of = [&](Eigen::Index draw) {
      // Opposite draws share their noise.
      const double normal = normals_(0, draw / 2);
      return std::sqrt(evidence.squares * match.left(component) / chi_squared_from(normal, evidence.freedom));
    };
    if (shape < fixed_.cols()) {
      const auto curve = fixed_at_knots_.row(shape).transpose();
      const double curvature = 1 / variance + std::max(curve.dot(evidence.precision.lazyProduct(curve)), 0.0);
      const double mean = curve.dot(evidence.pull) / curvature;
      // No real response has just this shape, so its height is never known exactly.
      for (Eigen::Index draw = first; draw < next; ++draw) {
        draws.curves.col(draw) =
            fixed_.col(shape) *
            static_cast<float>(mean + normals_(1, draw) * std::hypot(noise_of(draw) / std::sqrt(curvature),
                                                                     tuned::fixed_curve_error * mean));
      }
      continue;
    }
    const Process& process = processes_[shape - fixed_.cols()];
    const Eigen::MatrixXd& root = process.root_at_knots;
    Eigen::MatrixXd curvature = root.transpose().lazyProduct(evidence.precision.lazyProduct(root).eval());
    curvature.diagonal().array() += 1 / variance;
    const Eigen::LLT<Eigen::MatrixXd> factor(curvature);
    const Eigen::VectorXd whitened =
        factor.matrixL().solve(root.transpose().lazyProduct(evidence.pull).eval());
    Eigen::MatrixXd amounts(root.cols(), next - first);
    for (Eigen::Index draw = first; draw < next; ++draw) {
      const double noise = noise_of(draw);
      amounts.col(draw - first) = whitened + noise * normals_.col(draw).segment(1, root.cols());
      draws.curves.col(draw) =
          static_cast<float>(noise * std::sqrt(variance)) * process.bridge_draws.col(draw);
    }
    factor.matrixU().solveInPlace(amounts);
    const Eigen::MatrixXf single = amounts.cast<float>();
    draws.curves.middleCols(first, next - first) += process.root.lazyProduct(single);
  }
  return draws;
}

}  // namespace kinetrace
