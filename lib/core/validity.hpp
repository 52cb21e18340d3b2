#pragma once
// What the engine checks on entry. Its parts rely on it, and check nothing again. Nothing here allocates.
#include <cmath>

#include "lib/core/experiment.hpp"
#include "lib/core/refusal.hpp"

namespace kinetrace {

/// Squares and products of such a number stay finite.
inline bool is_usable(double value) { return std::abs(value) <= 1e30; }

/// The first thing that is wrong with them.
Refusal validate(const Experiment& experiment, const Options& options = {}) noexcept;

/// The same for an observation of a valid experiment, whatever came before it.
Refusal validate(const Observation& observation, const Experiment& experiment) noexcept;

}  // namespace kinetrace
