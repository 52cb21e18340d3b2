#pragma once
#include "lib/kinetics/cycle_fit.hpp"

namespace kinetrace {

/// `log_odds` is by CycleLink::number(), and minus infinity rules a link out.
double log_prior(std::span<const CycleLink> links, std::span<const double> log_odds);

/// Collects the accounts of one target that carry its posterior, best first: the likeliest account that has
/// not been explored has each of its links dropped or replaced, and one more added. Nothing in it is random.
/// It makes about `fits` fits. It starts from single links or, if there are any, from the best accounts of an
/// `earlier` search.
std::vector<Account> search_accounts(CycleFit& fit, std::span<const double> log_odds, Index fits,
                                     std::vector<Account> earlier);

}  // namespace kinetrace
