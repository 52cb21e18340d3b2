#include "lib/predict/prediction.hpp"

#include "lib/predict/predictor.hpp"

namespace kinetrace {

std::vector<Prediction> predict(const Predictor& predictor, std::span<const Treatment> treatments,
                                std::span<const double> times) {
  const MeasuredCurves& curves = predictor.curves();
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
