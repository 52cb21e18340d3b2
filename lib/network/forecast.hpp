#pragma once
#include <vector>

#include "lib/core/findings.hpp"
#include "lib/network/live_network.hpp"

namespace kinetrace {

/// The most observations of a series that are forecast.
inline constexpr Index forecast_horizon = 3;

/// `ends` is the last observation of each series in the history; those from `wanted_from` on are forecast.
/// Where nothing in the run is a guide there are fewer forecasts, or none.
std::vector<Forecast> make_forecasts(const LiveNetwork& network, const History& history,
                                     std::span<const History::Id> ends, History::Id wanted_from);

}  // namespace kinetrace
