#include "lib/engine/snapshot.hpp"

#include "lib/design/suggest.hpp"
#include "lib/engine/fitted_network.hpp"
#include "lib/engine/parts.hpp"
#include "lib/engine/reporting.hpp"
#include "lib/refine/linear_network.hpp"

namespace kinetrace {

struct Snapshot {
  Snapshot(const EngineParts& parts, Results so_far)
      : experiment(parts.experiment),
        options(parts.options),
        history(parts.history),
        early(parts.early),
        frame_start(parts.frame_start),
        window(parts.couplings.window()),
        levels(*experiment, parts.levels),
        menu(*experiment, parts.menu),
        stepped(std::move(so_far)) {
    stepped.forecasts = forecasts_from(parts, 0);
    if (experiment->channels != 0) combined.emplace(*experiment, parts.combined, *history);
  }

  OnHeap<KeptExperiment> experiment;
  Options options;
  OnHeap<History> history;
  OnHeap<EarlyRows> early;
  History::Id frame_start;
  CouplingWindow window;
  OnHeap<SourceLevels> levels;
  OnHeap<Menu> menu;
  Results stepped;
  std::optional<OnHeap<CombinedReadings>> combined;
};

namespace {

Results refined_outline(const Snapshot& snapshot) {
  Results results = snapshot.stepped;
  results.tempo = Tempo::refine;
  return results;
}

History::Id first_state(const Snapshot& snapshot, const Extent& extent) {
  return extent.whole_history ? 0 : snapshot.frame_start;
}

/// Each task writes other members of the results. False if cancelled.
bool add_findings(const Snapshot& snapshot, const Knowledge& knowledge, Workers& workers,
                  const Extent& extent, Results& results) {
  const std::array<std::function<void()>, 3> tasks{
      [&] { results.couplings = strongest_couplings(snapshot.window); },
      [&] { add_indistinguishable(knowledge.history, knowledge.inputs, results); },
      [&] { results.edges = likeliest_edges(knowledge.edges, snapshot.experiment->species, extent); }};
  results.suggestions = suggest(knowledge, *snapshot.menu, extent.suggestions, workers);
  return workers.run("Summing up", tasks.size(), [&](std::size_t index, std::size_t) { tasks[index](); });
}

std::optional<Results> refine_combined(const Snapshot& snapshot, Workers& workers, const Extent& extent) {
  const Experiment& experiment = *snapshot.experiment;
  OnHeap<History> history(*snapshot.history);
  OnHeap<CombinedReadings> combined(experiment, **snapshot.combined, *history);
  combined->learn_from_all(*history);
  LinearNetwork network(*history, experiment, combined->recovery(), snapshot.options, extent.effort, workers);
  if (!network.run()) return std::nullopt;
  Results results = refined_outline(snapshot);
  add_history_states(*history, first_state(snapshot, extent), results);
  const Knowledge knowledge{*history, experiment.inputs, *snapshot.levels, network.edges(), network.decay()};
  if (!add_findings(snapshot, knowledge, workers, extent, results)) return std::nullopt;
  add_recovery_findings(combined->recovery(), results);
  results.figures["active_species"] = static_cast<double>(network.active().size());
  results.figures["mean_posterior_variance"] = network.mean_posterior_variance();
  return results;
}

}  // namespace

std::shared_ptr<const Snapshot> take_snapshot(const Engine& engine) {
  if (!engine.refusal()) return std::make_shared<Snapshot>(EngineParts::of(engine), step_results(engine));
  // With no observation to refine, all that comes out is the caveat that names the refusal.
  const OnHeap<Engine> empty(Experiment{.species = 1}, Options{.history_capacity = 1});
  return std::make_shared<Snapshot>(EngineParts::of(*empty), live_results(engine));
}

std::optional<Results> complete_refinement(const Snapshot& snapshot, FittedNetwork fitted, Workers& workers,
                                           const Extent& extent) {
  Results results = refined_outline(snapshot);
  if (!fitted.edges) return results;
  const Knowledge knowledge{
      *snapshot.history, snapshot.experiment->inputs,    *snapshot.levels,    **fitted.edges,
      fitted.decay,      fitted.results.predictor.get(), fitted.trusts_draws, fitted.results.responses.rows};
  if (!add_findings(snapshot, knowledge, workers, extent, results)) return std::nullopt;
  results.predictor = std::move(fitted.results.predictor);
  results.validation = std::move(fitted.results.validation);
  results.states = std::move(fitted.results.states);
  results.hidden_influences = std::move(fitted.results.hidden_influences);
  results.responses = std::move(fitted.results.responses);
  results.outliers = std::move(fitted.results.outliers);
  results.counters["outlying_readings"] = results.outliers.size();
  if (const std::size_t count = results.outliers.size(); count > 0) {
    results.caveats.push_back(std::to_string(count) + (count == 1 ? " reading was set aside as an outlier."
                                                                  : " readings were set aside as outliers."));
  }
  std::ranges::move(fitted.results.caveats, std::back_inserter(results.caveats));
  results.figures.merge(fitted.results.figures);
  return results;
}

std::optional<Results> refine(const Snapshot& snapshot, Workers& workers, const Extent& extent) {
  if (!(extent.effort > 0 && extent.effort <= 1000))
    return Results{.caveats = {"Extent::effort must be above 0, and at most 1000."}};
  if (snapshot.combined && snapshot.history->size() > 0) return refine_combined(snapshot, workers, extent);
  std::optional<FittedNetwork> fitted =
      fit_network(*snapshot.history, *snapshot.early, first_state(snapshot, extent), *snapshot.experiment,
                  snapshot.options, workers, extent);
  if (!fitted) return std::nullopt;
  return complete_refinement(snapshot, std::move(*fitted), workers, extent);
}

}  // namespace kinetrace
