#include "lib/engine/fitted_network.hpp"

#include "lib/belief/belief.hpp"
#include "lib/effects/find_responses.hpp"
#include "lib/engine/intake.hpp"
#include "lib/engine/reporting.hpp"
#include "lib/engine/trajectories.hpp"
#include "lib/predict/predictor.hpp"
#include "lib/predict/validate.hpp"
#include "lib/refine/loading_fit.hpp"

namespace kinetrace {
namespace {

std::optional<FittedNetwork> fit_history(const History& history, History::Id first_state,
                                         const Experiment& experiment, const Options& options,
                                         Workers& workers, const Extent& extent) {
  if (history.size() == 0) return FittedNetwork{};
  const double effort = extent.effort;
  CleanHistory clean(history, experiment, workers);
  if (workers.cancelled()) return std::nullopt;
  std::vector<std::string> response_caveats;
  std::optional<Responses> responses = find_responses(clean, experiment, options, workers, response_caveats);
  if (!responses) return std::nullopt;
  std::optional<KineticFit> kinetics = fit_kinetics(clean, experiment, options, effort, workers);
  if (!kinetics) return std::nullopt;
  if (!refit_loading(clean, experiment, options, workers)) return std::nullopt;
  const Courses courses(clean, experiment, options.half_life);
  NetworkFit fit(courses, experiment, options.seed,
                 effort_for(courses, effort, trust_in_cycles(*kinetics, clean)), workers);
  if (!fit.run()) return std::nullopt;
  Belief belief(*kinetics, fit, experiment);
  const bool trusts_draws = belief.between_species.kinetics > 0.5;
  Results results;
  if (!add_trajectories(fit, trusts_draws, first_state, workers, results)) return std::nullopt;
  results.caveats = std::move(belief.caveats);
  results.caveats.insert(results.caveats.end(), response_caveats.begin(), response_caveats.end());
  results.responses = std::move(*responses);
  add_scaling_figures(courses.scaling(), results);
  results.figures.insert({{"regulator_lead", fit.searcher().regulators().lead()},
                          {"fitted_observations", courses.fitted_rows()},
                          {"loading_error", clean.sample_sd()},
                          {"series_gain_error", clean.series_sd()},
                          {"bleaching_removed", clean.bleaches() ? 1 : 0},
                          {"kinetic_unexplained", kinetics->unexplained_share},
                          {"confounding", fit.credibility().confounding},
                          {"kinetic_weight", belief.between_species.kinetics},
                          {"regression_weight", belief.between_species.regression},
                          {"chain_agreement", belief.chain_agreement}});
  const double decay = fit.searcher().dynamics_prior().mean()[Dynamics::decay];
  const std::vector<Edge> likely =
      likeliest_edges(**belief.edges, experiment.species, {0.01, 50 * std::size_t{experiment.species}});
  results.predictor =
      std::make_shared<Predictor>(clean, experiment, std::move(kinetics->draws), likely, workers);
  if (extent.validates && !workers.cancelled())
    results.validation = validate(clean, *results.predictor, experiment, options, effort, workers);
  if (workers.cancelled()) return std::nullopt;
  return FittedNetwork{std::move(belief.edges), trusts_draws, decay, std::move(results)};
}

}  // namespace

std::optional<FittedNetwork> fit_network(const History& history, const EarlyRows& early,
                                         History::Id first_state, const Experiment& experiment,
                                         const Options& options, Workers& workers, const Extent& extent) {
  if (early.size() == 0) return fit_history(history, first_state, experiment, options, workers, extent);
  const History::Id first = early.size() + std::max(first_state, history.begin()) - history.begin();
  return fit_history(**early.whole_run(history), first, experiment, options, workers, extent);
}

std::optional<FittedNetwork> fit_network(std::span<const Observation> observations,
                                         const Experiment& experiment, const Options& options,
                                         Workers& workers, const Extent& extent) {
  const std::size_t capacity =
      std::min<std::size_t>(with_capacities(experiment, options).history_capacity, observations.size());
  OnHeap<History> history(experiment.species, static_cast<Index>(experiment.inputs.size()),
                          static_cast<Index>(capacity));
  OnHeap<EarlyRows> early(experiment, static_cast<Index>(capacity < observations.size() ? capacity : 0));
  const std::vector<double> no_inputs(experiment.inputs.size());
  std::vector<SeriesEnd> ends(experiment.series, {.inputs = no_inputs});
  for (const Observation& observation : observations) {
    if (!is_well_formed(observation, experiment)) continue;
    SeriesEnd& end = ends[observation.series];
    if (!append_observation(observation, end, experiment, *history, *early)) continue;
    end = {history->end() - 1, observation.time, observation.inputs};
    write_readings(observation, history->cells(end.id));
  }
  return fit_network(*history, *early, 0, experiment, options, workers, extent);
}

}  // namespace kinetrace
