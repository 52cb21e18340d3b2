#include "lib/latent/analysis.hpp"

namespace kinetrace::latent {
namespace {

constexpr std::size_t validation_iterations = 200;
constexpr std::size_t bootstrap_iterations = 150;

/// Scaling the data changes their density by a constant.
void restore_units(std::span<const Series> data, Analysis& analysis) {
  const std::vector<double>& scales = analysis.fitted.scaling.scales;
  double log_scales = 0;
  for (const Series& series : data)
    for (std::size_t t = 0; t < series.steps(); ++t)
      for (std::size_t i = 0; i < series.values.columns(); ++i)
        if (std::isfinite(series.values(t, i))) log_scales += std::log(scales[i]);
  for (double& value : analysis.log_likelihoods) value -= log_scales;
  const double for_each_step = log_scales / (count_transitions(data) + data.size());
  for (ValidationPoint& point : analysis.curve) {
    point.training -= for_each_step;
    point.held_out -= for_each_step;
  }
  for (Effect& effect : analysis.bootstrap.effects)
    for (double* value : {&effect.weight, &effect.sd, &effect.low, &effect.high})
      *value *= scales[effect.target] / scales[effect.source];
}

}  // namespace

std::size_t count_transitions(std::span<const Series> data) {
  std::size_t count = 0;
  for (const Series& series : data) count += std::max<std::size_t>(series.steps(), 1) - 1;
  return count;
}

std::size_t transitions_needed(const Shape& shape) { return (shape.hidden + shape.past()) * 8 / 5 + 2; }

ExpectedTime expected_time(std::span<const Series> data, const AnalysisOptions& options) {
  constexpr double multiplications_per_s = 1.5e10;
  const Shape shape{options.hidden.value_or(std::min<std::size_t>(options.most_hidden, 4)),
                    data[0].values.columns(), data[0].inputs.columns()};
  const double maximising = 3 * std::pow(shape.hidden + shape.past(), 3);
  const double iteration_s = (Smoother(shape, once_each(data)).work() + maximising) / multiplications_per_s;
  const std::size_t validations =
      options.hidden ? 0 : (shape.hidden + 1) * std::min(options.folds, data.size());
  return {iteration_s * (random_starts * FitOptions{}.most_iterations + validations * validation_iterations),
          iteration_s * bootstrap_iterations};
}

std::optional<Analysis> analyse(std::vector<Series> data, const AnalysisOptions& options, Workers& workers) {
  Analysis analysis;
  analysis.fitted.scaling = Scaling::of(data);
  analysis.fitted.scaling.apply(data);
  const std::size_t transitions = count_transitions(data);
  Shape shape{options.hidden.value_or(options.most_hidden), data[0].values.columns(),
              data[0].inputs.columns()};

  if (!options.hidden) {
    while (shape.hidden > 0 && transitions_needed(shape) > transitions) --shape.hidden;
    auto curve = cross_validate(
        data, {shape.hidden, options.folds, {options.shrink, validation_iterations}, options.seed}, workers);
    if (!curve) return std::nullopt;
    analysis.curve = std::move(*curve);
    shape.hidden = best_hidden(analysis.curve);
  }
  auto best = fit_from_random_starts(data, shape.hidden, {options.shrink}, options.seed, workers);
  if (!best) return std::nullopt;
  if (best->log_likelihoods.empty()) return analysis;
  analysis.stop = best->stop;
  analysis.log_likelihoods = std::move(best->log_likelihoods);
  const Model& model = analysis.fitted.model = std::move(best->model);
  // Akaike's final prediction error.
  const double coefficients = shape.hidden + shape.past();
  analysis.fitted.innovation_scale =
      std::sqrt((transitions + coefficients) / std::max(transitions - coefficients, 1.0));

  auto intervals = bootstrap(
      model, data,
      {options.bootstraps, options.confidence, {options.shrink, bootstrap_iterations}, options.seed},
      workers);
  if (!intervals) return std::nullopt;
  analysis.bootstrap = std::move(*intervals);
  analysis.system = check_system(model);
  analysis.innovations = standardised_innovations(model, data);
  for (Index i = 0; i < shape.species; ++i)
    analysis.innovation_checks.push_back(check_innovations(analysis.innovations, i));
  restore_units(data, analysis);
  return analysis;
}

}  // namespace kinetrace::latent
