#include "lib/response/sample_errors.hpp"

namespace kinetrace {
namespace {

/// Row r holds the row of the observation before it in its series.
Misses rows_before(const History& history, const Misses& rows) {
  Misses before = Misses::Constant(rows.rows(), rows.cols(), no_value);
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    const History::Id previous = history.entry(id).previous;
    if (history.holds(previous)) before.row(id - history.begin()) = rows.row(previous - history.begin());
  }
  return before;
}

/// How one species strays from its curve apart from shared errors: an autoregression, read with noise.
class Straying {
 public:
  /// Errors of single samples leave the covariances between rows as they are, but must be out of `cleaned`.
  Straying(const History& history, const Eigen::ArrayXd& misses, const Eigen::ArrayXd& cleaned)
      : present_(misses.isFinite()) {
    const Eigen::ArrayXd before = rows_before(history, misses);
    const double first = mean_of_finite(misses * before);
    const double second = mean_of_finite(misses * rows_before(history, before).col(0));
    const double step = mean_of_finite((cleaned - rows_before(history, cleaned).col(0)).square()) + 1e-6;
    slow_ = std::max(first, 0.3 * mean_of_finite(cleaned.square()));
    keep_ = std::clamp(std::max(second / (first + 1e-300), 1 - 0.25 * step / (slow_ + 1e-300)), 0.5, 0.995);
    noise_ = std::max(step / 2 - slow_ * (1 - keep_), step / 4);
    for (History::Id id = history.begin(); id < history.end(); ++id) {
      const History::Id previous = history.entry(id).previous;
      before_.push_back(history.holds(previous) ? static_cast<Index>(previous - history.begin()) : no_index);
    }
  }

  /// The inverse of its covariance times `values`, by smoothing them.
  Eigen::ArrayXd weigh(const Eigen::ArrayXd& values) const {
    Eigen::ArrayXd means = Eigen::ArrayXd::Zero(values.size());
    Eigen::ArrayXd variances = Eigen::ArrayXd::Constant(values.size(), slow_);
    const auto predicted = [&](Index row) {
      return slow_ + keep_ * keep_ * (variances[row] - slow_) + 1e-300;
    };
    for (Index row = 0; row < before_.size(); ++row) {
      if (before_[row] != no_index) {
        means[row] = keep_ * means[before_[row]];
        variances[row] = predicted(before_[row]);
      }
      const double gain = present_[row] ? variances[row] / (variances[row] + noise_) : 0;
      if (present_[row]) means[row] += gain * (values[row] - means[row]);
      variances[row] *= 1 - gain;
    }
    for (auto row = static_cast<Index>(before_.size()); row-- > 0;) {
      if (const Index before = before_[row]; before != no_index)
        means[before] += keep_ * variances[before] / predicted(before) * (means[row] - keep_ * means[before]);
    }
    return present_.select(values - means, 0) / noise_;
  }

 private:
  Eigen::Array<bool, Eigen::Dynamic, 1> present_;
  std::vector<Index> before_;
  double keep_ = 0, slow_ = 0, noise_ = 0;
};

/// Moves `errors` to their posterior mean.
void solve_sample_errors(const History& history, const Misses& misses, double variance,
                         Eigen::ArrayXd& errors) {
  std::vector<Straying> species;
  Eigen::ArrayXd pull = -errors / variance;
  for (const auto& column : misses.colwise()) {
    const Eigen::ArrayXd left = column - errors;
    pull += species.emplace_back(history, column, left).weigh(left);
  }
  errors += solve_for_errors(pull, variance, [&](const Eigen::ArrayXd& trial) {
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(trial.size());
    for (const Straying& one : species) sum += one.weigh(trial);
    return sum;
  });
}

}  // namespace

// An error of one sample makes a step and then takes it back, so successive steps have minus its variance as
// their covariance.
double find_sample_errors(const Conditions& conditions, const Misses& left, std::span<double> errors) {
  const History& history = conditions.history();
  auto known = Eigen::ArrayXd::Map(errors.data(), std::ssize(errors));
  const Misses steps = left - rows_before(history, left);
  const CommonPart common(steps);
  const double unfound =
      variance_shared_by_most(-steps * rows_before(history, common.others), common.weights);
  const double variance = unfound + known.square().mean();
  if (unfound < 0.2 * mean_of_finite(common.means.square())) return known.square().mean();
  const Eigen::ArrayXd means = CommonPart(left).means;
  Eigen::ArrayXd found = known + means.isFinite().select(means, 0);
  solve_sample_errors(history, left.colwise() + known, variance, found);
  known = found;
  return variance;
}

Eigen::ArrayXd solve_for_errors(Eigen::ArrayXd pull, double variance,
                                const std::function<Eigen::ArrayXd(const Eigen::ArrayXd&)>& weigh) {
  Eigen::ArrayXd errors = Eigen::ArrayXd::Zero(pull.size());
  Eigen::ArrayXd direction = pull;
  const double enough = 1e-7 * pull.square().sum();
  for (Index turn = 0; turn < 60 && pull.square().sum() > enough; ++turn) {
    const Eigen::ArrayXd image = direction / variance + weigh(direction);
    const double before = pull.square().sum();
    const double step = before / (direction * image).sum();
    errors += step * direction;
    pull -= step * image;
    direction = pull + pull.square().sum() / before * direction;
  }
  return errors;
}

}  // namespace kinetrace
