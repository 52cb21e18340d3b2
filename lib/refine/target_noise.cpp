#include "lib/refine/target_noise.hpp"

namespace kinetrace {
namespace {

/// The mean of level and force.
struct LevelState {
  double level = 0;
  double force = 0;

  void predict(const kernels::LevelStep& step, double push) {
    force *= step.force_keep;
    level = step.keep * level + step.reach * (force + push);
  }
  void correct(const kernels::LevelStep& step, double innovation) {
    level += step.level_gain * innovation;
    force += step.force_gain * innovation;
  }
};

/// The exact solution of the linear part over one interval, with the force and the push held through it.
class Discretiser {
 public:
  explicit Discretiser(const Dynamics& dynamics)
      : decay_(dynamics[Dynamics::decay]),
        force_decay_(dynamics[Dynamics::force_decay]),
        reading_(dynamics.reading_share()),
        rest_variance_(reading_ * dynamics[Dynamics::diffusion] / Decay(2 * decay_).lost),
        force_variance_(reading_ * dynamics[Dynamics::force]),
        start_variance_(dynamics[Dynamics::start]),
        rest_per_push_(1 / dynamics.over_a_step().lost) {}

  struct Interval {
    double length = -1;
    kernels::LevelStep step;
    double level_noise = 0;
    double force_noise = 0;
  };
  const Interval& over(double length) {
    if (length == last_.length) return last_;
    if (length == 0) return start_ = {0, {.reach = 1}, start_variance_, force_variance_};
    const double keep = Decay(decay_ * length).left();
    const double force_keep = Decay(force_decay_ * length).left();
    return last_ = {length,
                    {keep, force_keep, (1 - keep) * rest_per_push_},
                    rest_variance_ * (1 - keep * keep),
                    force_variance_ * (1 - force_keep * force_keep)};
  }
  double reading_variance() const { return reading_; }

