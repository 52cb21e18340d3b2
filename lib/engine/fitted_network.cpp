#include "lib/engine/fitted_network.hpp"

#include "lib/engine/intake.hpp"
#include "lib/engine/reporting.hpp"
#include "lib/refine/trajectories.hpp"

namespace kinetrace {

std::optional<FittedNetwork> fit_network(const History& history, History::Id first_state,
                                         const Experiment& experiment, const Options& options,
                                         Workers& workers, double effort) {
  if (history.size() == 0) return FittedNetwork{};
  const Courses courses(history, experiment.inputs, options.half_life);
  NetworkFit fit(courses, experiment, options.seed, effort_for(courses, effort), workers);
  Results results;
  if (!fit.run() || !add_trajectories(fit, first_state, workers, results)) return std::nullopt;
  results.caveats = fit.credibility().caveats();
  if (courses.fitted_rows() < courses.rows().size()) {
    results.caveats.push_back("The refined network was fitted to about " +
                              std::to_string(courses.fitted_rows()) +
                              " observations: the latest of series chosen evenly from all conditions.");
  }
  add_scaling_figures(courses.scaling(), results);
  results.figures["regulator_lead"] = fit.searcher().regulators().lead();
  const double decay = fit.searcher().dynamics_prior().mean()[Dynamics::decay];
  return FittedNetwork{std::move(fit).take_edges(), decay, std::move(results)};
}

std::optional<FittedNetwork> fit_network(std::span<const Observation> observations,
                                         const Experiment& experiment, const Options& options,
                                         Workers& workers, double effort) {
  const std::size_t capacity =
      std::min<std::size_t>(with_capacities(experiment, options).history_capacity, observations.size());
  OnHeap<History> history(experiment.species, static_cast<Index>(experiment.inputs.size()),
                          static_cast<Index>(capacity));
  const std::vector<double> no_inputs(experiment.inputs.size());
  std::vector<SeriesEnd> ends(experiment.series, {.inputs = no_inputs});
  for (const Observation& observation : observations) {
    if (!is_well_formed(observation, experiment)) continue;
    SeriesEnd& end = ends[observation.series];
    if (!append_observation(observation, end, *history)) continue;
    end = {history->end() - 1, observation.time, observation.inputs};
    write_readings(observation, history->cells(end.id));
  }
  return fit_network(*history, 0, experiment, options, workers, effort);
}

}  // namespace kinetrace
