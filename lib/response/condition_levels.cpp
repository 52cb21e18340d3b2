#include "lib/response/condition_levels.hpp"

#include "lib/core/moments.hpp"

namespace kinetrace {
namespace {

/// Logarithms of variances, of signal and of noise. Levels have a variance of 1.
Eigen::ArrayXd size_grid(std::size_t part) {
  return part == 0 ? Eigen::ArrayXd::LinSpaced(12, -8, 5) : Eigen::ArrayXd::LinSpaced(24, -11, 1.5);
}

/// Blots, arrays and mass spectrometers err by a share of the amount, though a few times seldom prove it.
Scale scale_for_few_times(const ResponseFit& response, Index species) {
  Scale scale = response.scale(species);
  if (response.adds_errors() || scale.origin != 0) return scale;
  const double typical = scale.amount(0);
  scale.transform = Transform::logarithm;
  scale.centre = scale.transformed(typical);
  scale.spread *= scale.typical_unit / scale.amount_per_level(typical);
  return scale;
}

}  // namespace

ConditionLevels::Sizes::Sizes(const ResponseFit& response, Index species)
    : scale(scale_for_few_times(response, species)), curve(response.curve_in(scale, species)) {
  const double slope = std::abs(response.error_slope(scale, scale.amount(0)));
  to_relative = -2 * std::log(std::clamp(slope, 1e-30, 1e30));
  curve.pattern_variances /= curve.pattern_variances.sum();
}

// The resting level is integrated out under a flat prior.
void ConditionLevels::Sizes::judge(const ResponseFit& response, const TimeModes& time) {
  curve.fit(response.patterns(), time, 0);
  const Eigen::ArrayXXd shape = curve.mode_variances * time.variances.transpose();
  const Eigen::ArrayXXd modes = curve.in_modes(time);
  const Eigen::ArrayXXd flat = curve.flat_modes(time);
  const auto filled_in = static_cast<double>((curve.counts.array() == 0).count());
  const Eigen::ArrayXd signals = size_grid(0);
  const Eigen::ArrayXd noises = size_grid(1);
  Eigen::ArrayXXd precisions;
  log_likelihood = Eigen::ArrayXXd::NullaryExpr(
      signals.size(), noises.size(), [&](Eigen::Index signal, Eigen::Index noise) {
        precisions = (std::exp(signals[signal]) * shape + std::exp(noises[noise])).inverse();
        const double certainty = (flat.square() * precisions).sum() + 1e-100;
        const double pull = (flat * modes * precisions).sum();
        return 0.5 * (precisions.cast<float>().log().sum() - (modes.square() * precisions).sum() +
                      pull * pull / certainty - std::log(certainty) + filled_in * noises[noise]);
      });
}

double ConditionLevels::Sizes::log_evidence() const {
  const double most = log_likelihood.maxCoeff();
  return most + std::log((log_likelihood - most).exp().sum());
}

void ConditionLevels::choose_time_modes(std::span<Sizes> sample) {
  double best = -HUGE_VAL;
  for (const double start : {0.03, 1.0}) {
    for (const double reach : {0.2, 0.5, 1.2, 3.0}) {
      const TimeModes time(response_.conditions(), time_.counts, start, reach);
      double evidence = 0;
      for (std::size_t place = 0; place < sample.size(); place += (sample.size() + 15) / 16) {
        sample[place].judge(response_, time);
        evidence += sample[place].log_evidence();
      }
      if (evidence > best) time_ = time;
      best = std::max(best, evidence);
    }
  }
}

ConditionLevels::ConditionLevels(const ResponseFit& response)
    : response_(response), time_(response.time_modes()) {
  std::vector<Sizes> sample;
  for (const Index species : response.witnesses()) {
    if ((response.curve(species).counts.array() > 0).count() > 2 &&
        response.curve(species).observed.norm() > 0)
      sample.emplace_back(response, species);
  }
  choose_time_modes(sample);
  for (Sizes& sizes : sample) sizes.judge(response, time_);
  for (Index turn = 0; turn < 12 && !sample.empty(); ++turn) {
    std::array<Moments, 2> all;
    for (const Sizes& sizes : sample) {
      const std::array<Spread, 2> found = posterior_of(sizes);
      for (std::size_t part = 0; part < all.size(); ++part)
        all[part].mix(found[part].mean, found[part].variance);
    }
    // A few species do not show how much species differ.
    for (std::size_t part = 0; part < all.size(); ++part) {
      all[part].mix(all[part].mean(), 4, 2);
      priors_[part] = {all[part].mean(), all[part].variance()};
    }
  }
}

std::array<ConditionLevels::Spread, 2> ConditionLevels::posterior_of(const Sizes& sizes) const {
  const auto log_prior = [&](std::size_t part) -> Eigen::ArrayXd {
    return -0.5 * (size_grid(part) + sizes.to_relative - priors_[part].mean).square() /
           priors_[part].variance;
  };
  Eigen::ArrayXXd weights =
      (sizes.log_likelihood.colwise() + log_prior(0)).rowwise() + log_prior(1).transpose();
  weights = (weights - weights.maxCoeff()).exp();
  weights /= weights.sum();
  const auto spread = [&](const Eigen::ArrayXd& chances, std::size_t part) {
    const double mean = (chances * size_grid(part)).sum();
    return Spread{mean + sizes.to_relative, (chances * (size_grid(part) - mean).square()).sum()};
  };
  return {spread(weights.rowwise().sum(), 0), spread(weights.colwise().sum(), 1)};
}

ConditionLevels::Posterior ConditionLevels::of(Index species) const {
  Sizes sizes(response_, species);
  sizes.judge(response_, time_);
  const auto [signal, noise] = posterior_of(sizes);
  Curve& curve = sizes.curve;
  curve.pattern_variances *= std::exp(signal.mean - sizes.to_relative);
  curve.noise_variance = std::exp(noise.mean - sizes.to_relative);
  // Cells without a reading are filled in by turns.
  for (Index turn = (curve.counts.array() == 0).any() ? 6 : 1; turn > 0; --turn)
    curve.fit(response_.patterns(), time_, 0);
  return {sizes.scale, curve.fitted, curve.fitted_variances(response_.patterns(), time_)};
}

}  // namespace kinetrace
