#pragma once
#include <set>

#include "lib/run/run_results.hpp"

namespace kinetrace {

/// Reporters that are divided by one density rise and fall with their well's growth, and so fit each other
/// whether or not one acts on the other. Only an input that moves the source can tell. So an edge between
/// them keeps its probability as far as an input reaches its source other than through its target, and at
/// least 40% of it. The events of edges that lose much are dropped.
void discount_shared_growth(const std::set<Index>& reporters, Index species, GroupResults& group);

}  // namespace kinetrace
