#include "lib/engine/snapshot.hpp"

#include "lib/design/suggest.hpp"
#include "lib/engine/parts.hpp"
#include "lib/engine/reporting.hpp"
#include "lib/refine/linear_network.hpp"
#include "lib/refine/trajectories.hpp"

namespace kinetrace {

struct Snapshot {
  explicit Snapshot(const Engine& engine)
      : experiment(engine.parts().experiment),
        options(engine.parts().options),
        history(engine.parts().history),
        frame_start(engine.parts().frame_start),
        window(engine.parts().couplings.window()),
        levels(*experiment, engine.parts().levels),
        menu(*experiment, engine.parts().menu),
        stepped(step_results(engine)) {
    if (experiment->channels == 0) return;
    combined.emplace(*experiment, engine.parts().combined, *history);
    stepped.forecasts = forecasts_from(engine.parts(), 0);
  }

  OnHeap<KeptExperiment> experiment;
  Options options;
  OnHeap<History> history;
  History::Id frame_start;
  CouplingWindow window;
  OnHeap<SourceLevels> levels;
  OnHeap<Menu> menu;
  Results stepped;
  std::optional<OnHeap<CombinedReadings>> combined;
};

namespace {

void add_network(const Snapshot& snapshot, const Knowledge& knowledge, const Workers& workers,
                 const Extent& extent, Results& results) {
  results.edges = likeliest_edges(knowledge.edges, snapshot.experiment->species, extent);
  results.suggestions = suggest(knowledge, *snapshot.menu, extent.suggestions, workers);
  add_indistinguishable(knowledge.history, knowledge.inputs, results);
}

bool refine_species(const Snapshot& snapshot, Workers& workers, const Extent& extent, Results& results) {
  const Experiment& experiment = *snapshot.experiment;
  const Courses courses(*snapshot.history, experiment.inputs, snapshot.options.half_life);
  NetworkFit fit(courses, experiment.prior, snapshot.options.seed, effort_for(courses, extent.effort),
                 workers);
  if (!fit.run() || !add_trajectories(fit, extent.whole_history ? 0 : snapshot.frame_start, workers, results))
    return false;
  const double decay = fit.searcher().dynamics_prior().mean()[Dynamics::decay];
  add_network(snapshot, {*snapshot.history, experiment.inputs, *snapshot.levels, fit.edges(), decay}, workers,
              extent, results);
  results.counters["outlying_readings"] = results.outliers.size();
  std::ranges::copy(fit.credibility().caveats(), std::back_inserter(results.caveats));
  add_scaling_figures(courses.scaling(), results);
  results.figures["regulator_lead"] = fit.searcher().regulators().lead();
  if (courses.fitted_rows() < courses.rows().size()) {
    results.caveats.push_back("The refined network was fitted to about " +
                              std::to_string(courses.fitted_rows()) +
                              " observations: the latest of series chosen evenly from all conditions.");
  }
  return true;
}

bool refine_combined(const Snapshot& snapshot, Workers& workers, const Extent& extent, Results& results) {
  const Experiment& experiment = *snapshot.experiment;
  OnHeap<History> history(*snapshot.history);
  OnHeap<CombinedReadings> combined(experiment, **snapshot.combined, *history);
  combined->learn_from_all(*history);
  LinearNetwork network(*history, experiment, combined->recovery(), snapshot.options, workers);
  if (!network.run()) return false;
  add_history_states(*history, extent.whole_history ? 0 : snapshot.frame_start, results);
  add_network(snapshot, {*history, experiment.inputs, *snapshot.levels, network.edges(), network.decay()},
              workers, extent, results);
  add_recovery_findings(combined->recovery(), results);
  results.figures["active_species"] = static_cast<double>(network.active().size());
  results.figures["mean_posterior_variance"] = network.mean_posterior_variance();
  return true;
}

}  // namespace

std::shared_ptr<const Snapshot> take_snapshot(const Engine& engine) {
  return std::make_shared<Snapshot>(engine);
}

std::optional<Results> refine(const Snapshot& snapshot, Workers& workers, const Extent& extent) {
  Results results = snapshot.stepped;
  results.tempo = Tempo::refine;
  if (snapshot.history->size() == 0) return results;
  const auto pass = snapshot.combined ? refine_combined : refine_species;
  if (!pass(snapshot, workers, extent, results) || workers.cancelled()) return std::nullopt;
  results.couplings = strongest_couplings(snapshot.window);
  return results;
}

}  // namespace kinetrace
