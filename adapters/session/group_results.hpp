#pragma once
#include "adapters/session/blueprint.hpp"

namespace kinetrace {

/// Puts an engine's results into its outline, with its suggestions in words, and without the couplings that
/// could only come from how the species were read.
void fill_in(GroupResults& group, Results results, const Blueprint& blueprint);

}  // namespace kinetrace
