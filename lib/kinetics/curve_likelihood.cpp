#include "lib/kinetics/curve_likelihood.hpp"

#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

constexpr Index share_count = 16;

/// A cell without readings repeats the residual of the nearest one that has some.
Index nearest_read_knot(const Curve& curve, Index condition, Index knot) {
  const auto knots = static_cast<Index>(curve.counts.cols());
  for (Index away = 0; away < knots; ++away) {
    for (const Index other : {knot - away, knot + away}) {
      if (other < knots && curve.counts(condition, other) > 0) return other;
    }
  }
  return knot;
}

}  // namespace

CurveLikelihood::CurveLikelihood(const ResponseFit& response, const MeasuredSignals& signals, Index species)
    : signals_(signals),
      knots_(response.conditions().knots()),
      conditions_(response.conditions().size()),
      places_(knots_ * signals.width),
      slopes_(places_.size()),
      time_modes_(knots_ * knots_),
      condition_modes_(conditions_ * signals.width),
      readings_(places_.size()),
      ones_(places_.size()),
      precisions_(share_count * places_.size()),
      misfits_(share_count),
      cells_(places_.size()),
      halfway_(places_.size()) {
  const Curve& curve = response.curve(species);
  const TimeModes& time = response.time_modes();
  const Scale& scale = response.scale(species);
  const SignalUnits& units = signals.sources[species];
  const auto width = static_cast<Eigen::Index>(signals.width);
  Eigen::MatrixXf::Map(time_modes_.data(), knots_, knots_) = time.to_modes.cast<float>();
  Eigen::MatrixXf::Map(condition_modes_.data(), width, conditions_).topRows(conditions_) =
      curve.to_modes.cast<float>();

  // The transform that steadies the noise is replaced by its tangent at the fitted curve.
  for (Index knot = 0; knot < knots_; ++knot) {
    for (Index condition = 0; condition < conditions_; ++condition) {
      const Index read = nearest_read_knot(curve, condition, knot);
      const double amount = scale.amount(curve.fitted(condition, read));
      const std::size_t cell = knot * signals.width + condition;
      places_[cell] = signals.knot_rows[read] * signals.width + condition;
      slopes_[cell] = static_cast<float>(units.span / scale.amount_per_level(amount));
      cells_[cell] = static_cast<float>(slopes_[cell] * (amount - units.origin) / units.span +
                                        curve.observed(condition, read) - curve.fitted(condition, read));
    }
  }
  transform(readings_.data());
  cells_ = slopes_;
  transform(ones_.data());

  // Some of the error is each condition's own, since every regulator's curve is uncertain in its own way.
  const Eigen::VectorXd spread =
      curve.mode_variances.array() + tuned::own_misfit * curve.mode_variances.mean();
  const Eigen::ArrayXXd unexplained =
      spread * (time.variances.array() + tuned::rough_misfit).matrix().transpose();
  for (Index which = 0; which < share_count; ++which) {
    const Eigen::ArrayXXd variances = share(which) * unexplained + curve.noise_variance;
    Eigen::ArrayXXf::Map(&precisions_[which * size()], width, knots_).topRows(conditions_) =
        variances.inverse().cast<float>();
    log_normalisers_.push_back(-0.5 * variances.log().sum());
  }
}

double CurveLikelihood::share(Index which) const {
  return 1.5 * std::pow(tuned::least_misfit / 1.5, which / (share_count - 1.0));
}

void CurveLikelihood::transform(float* out) {
  const std::size_t width = signals_.width;
  kernels::multiply_floats({time_modes_.data(), knots_, knots_}, {cells_.data(), knots_, width},
                           {halfway_.data(), knots_, width});
  kernels::multiply_floats({halfway_.data(), knots_, conditions_, width},
                           {condition_modes_.data(), conditions_, width}, {out, knots_, width});
}

void CurveLikelihood::to_modes(const Waveform& waveform, float* out) {
  for (std::size_t cell = 0; cell < cells_.size(); ++cell)
    cells_[cell] = slopes_[cell] * waveform[places_[cell]];
  transform(out);
}

CurveLikelihood::Fit CurveLikelihood::judge(const Modes& squares, double power) {
  kernels::weigh_float_rows({precisions_.data(), share_count, size()}, squares.data(), misfits_.data());
  for (Index which = 0; which < share_count; ++which)
    misfits_[which] = power * (log_normalisers_[which] - 0.5 * misfits_[which]);
  const auto best = std::ranges::max_element(misfits_);
  double sum = 0;
  for (const double one : misfits_) sum += one > *best - 8 ? std::exp(one - *best) : 0;
  return {static_cast<Index>(best - misfits_.begin()), *best + std::log(sum)};
}

}  // namespace kinetrace
