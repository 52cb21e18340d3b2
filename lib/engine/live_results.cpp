#include "lib/engine/parts.hpp"
#include "lib/engine/reporting.hpp"

namespace kinetrace {

Results live_results(const Engine& engine, const Extent& extent) {
  if (engine.refusal()) return {.caveats = {engine.refusal().text()}};
  const EngineParts& parts = EngineParts::of(engine);
  Results results = step_results(engine);
  if (parts.history.size() == 0) return results;
  results.edges = likeliest_edges(parts.network.search().edges(), parts.experiment.species, extent);
  add_history_states(parts.history, extent.whole_history ? 0 : parts.frame_start, results);
  results.forecasts = forecasts_from(parts, extent.whole_history ? 0 : parts.frame_start);
  if (extent.whole_history) results.couplings = strongest_couplings(parts.couplings.window());
  if (extent.whole_history) add_indistinguishable(parts.history, parts.experiment.inputs, results);
  if (parts.experiment.channels != 0) add_recovery_findings(parts.combined.recovery(), results);
  add_scaling_figures(parts.network.scaling(), results);
  return results;
}

}  // namespace kinetrace
