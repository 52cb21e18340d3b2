#pragma once
#include "lib/response/clean_history.hpp"

namespace kinetrace {

/// Measures the samples' errors again under a draft network, where replicates differ by themselves. Without
/// one, slow errors cannot be told from what the species do together, and what is left of them links species
/// that have nothing else in common. False if cancelled.
bool refit_loading(CleanHistory& clean, const Experiment& experiment, const Options& options,
                   Workers& workers);

}  // namespace kinetrace
