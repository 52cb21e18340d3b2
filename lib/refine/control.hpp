#pragma once
#include "lib/refine/credibility.hpp"
#include "lib/refine/searcher.hpp"

namespace kinetrace {

/// Fills in the gains. A sample of the targets with confident `edges` search afresh, once with the real
/// regulators and once with shuffled ones. Neither has the hub prior or testimony, by which chance fits
/// reinforce each other. Overwrites the searcher's own edges. False if cancelled.
bool run_control(Searcher& searcher, std::span<const Chain> chains, const EdgeTable& edges,
                 Credibility& credibility);

}  // namespace kinetrace
