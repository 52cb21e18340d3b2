#pragma once
#include "lib/refine/network_fit.hpp"

namespace kinetrace {

/// What is to be added to each observation's loading error, now that a network says how the species move.
/// Without one, slow errors cannot be told from what the species do together, and what is left of them links
/// species that have nothing else in common. Incomplete if cancelled.
std::vector<double> further_sample_errors(const NetworkFit& fit, Workers& workers);

}  // namespace kinetrace
