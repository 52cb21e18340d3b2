#pragma once
// What live and refined results have in common.
#include "lib/engine/snapshot.hpp"
#include "lib/network/edge_table.hpp"
#include "lib/state/recovery.hpp"

namespace kinetrace {

/// The counts, couplings, suggestions and caveats as the last step left them.
Results step_results(const Engine& engine);

/// Most probable first.
std::vector<Edge> likeliest_edges(const EdgeTable& table, Index species, const Extent& extent);

/// The estimates in the history's cells, from observation `from` on.
void add_history_states(const History& history, History::Id from, Results& results);

/// Forecasts for the series last read at observation `from` or later.
std::vector<Forecast> forecasts_from(const EngineParts& parts, History::Id from);

/// The groups of species that cannot be told apart.
void add_indistinguishable(const History& history, std::span<const Input> inputs, Results& results);

/// How many species move, and what about combined measurements cannot be trusted.
void add_recovery_findings(const Recovery& recovery, Results& results);

void add_scaling_figures(const Scaling& scaling, Results& results);

}  // namespace kinetrace
