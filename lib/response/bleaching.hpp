#pragma once
#include <vector>

#include "lib/response/conditions.hpp"

namespace kinetrace {

/// The rate at which each species' reading fades for reasons other than biology, as dyes bleach. It shows in
/// the untreated series beside treated ones, as a loss in most channels. Empty if there is no sign of that.
std::vector<double> bleaching_rates(const Conditions& conditions);

}  // namespace kinetrace
