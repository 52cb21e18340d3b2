#include "lib/effects/amplitudes.hpp"

#include <numbers>

#include "lib/core/quantile.hpp"
#include "lib/effects/hill_fit.hpp"

namespace kinetrace {
namespace {

/// Changes as they are reported, and as the rise in amount over the control's.
struct RiseScale {
  bool in_log2 = true;

  double rise(double change) const { return in_log2 ? std::exp2(change) - 1 : change; }
  double change(double rise) const { return in_log2 ? std::log2(std::max(1 + rise, 1e-6)) : rise; }
  double rise_per_change(double change) const { return in_log2 ? std::numbers::ln2 * std::exp2(change) : 1; }
};

struct Amplitude {
  /// The change at the peak.
  double change = 0;
  double variance = HUGE_VAL;
};

/// The share of its peak that a response has at each knot, in amounts.
Eigen::VectorXd profile_of(const ResponseFeatures& found, RiseScale scale) {
  return Eigen::VectorXd::NullaryExpr(std::ssize(found.curve), [&](Eigen::Index knot) {
    const double share = scale.rise(found.curve[knot].value) / scale.rise(found.mean_peak);
    return std::isfinite(share) ? std::clamp(share, 0.0, 1.0) : 0;
  });
}

/// The multiple of a profile that fits best, by Gauss-Newton steps.
Amplitude amplitude_of(const CurveEvidence& evidence, const Eigen::VectorXd& profile, double noise_variance,
                       RiseScale scale) {
  Amplitude found;
  for (Index turn = 0; turn < 30 && evidence.informs(); ++turn) {
    const Eigen::VectorXd curve =
        profile.unaryExpr([&](double share) { return scale.change(share * scale.rise(found.change)); });
    const Eigen::VectorXd slopes = profile.binaryExpr(curve, [&](double share, double change) {
      return share * scale.rise_per_change(found.change) / scale.rise_per_change(change);
    });
    const double curvature = slopes.dot(evidence.precision.lazyProduct(slopes));
    if (!(curvature > 1e-9)) return {};
    const double step = slopes.dot(evidence.pull - evidence.precision.lazyProduct(curve)) / curvature;
    found = {found.change + (scale.in_log2 ? std::clamp(step, -1.0, 1.0) : step), noise_variance / curvature};
    if (step * step < 1e-4 * found.variance) break;
  }
  return found;
}

/// The share of a comparison's error that comes from its control, and so is the same at every dose.
double control_share(const Comparisons& plan, const ArmComparison& comparison) {
  constexpr double hardly_any = 1e-4;
  if (comparison.control == no_index) return hardly_any;
  const auto treated = static_cast<double>(plan.arms[comparison.arm].series.size());
  return treated / (treated + static_cast<double>(plan.arms[comparison.control].series.size()));
}

}  // namespace

void add_dose_response(const ResponseStudy& study, std::span<const CurveEvidence> evidence,
                       const ResponseFeatures& found, Index described, ResponseRow& response,
                       ResponsePlot& plot) {
  const Comparisons& plan = study.plan();
  const RiseScale scale{study.kind().in_log2};
  const Eigen::VectorXd profile = profile_of(found, scale);
  const std::vector<Index>& doses = plan.by_dose[response.treatment];
  std::vector<DoseLevel> levels{{0, 0, HUGE_VAL}};
  for (Index place = 0; place < doses.size(); ++place) {
    const ArmComparison& comparison = plan.all[doses[place]];
    const auto [change, variance] =
        amplitude_of(evidence[doses[place]], profile, found.noise_variance, scale);
    if (std::isinf(variance) || !(comparison.dose > 0)) continue;
    const double reach = sds_in_interval * std::sqrt(variance);
    plot.doses.push_back({comparison.dose, {change, change - reach, change + reach}});
    // Doses beyond that of the largest response are on the far side of a bell.
    if (place > described) continue;
    const double shared = control_share(plan, comparison);
    levels.push_back({comparison.dose, scale.rise(change),
                      (1 - shared) * variance * std::pow(scale.rise_per_change(change), 2)});
    levels[0].variance =
        std::min(levels[0].variance, shared * variance * std::pow(scale.rise_per_change(0), 2));
  }
  constexpr std::size_t least_doses = 3;
  if (plot.doses.size() < least_doses) plot.doses.clear();
  if (levels.size() <= least_doses) return;
  const HillFit fit(levels);
  response.ec50 = fit.ec50;
  response.hill_slope = fit.slope;
  constexpr Index steps = 40;
  for (Index step = 0; step <= steps; ++step) {
    const double dose = levels[1].dose * std::pow(levels.back().dose / levels[1].dose, 1.0 * step / steps);
    plot.hill_curve.push_back({dose, {scale.change(fit.level_at(dose))}});
  }
}

std::vector<Inhibition> inhibitions_of(const Comparisons& plan, std::span<const Input> inputs,
                                       Index comparison) {
  const ArmComparison& tested = plan.all[comparison];
  const TestedTreatment& treatment = plan.treatments[tested.treatment];
  std::vector<Inhibition> found;
  if (tested.control == no_index || inputs[treatment.inputs.front()].kind != Input::Kind::inhibitor)
    return found;
  for (Index input = 0; input < inputs.size(); ++input) {
    if (treatment.given[input] == 0 || inputs[input].kind != Input::Kind::stimulus) continue;
    Inhibition one{plan.find(tested.control, input), plan.find(tested.arm, input)};
    if (one.free == no_index || one.inhibited == no_index) continue;
    one.basal = plan.find(plan.all[one.inhibited].control, treatment.inputs.front());
    found.push_back(one);
  }
  return found;
}

// left = basal level * inhibited rise / free rise, with errors to first order.
Bounded share_removed(const ResponseStudy& study, std::span<const CurveEvidence> evidence,
                      const Inhibition& inhibition, const ResponseFeatures& free) {
  const RiseScale scale{study.kind().in_log2};
  const Eigen::VectorXd profile = profile_of(free, scale);
  const Amplitude whole = amplitude_of(evidence[inhibition.free], profile, free.noise_variance, scale);
  const Amplitude part = amplitude_of(evidence[inhibition.inhibited], profile, free.noise_variance, scale);
  Amplitude basal{0, 0};
  if (inhibition.basal != no_index && scale.in_log2) {
    const Eigen::VectorXd while_it_lasts = (profile.array() > 0.25).cast<double>();
    basal = amplitude_of(evidence[inhibition.basal], while_it_lasts, free.noise_variance, scale);
  }
  const double per_rise = std::exp2(basal.change) / scale.rise(whole.change);
  const double left = per_rise * scale.rise(part.change);
  const double variance =
      std::pow(per_rise * scale.rise_per_change(part.change), 2) * part.variance +
      std::pow(left * scale.rise_per_change(whole.change) / scale.rise(whole.change), 2) * whole.variance +
      std::pow(left * std::numbers::ln2, 2) * basal.variance;
  if (!std::isfinite(variance)) return {};
  const double reach = sds_in_interval * std::sqrt(variance);
  return {1 - left, 1 - left - reach, 1 - left + reach};
}

}  // namespace kinetrace
