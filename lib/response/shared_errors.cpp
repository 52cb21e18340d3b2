#include "lib/response/shared_errors.hpp"

#include "lib/core/moments.hpp"
#include "lib/core/quantile.hpp"

namespace kinetrace {
namespace {

/// A row for each observation or series and a column for each species; no_value where there is none.
using Misses = Eigen::ArrayXXd;

/// Each row's mean over the species, weighted by their precision, and the same without each species in turn.
struct CommonPart {
  explicit CommonPart(const Misses& misses) : others(Misses::Zero(misses.rows(), misses.cols())) {
    const Misses present = misses.isFinite().cast<double>();
    const Misses values = (present > 0).select(misses, 0);
    const Eigen::ArrayXd counts = present.colwise().sum() + 1e-9;
    // A species' own variance is what it does not share with the others, so weights and means take turns.
    for (Index turn = 0; turn < 3; ++turn) {
      const Eigen::ArrayXd variances =
          (values * (values - others)).colwise().sum().transpose().max(0) / counts;
      weights = (values.abs().colwise().sum().transpose() > 0)
                    .select((variances + 0.1 * variances.mean() + 1e-100).inverse(), 0);
      const Misses precisions = present.rowwise() * weights.transpose();
      const Eigen::ArrayXd sums = (precisions * values).rowwise().sum();
      const Eigen::ArrayXd totals = precisions.rowwise().sum();
      means = sums / totals;
      others = ((-precisions * values).colwise() + sums) /
               ((-precisions).colwise() + totals + 1e-9 * weights.sum() + 1e-300);
    }
  }
  Eigen::ArrayXd weights, means;
  Misses others;
};

/// An error is shared only as far as nearly every species has it: a regulator moves just its own targets.
/// It must also stand out from what so many rows would show by chance.
double variance_shared_by_most(const Misses& products, const Eigen::ArrayXd& weights) {
  std::vector<double> covariances;
  Moments overall;
  for (Eigen::Index species = 0; species < products.cols(); ++species) {
    Moments moments;
    for (const double product : products.col(species)) moments.add(product, std::isfinite(product) ? 1 : 0);
    if (moments.weight() < 3 || weights[species] == 0) continue;
    covariances.push_back(moments.mean());
    overall.mix(moments.mean(), moments.variance() / moments.weight(), weights[species]);
  }
  constexpr std::size_t least_species = 4;
  if (covariances.size() < least_species) return 0;
  const double lower_quartile = select_rank(covariances, covariances.size() / 4);
  return lower_quartile > 0.25 * overall.mean()
             ? std::clamp(2 * lower_quartile, 0.0, std::max(overall.mean(), 0.0))
             : 0;
}

Misses misses_of(const ResponseFit& response, std::span<const double> errors) {
  const History& history = response.conditions().history();
  const std::vector<Index> species = response.witnesses();
  Misses misses(history.size(), species.size());
  for (std::size_t column = 0; column < species.size(); ++column) {
    for (History::Id id = history.begin(); id < history.end(); ++id) {
      const auto [miss, slope] = response.miss(id, species[column], errors[id - history.begin()]);
      // Near zero a reading says nothing of a factor.
      misses(id - history.begin(), column) = std::abs(miss) < std::abs(slope) ? miss / slope : no_value;
    }
  }
  return misses;
}

/// Row r holds the row of the observation before it in its series.
Misses rows_before(const History& history, const Misses& rows) {
  Misses before = Misses::Constant(rows.rows(), rows.cols(), no_value);
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    const History::Id previous = history.entry(id).previous;
    if (history.holds(previous)) before.row(id - history.begin()) = rows.row(previous - history.begin());
  }
  return before;
}

double mean_of_finite(const Eigen::ArrayXd& values) {
  return values.isFinite().select(values, 0).sum() / (static_cast<double>(values.isFinite().count()) + 1e-9);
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

// An error of one sample makes a step and then takes it back, so successive steps have minus its variance as
// their covariance.
double find_sample_errors(const Conditions& conditions, const Misses& left, std::span<double> errors) {
  const History& history = conditions.history();
  auto known = Eigen::ArrayXd::Map(errors.data(), std::ssize(errors));
  const Misses steps = left - rows_before(history, left);
  const CommonPart common(steps);
  const double unfound =
      variance_shared_by_most(-steps * rows_before(history, common.others), common.weights);
  // Where many replicates show less of it than their mean does, it is what the species do together.
  if (history.size() > 8 * conditions.size() * conditions.knots() && unfound < 4 * known.square().mean())
    known = 0;
  const double variance = unfound + known.square().mean();
  if (unfound < 0.2 * mean_of_finite(common.means.square())) return known.square().mean();
  const Eigen::ArrayXd means = CommonPart(left).means;
  Eigen::ArrayXd found = known + means.isFinite().select(means, 0);
  solve_sample_errors(history, left.colwise() + known, variance, found);
  known = found;
  return variance;
}

// A gain is the same early and late in a series, whereas a scattered start dies away.
void add_series_errors(const Conditions& conditions, const Misses& misses, std::span<double> errors) {
  const History& history = conditions.history();
  const auto means_between = [&](double from_phase, double to_phase) -> Misses {
    Misses sums = Misses::Zero(std::ssize(errors), misses.cols());
    Misses counts = sums;
    for (History::Id id = history.begin(); id < history.end(); ++id) {
      const double phase = conditions.phases()[conditions.knot_of(id)];
      if (phase < from_phase || phase > to_phase) continue;
      const auto row = misses.row(id - history.begin());
      sums.row(history.entry(id).series) += row.isFinite().select(row, 0);
      counts.row(history.entry(id).series) += row.isFinite().cast<double>();
    }
    return sums / counts;
  };
  const Misses early = means_between(0, 0.3);
  const CommonPart late(means_between(0.7, 1));
  const double shared = variance_shared_by_most(early * late.others, late.weights);
  const Eigen::ArrayXd means = CommonPart(means_between(0, 1)).means;
  const double reliability =
      shared /
      (std::sqrt(mean_of_finite(CommonPart(early).means.square()) * mean_of_finite(late.means.square())) +
       1e-300);
  const auto series = static_cast<double>(means.isFinite().count());
  if (!(reliability > std::max(0.7, std::tanh(3.5 / std::sqrt(std::max(series - 3, 1.0)))))) return;
  Eigen::ArrayXd::Map(errors.data(), std::ssize(errors)) +=
      std::min(reliability, 1.0) * means.isFinite().select(means, 0);
}

std::vector<double> total_errors(const History& history, const SharedErrors& errors) {
  std::vector<double> totals = errors.of_samples;
  for (History::Id id = history.begin(); id < history.end(); ++id)
    totals[id - history.begin()] += errors.of_series[history.entry(id).series];
  return totals;
}

}  // namespace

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

SharedErrors find_shared_errors(const ResponseFit& response) {
  const Conditions& conditions = response.conditions();
  const History& history = conditions.history();
  const Loading::Estimate& loading = response.loading();
  SharedErrors errors{std::vector<double>(history.size()), std::vector<double>(conditions.series())};
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    const Index series = history.entry(id).series;
    const Index condition = conditions.of_series(series);
    if (condition == no_index) continue;
    errors.of_series[series] = loading.gains[condition];
    errors.of_samples[id - history.begin()] =
        loading.error(condition, conditions.knot_of(id)) - loading.gains[condition];
  }
  const auto misses = [&] { return misses_of(response, total_errors(history, errors)); };
  errors.sample_variance = find_sample_errors(conditions, misses(), errors.of_samples);
  add_series_errors(conditions, misses(), errors.of_series);
  return errors;
}

double own_variation(const ResponseFit& response, const SharedErrors& errors, Index species) {
  const History& history = response.conditions().history();
  std::vector<double> misses = total_errors(history, errors);
  std::vector<Moments> products(response.conditions().knots());
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    double& miss = misses[id - history.begin()];
    miss = response.miss(id, species, miss).level;
    const History::Id previous = history.entry(id).previous;
    const double product = history.holds(previous) ? miss * misses[previous - history.begin()] : no_value;
    if (std::isfinite(product)) products[response.conditions().knot_of(id)].add(product);
  }
  std::ranges::sort(products, std::greater(), &Moments::mean);
  Moments liveliest;
  for (const Moments& knot : std::span(products).first((products.size() + 3) / 4)) liveliest.add(knot.mean());
  return std::max(liveliest.mean(), 0.0);
}

}  // namespace kinetrace
