#pragma once
#include "adapters/session/blueprint.hpp"
#include "lib/core/workers.hpp"

namespace kinetrace {

/// Puts an engine's results into its outline, with its suggestions in words, and without the couplings that
/// could only come from how the species were read.
void fill_in(GroupResults& group, Results results, const Blueprint& blueprint);

/// Gives each group the differences of its responses from those of the reference: the first group whose name
/// says that it is a control, or else the first. False if cancelled.
bool compare_groups(std::span<GroupResults> groups, Workers& workers);

}  // namespace kinetrace
