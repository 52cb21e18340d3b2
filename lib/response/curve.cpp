#include "lib/response/curve.hpp"

#include <Eigen/Eigenvalues>
#include <set>

#include "lib/core/tuned.hpp"
#include "lib/response/matern.hpp"

namespace kinetrace {

Eigen::MatrixXd treatment_patterns(const Conditions& conditions) {
  using Pattern = std::vector<bool>;
  std::set<Pattern> patterns;
  const auto pattern_of = [&](const auto& has) {
    Pattern pattern(conditions.size());
    for (Index condition = 0; condition < conditions.size(); ++condition) pattern[condition] = has(condition);
    return pattern;
  };
  std::set<Pattern> treated;
  for (Index input = 0; input < conditions.history().input_count(); ++input) {
    std::vector<double> doses;
    doses.reserve(conditions.size());
    for (Index condition = 0; condition < conditions.size(); ++condition)
      doses.push_back(std::abs(conditions.dose(condition, input)));
    treated.insert(pattern_of([&](Index condition) { return doses[condition] > 0; }));
    for (const double least : doses)
      patterns.insert(pattern_of([&](Index condition) { return doses[condition] >= least; }));
  }
  constexpr std::size_t most_patterns = 4 * Conditions::capacity;
  for (const Pattern& one : treated) {
    for (auto other = treated.begin(); *other != one && patterns.size() < most_patterns; ++other)
      patterns.insert(pattern_of([&](Index condition) { return one[condition] && (*other)[condition]; }));
  }
  for (Index alone = 0; alone < conditions.size(); ++alone)
    patterns.insert(pattern_of([&](Index condition) { return condition == alone; }));
  patterns.emplace(conditions.size(), true);
  patterns.erase(Pattern(conditions.size()));

  Eigen::MatrixXd columns(conditions.size(), patterns.size());
  Eigen::Index column = 0;
  for (const Pattern& pattern : patterns) std::ranges::copy(pattern, columns.col(column++).begin());
  return columns;
}

TimeModes::TimeModes(const Conditions& conditions, const Eigen::VectorXd& knot_counts, double start,
                     double reach)
    : counts(knot_counts) {
  const std::span<const double> phases = conditions.phases();
  Eigen::VectorXd scale = counts.cwiseSqrt();
  scale[0] *= start;
  const Eigen::MatrixXd kernel =
      Eigen::MatrixXd::NullaryExpr(counts.size(), counts.size(), [&](Eigen::Index a, Eigen::Index b) {
        return scale[a] * scale[b] * (matern((phases[a] - phases[b]) / reach) + (a == b ? 0.002 : 0));
      });
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(kernel);
  to_modes = counts.cwiseSqrt().asDiagonal() * solver.eigenvectors();
  variances = solver.eigenvalues().cwiseMax(0);
}

// Cell (c, k) is taken to hold condition_weights[c]^2 time.counts[k] readings.
void Curve::begin(Index pattern_count, const TimeModes& time) {
  const Eigen::ArrayXXd present = (counts.array() > 0).cast<double>();
  condition_weights =
      (counts.rowwise().sum().array() / ((present.matrix() * time.counts).array() + 1e-100)).sqrt();
  const double mean = (observed.array() * present).sum() / (present.sum() + 1e-100);
  observed = (present > 0).select(observed, mean);
  const double variance = (observed.array() - mean).square().sum() / (present.sum() + 1e-100) + 1e-12;
  noise_variance = 0.1 * variance;
  pattern_variances.setConstant(pattern_count, 0.1 * variance);
}

double Curve::beyond_noise(double squares) const {
  const auto cells = static_cast<double>((counts.array() > 0).count());
  return std::max(squares - cells * noise_variance, 0.0) / (counts.sum() + 1e-100);
}

double Curve::variation() const {
  const double mean = counts.cwiseProduct(observed).sum() / (counts.sum() + 1e-100);
  return beyond_noise((counts.array() * (observed.array() - mean).square()).sum());
}

void Curve::find_modes(const Eigen::MatrixXd& patterns) {
  const Eigen::MatrixXd root =
      condition_weights.asDiagonal() * patterns * pattern_variances.cwiseSqrt().asDiagonal();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(root * root.transpose());
  to_modes = solver.eigenvectors().transpose() * condition_weights.asDiagonal();
  mode_variances = solver.eigenvalues().cwiseMax(0);
}

Eigen::ArrayXXd Curve::in_modes(const TimeModes& time) const {
  return to_modes * (observed.array() - rest).matrix() * time.to_modes;
}

Eigen::ArrayXXd Curve::flat_modes(const TimeModes& time) const {
  return to_modes.rowwise().sum() * time.to_modes.colwise().sum();
}

Eigen::ArrayXXd Curve::variances(const TimeModes& time) const {
  return (mode_variances * time.variances.transpose()).array() + noise_variance;
}

// The prior variance less what the readings explain, and the uncertainty of the rest that they leave.
ByCell Curve::fitted_variances(const Eigen::MatrixXd& patterns, const TimeModes& time) const {
  const Eigen::MatrixXd precisions = variances(time).inverse();
  const Eigen::MatrixXd weighted = patterns * pattern_variances.asDiagonal();
  const Eigen::MatrixXd by_condition = weighted * (to_modes * patterns).transpose();
  const Eigen::MatrixXd from_modes = time.counts.cwiseInverse().asDiagonal() * time.to_modes;
  const Eigen::MatrixXd by_knot = from_modes * time.variances.asDiagonal();
  const Eigen::MatrixXd flat = flat_modes(time);
  const Eigen::MatrixXd pulls = flat.cwiseProduct(precisions);
  const ByCell prior = weighted.rowwise().sum() * (from_modes.cwiseAbs2() * time.variances).transpose();
  const ByCell explained = by_condition.cwiseAbs2() * precisions * by_knot.cwiseAbs2().transpose();
  const ByCell absorbed = by_condition * pulls * by_knot.transpose();
  return (prior - explained).array().max(0) +
         (1 - absorbed.array()).square() / (pulls.cwiseProduct(flat).sum() + 1e-100);
}

// Each variance is multiplied by what the data show in its direction over what it expects there (MacKay
// 1992).
void Curve::fit(const Eigen::MatrixXd& patterns, const TimeModes& time, Index rounds) {
  if (pattern_variances.size() == 0) begin(static_cast<Index>(patterns.cols()), time);
  const double filled_in = static_cast<double>((counts.array() == 0).count());
  for (Index round = 0;; ++round) {
    find_modes(patterns);
    const Eigen::ArrayXXd precisions = variances(time).inverse();
    const Eigen::ArrayXXd flat = flat_modes(time);
    rest += (flat * precisions * in_modes(time)).sum() / ((flat.square() * precisions).sum() + 1e-100);
    const Eigen::ArrayXXd modes = in_modes(time);
    const Eigen::MatrixXd pulls = modes * precisions;
    // Each pattern's response is its variance times this.
    const Eigen::MatrixXd loadings = to_modes * patterns;
    const Eigen::MatrixXd matches = loadings.transpose() * pulls;
    fitted = (patterns * pattern_variances.asDiagonal() * matches * time.variances.asDiagonal() *
              time.to_modes.transpose() * time.counts.cwiseInverse().asDiagonal())
                 .array() +
             rest;
    observed = (counts.array() > 0).select(observed, fitted);
    log_evidence = 0.5 * (precisions.log() - modes * pulls.array()).sum();
    if (round == rounds) break;

    const Eigen::VectorXd shown = matches.cwiseAbs2() * time.variances;
    const Eigen::VectorXd expected =
        loadings.cwiseAbs2().transpose() * (precisions.matrix() * time.variances);
    pattern_variances.array() *=
        (shown.array() / (tuned::pattern_strictness * expected.array() + 1e-300)).min(30).max(1e-3);
    pattern_variances = pattern_variances.cwiseMax(1e-7 * noise_variance);
    const double freedom = noise_variance * precisions.sum() - filled_in;
    noise_variance = noise_variance * noise_variance * pulls.squaredNorm() /
                     std::max(freedom, 0.2 * (freedom + filled_in));
    noise_variance = std::max(noise_variance, 1e-5);
  }
}

}  // namespace kinetrace
