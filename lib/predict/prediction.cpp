#include "lib/predict/prediction.hpp"

#include "lib/core/quantile.hpp"
#include "lib/core/validity.hpp"
#include "lib/predict/predictor.hpp"

namespace kinetrace {
namespace {

Refusal check_treatment(const Treatment& treatment, const Experiment& experiment) {
  const auto is_known = [&](const Dosing& one) {
    return one.agent < experiment.species + experiment.inputs.size();
  };
  const auto has_numbers = [](const Dosing& one) { return is_usable(one.time) && is_usable(one.level); };
  return first_refusal(
      {require(std::ranges::all_of(treatment, is_known), "treatments[]",
               "has an agent that is neither a species nor the number of species plus an input"),
       require(std::ranges::all_of(treatment, has_numbers), "treatments[]",
               "has a time or level that is not a number, or beyond 1e30"),
       require(std::ranges::is_sorted(treatment, {}, &Dosing::time), "treatments[]",
               "is not in order of time")});
}

}  // namespace

std::vector<Prediction> predict(const Predictor& predictor, std::span<const Treatment> treatments,
                                std::span<const double> times) {
  const MeasuredCurves& curves = predictor.curves();
  if (const Refusal refusal =
          first_refusal({check_each(treatments, check_treatment, predictor.experiment()),
                         require(std::ranges::all_of(times, is_usable) && std::ranges::is_sorted(times),
                                 "times", "must be rising numbers")})) {
    const std::vector<double> unknown(curves.species() * times.size(), no_value);
    return std::vector<Prediction>(treatments.size(),
                                   {.mean = unknown, .low = unknown, .high = unknown, .refusal = refusal});
  }
  std::vector<Prediction> predictions;
  if (times.empty()) return std::vector<Prediction>(treatments.size());
  for (const Predictor::Expected& expected : predictor.expect(treatments, times)) {
    Prediction& one =
        predictions.emplace_back(Prediction{.measured = expected.measured, .novelty = expected.novelty});
    for (Index species = 0; species < curves.species(); ++species) {
      const Scale& scale = curves.scales[species];
      // What has never been negative will not be.
      const double least = scale.amount(curves.lowest[species]) >= 0 ? 0 : -HUGE_VAL;
      const auto amount = [&](double level) {
        return scale.known ? std::max(scale.amount(level), least) : no_value;
      };
      for (Eigen::Index row = 0; row < std::ssize(times); ++row) {
        const double mean = expected.mean(row, species);
        const double half = sds_in_interval * std::sqrt(expected.variance(row, species));
        one.mean.push_back(amount(mean));
        one.low.push_back(amount(mean - half));
        one.high.push_back(amount(mean + half));
      }
    }
  }
  return predictions;
}

std::span<const double> usual_times(const Predictor& predictor) { return predictor.curves().times; }

bool has_rate_equations(const Predictor& predictor) { return predictor.is_kinetic(); }

FittedModel fitted_model(const Predictor& predictor) {
  const MeasuredCurves& curves = predictor.curves();
  const CycleAccount& cycles = *predictor.cycles();
  FittedModel fitted{.model = cycles.draws().likeliest,
                     .units = cycles.draws().units,
                     .inputs = predictor.experiment().inputs,
                     .rest = cycles.stage(std::vector<Treatment>(1), 0),
                     .conditions = curves.treatments};
  fitted.rest.steps.resize(1);
  for (Waveform& waveform : fitted.rest.levels) waveform.resize(fitted.rest.width);
  simulate(fitted.model, fitted.rest);
  for (Waveform& waveform : fitted.rest.levels) {
    for (float& level : waveform) level = std::clamp(level, 0.0F, 1.0F);
  }
  for (Index condition = 0; condition < curves.conditions(); ++condition) {
    for (Index species = 0; species < curves.species(); ++species) {
      const Scale& scale = curves.scales[species];
      for (Index knot = 0; knot < curves.knots(); ++knot) {
        const double count = curves.counts[condition](knot, species);
        if (count == 0 || !scale.known) continue;
        const double amount = scale.amount(curves.observed[condition](knot, species));
        fitted.means.push_back({condition, species, curves.times[knot], amount,
                                std::sqrt(curves.noise[species] / count) * scale.amount_per_level(amount)});
      }
    }
  }
  return fitted;
}

}  // namespace kinetrace
