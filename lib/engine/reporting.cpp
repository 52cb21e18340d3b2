#include "lib/engine/reporting.hpp"

#include <tuple>

#include "lib/design/coherence.hpp"
#include "lib/engine/parts.hpp"
#include "lib/network/coarsening.hpp"
#include "lib/network/forecast.hpp"
#include "lib/refine/intervals.hpp"

namespace kinetrace {
namespace {

void add_size_caveats(const EngineParts& parts, Results& results) {
  const Index species = parts.experiment.species;
  if (species < 3 || parts.experiment.channels != 0) return;
  std::uint64_t series = 0;
  for (Index s = 0; s < parts.experiment.series; ++s)
    series += parts.tracker.track(s).id != History::none ? 1 : 0;
  const std::uint64_t intervals = parts.history.end() - series;
  const auto needed = static_cast<std::uint64_t>(rows_needed(species));
  if (intervals < needed) {
    results.caveats.push_back("The network cannot be identified: there are " + std::to_string(intervals) +
                              " time steps, and singling out a few regulators among " +
                              std::to_string(species) + " species takes at least " + std::to_string(needed) +
                              ". A low probability here means unknown, not absent.");
  }
  if (series == 1 && parts.experiment.inputs.empty()) {
    results.caveats.emplace_back(
        "There is one series and no recorded perturbation, so a species that drives another cannot be "
        "told from one that answers the same cause sooner. Series with different stimuli or inhibitors "
        "would separate them.");
  }
}

}  // namespace

Results step_results(const Engine& engine) {
  const EngineParts& parts = EngineParts::of(engine);
  Results results{.observations = parts.history.end(), .time = parts.latest_time};
  results.couplings.assign(engine.couplings().begin(), engine.couplings().end());
  results.suggestions.assign(engine.suggestions().begin(), engine.suggestions().end());
  results.counters = {{"refused_observations", parts.refused},
                      {"outlying_readings", parts.network.spikes()},
                      {"edge_events_dropped", parts.network.search().events_dropped()}};
  results.figures["longest_search_wait"] = static_cast<double>(parts.network.search().longest_wait());
  add_size_caveats(parts, results);
  if (parts.history.begin() > 0) {
    std::string caveat = "The history holds the last " + std::to_string(parts.history.size()) + " of " +
                         std::to_string(parts.history.end()) + " observations, and only those have states.";
    if (parts.early.size() > 0)
      caveat += " Earlier ones count in refined results as means over stretches of time.";
    if (parts.early.dropped() > 0)
      caveat += " There was no room for " + std::to_string(parts.early.dropped()) +
                " of those; engine.history_capacity makes more.";
    results.caveats.push_back(caveat);
  }
  return results;
}

std::vector<Edge> likeliest_edges(const EdgeTable& table, Index species, const Extent& extent) {
  std::vector<Edge> edges;
  for (Index target = 0; target < species; ++target) {
    std::ranges::copy_if(table.into(target), std::back_inserter(edges),
                         [&](const Edge& edge) { return edge.probability >= extent.least_probability; });
  }
  std::ranges::sort(edges, {},
                    [](const Edge& edge) { return std::tuple(-edge.probability, edge.source, edge.target); });
  edges.resize(std::min(edges.size(), extent.most_edges));
  return edges;
}

void add_history_states(const History& history, History::Id from, Results& results) {
  from = std::max(from, history.begin());
  results.states.reserve((history.end() - from) * history.species());
  for (History::Id id = from; id < history.end(); ++id) {
    const History::Entry& entry = history.entry(id);
    for (Index species = 0; species < history.species(); ++species) {
      const Cell& cell = history.cells(id)[species];
      results.states.push_back(
          {entry.series, species, entry.time, cell.mean, cell.sd, cell.measured() ? cell.reading : no_value});
      if (cell.spike) results.outliers.push_back(results.states.back());
    }
  }
}

std::vector<Forecast> forecasts_from(const EngineParts& parts, History::Id from) {
  std::vector<History::Id> ends;
  for (Index series = 0; series < parts.experiment.series; ++series) {
    const History::Id id = parts.tracker.track(series).id;
    if (parts.history.holds(id)) ends.push_back(id);
  }
  return make_forecasts(parts.network, parts.history, ends, from);
}

void add_indistinguishable(const History& history, std::span<const Input> inputs, Results& results) {
  const Intervals intervals(history, inputs, 1);
  if (intervals.size() < 3) return;
  const ConstMatrixView levels{intervals.acting().data, intervals.size(), history.species(),
                               intervals.sources()};
  CoherenceSummary summary = summarise_coherence(levels, {.most_pairs = 0});
  results.figures["mean_coherence"] = summary.mean;
  results.figures["largest_coherence"] = summary.largest;
  results.indistinguishable = std::move(summary.groups);
}

void add_recovery_findings(const Recovery& recovery, Results& results) {
  constexpr double most_mismatch = 0.1 * 0.1;
  const CompressiveSensing& displacements = recovery.displacements();
  results.figures["moving_species"] = displacements.support();
  results.figures["undetermined_share"] = displacements.undetermined_share();
  if (!displacements.trusted()) {
    results.caveats.push_back(
        "There are too few measurements to trust: " + std::to_string(recovery.matrix().channels()) +
        " channels, at this noise, do not determine the changes of " +
        std::to_string(recovery.matrix().unknowns()) +
        " species. Levels and edges may be wrong. More channels, more series or less noise would help.");
  }
  if (!recovery.starts_known()) {
    results.caveats.emplace_back(
        "The starting levels are not sparse enough to recover, so only changes within a series are known, "
        "and "
        "links from still species cannot be found. Give the levels with --initial-state.");
  }
  if (recovery.start_mismatch() > most_mismatch) {
    results.caveats.emplace_back(
        "The initial state differs by more than 10% from the series' first readings. Check its units and its "
        "series names.");
  }
}

void add_scaling_figures(const Scaling& scaling, Results& results) {
  results.figures["transform_power"] = power_of(scaling.pace.transform);
  results.figures["median_time_step"] = scaling.pace.step;
}

}  // namespace kinetrace
