#pragma once
#include "lib/kinetics/cycle_fit.hpp"

namespace kinetrace {

/// Collects the accounts of one target that carry its posterior, best first: the likeliest account that has
/// not been explored has each of its links dropped or replaced, and one more added. Nothing in it is random.
/// It makes about `fits` fits. `log_odds` is by CycleLink::number(), and minus infinity rules a link out.
std::vector<Account> search_accounts(CycleFit& fit, std::span<const double> log_odds, Index fits);

}  // namespace kinetrace
