#pragma once
#include "lib/engine/results.hpp"
#include "lib/refine/network_fit.hpp"

namespace kinetrace {

/// Smooths every series under the fitted network, and fills in the results' states, outliers and
/// hidden influences. States are given from observation `first_state` on. What the regression misses needs no
/// hidden influence if `cycles_fit`. False if cancelled.
bool add_trajectories(const NetworkFit& fit, bool cycles_fit, History::Id first_state, Workers& workers,
                      Results& results);

}  // namespace kinetrace
