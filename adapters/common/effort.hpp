#pragma once
#include "adapters/common/error.hpp"

namespace kinetrace {

/// An effort multiplies the work of an analysis.
inline constexpr double least_effort = 0.01;
inline constexpr double most_effort = 1000;

inline void check_effort(double effort) {
  if (!(effort >= least_effort && effort <= most_effort))
    throw InputError("--effort {} is out of range. Use {} to {}.", effort, least_effort, most_effort);
}

}  // namespace kinetrace
