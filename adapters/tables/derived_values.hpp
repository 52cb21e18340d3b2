#pragma once
// Values that were worked out from two others show it in their numbers, whatever they are called.
#include <array>
#include <vector>

namespace kinetrace {

/// For each well or row: the supposed result, and the first and second source. None is 0.
using Triples = std::vector<std::array<double, 3>>;

/// The tolerance allows for three decimals of an absorbance.
bool is_difference(const Triples& triples);

/// A ratio may have been multiplied by any factor. Each source must explain some of it.
bool is_ratio(const Triples& triples);

}  // namespace kinetrace