 private:
  double decay_, force_decay_, reading_, rest_variance_, force_variance_, start_variance_, rest_per_push_;
  Interval last_, start_;
};

}  // namespace

inline double TargetNoise::noise_of(std::size_t row) const {
  const int replicates = readings_.replicates[row];
  return replicates <= 1 ? reading_variance_ : reading_variance_ / replicates;
}

inline TargetNoise::Covariance TargetNoise::corrected(std::size_t row) const {
  const Covariance& p = predicted_[row];
  if (used_[row] == 0) return p;
  const kernels::LevelStep& step = steps_[row];
  return {step.level_gain * noise_of(row), step.force_gain * noise_of(row),
          std::max(p.force - step.force_gain * p.both, 0.0)};
}

// Series that were read alike have the same gains, so most are copied from the series before.
void TargetNoise::find_gains(const Dynamics& dynamics) {
  Discretiser discretiser(dynamics);
  reading_variance_ = discretiser.reading_variance();
  Covariance p;
  bool follows_twin = false;
  for (Index r = 0; r < steps_.size(); ++r) {
    const Courses::Row& row = readings_.rows[r];
    const bool followed = std::exchange(follows_twin, false);
    if ((followed || row.starts()) && row.twin != no_index && used_[r] == used_[row.twin] &&
        push_variance(r) == push_variance(row.twin)) {
      steps_[r] = steps_[row.twin];
      predicted_[r] = predicted_[row.twin];
      follows_twin = true;
      continue;
    }
    if (followed) p = corrected(r - 1);

    const Discretiser::Interval& interval = discretiser.over(row.interval);
    kernels::LevelStep& step = steps_[r] = interval.step;
    const double force = step.force_keep * step.force_keep * p.force + interval.force_noise;
    const double carried = step.keep * step.force_keep * p.both;
    predicted_[r] =
        p = {step.keep * step.keep * p.level +
                 step.reach * (2 * carried + step.reach * (force + push_variance(r))) + interval.level_noise,
             carried + step.reach * force, force};
    if (used_[r] == 0) continue;
    const double precision = 1 / (p.level + noise_of(r));
    step.level_gain = p.level * precision;
    step.force_gain = p.both * precision;
    step.scale = std::sqrt(row.weight * precision);
    p = corrected(r);
  }
}

void TargetNoise::factorise(const Readings& readings, const Dynamics& dynamics) {
  readings_ = readings;
  const std::size_t count = readings.rows.size();
  steps_.resize(count);
  predicted_.resize(count);
  used_.assign(readings.replicates.begin(), readings.replicates.begin() + std::ssize(readings.rows));
  for (const Index row : readings.outliers) {
    if (row < count) used_[row] = 0;
  }
  find_gains(dynamics);

  innovations_.resize(count);
  double* innovation = innovations_.data();
  LevelState state;
  double rows = 0;
  double precision = 0;
  double log_determinant = 0;
  // Logarithms are slow, so determinants of rows with full weight are multiplied up first.
  double product = 1;
  for (Index r = 0; r < count; ++r) {
    const kernels::LevelStep& step = steps_[r];
    // This changes no value, but lets the CPU begin a series before it has finished the last.
    if (readings.rows[r].starts()) state = {};
    state.predict(step, 0);
    if (used_[r] == 0) continue;
    const double miss = readings.levels[r] - state.level;
    state.correct(step, miss);
    *innovation++ = step.scale * miss;

    const double weight = readings.rows[r].weight;
    const double variance = predicted_[r].level + noise_of(r);
    rows += weight;
    precision += step.scale * step.scale;
    if (weight == 1) {
      product *= variance;
      if (product > 1e100 || product < 1e-100) log_determinant += std::log(std::exchange(product, 1));
    } else {
      log_determinant += weight * std::log(variance);
    }
  }
  innovations_.resize(static_cast<std::size_t>(innovation - innovations_.data()));
  rows_ = rows;
  precision_ = precision;
  log_determinant_ = log_determinant + std::log(product);
}

std::vector<double> TargetNoise::add_shared_pushes(double variance, std::span<double> pushes) const {
  if (moments() == 0) return {};
  const auto innovation_sd = [&](std::size_t row) {
    return std::sqrt(predicted_[row].level + noise_of(row));
  };
  std::vector<double> sums(moments());
  std::vector<double> counts(moments());
  LevelState state;
  for (std::size_t row = 0; row < steps_.size(); ++row) {
    state.predict(steps_[row], pushes[row]);
    if (steps_[row].scale == 0) continue;
    const double innovation = readings_.levels[row] - state.level;
    state.correct(steps_[row], innovation);
    if (const Index moment = readings_.rows[row].moment; moment != no_index) {
      sums[moment] += innovation / innovation_sd(row);
      ++counts[moment];
    }
  }
  // The state now follows the shared effects alone, each pushed so as to predict its share of the innovation.
  for (std::size_t row = 0; row < steps_.size(); ++row) {
    state.predict(steps_[row], 0);
    if (const Index moment = readings_.rows[row].moment; moment != no_index) {
      const double effect = innovation_sd(row) * sums[moment] * variance / (1 + counts[moment] * variance);
      pushes[row] += (effect - state.level) / steps_[row].reach;
      state.level = effect;
    }
    state.correct(steps_[row], -state.level);
  }
  for (Index moment = 0; moment < moments(); ++moment) sums[moment] /= std::max(counts[moment], 1.0);
  return sums;
}

// Backwards, r is the slope of the log-likelihood against the predicted state, and N its curvature:
//   r = H' v / F + (I - K H)' r+,   N = H' H / F + (I - K H)' N+ (I - K H),   x = a + P r,   V = P - P N P.
void TargetNoise::smooth(std::span<const double> pushes, std::vector<Smoothed>& out) const {
  out.resize(steps_.size());
  LevelState state;
  for (std::size_t row = 0; row < steps_.size(); ++row) {
    state.predict(steps_[row], pushes[row]);
    out[row] = {.level = state.level, .force = state.force};
    if (steps_[row].scale != 0) state.correct(steps_[row], readings_.levels[row] - state.level);
  }
  LevelState r;
  Covariance n;
  for (std::size_t row = steps_.size(); row-- > 0;) {
    const kernels::LevelStep& step = steps_[row];
    const Covariance& p = predicted_[row];
    Smoothed& result = out[row];
    const double noise = noise_of(row);
    if (step.scale != 0) {
      const double precision = 1 / (p.level + noise);
      const double kz = step.level_gain;
      const double kh = step.force_gain;
      const double slope = (readings_.levels[row] - result.level) * precision - kz * r.level - kh * r.force;
      const double certainty = precision + kz * kz * n.level + 2 * kz * kh * n.both + kh * kh * n.force;
      result.miss = slope / certainty;
      result.surprise = slope / std::sqrt(certainty);
      r.level += slope;
      const double kept = noise * precision;
      n = {precision + kept * kept * n.level - 2 * kept * kh * n.both + kh * kh * n.force,
           kept * n.both - kh * n.force, n.force};
    }
    const auto explained = [&](double a, double b) {
      return a * a * n.level + 2 * a * b * n.both + b * b * n.force;
    };
    result.level += p.level * r.level + p.both * r.force;
    result.force += p.both * r.level + p.force * r.force;
    result.variance = std::max(p.level - explained(p.level, p.both), 0.0);
    result.force_variance = std::max(p.force - explained(p.both, p.force), 0.0);
    result.pull = step.reach * r.level;
    result.curvature = step.reach * step.reach * n.level;
    if (step.scale == 0) {
      result.miss = readings_.levels[row] - result.level;
      result.surprise = result.miss / std::sqrt(result.variance + noise);
    }

    // Back through the transition T = [keep, reach force_keep; 0, force_keep].
    const double cross = step.reach * step.force_keep;
    r = {step.keep * r.level, cross * r.level + step.force_keep * r.force};
    n = {step.keep * step.keep * n.level, step.keep * (cross * n.level + step.force_keep * n.both),
         explained(cross, step.force_keep)};
  }
}

}  // namespace kinetrace
