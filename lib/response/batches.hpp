#pragma once
#include <vector>

#include "lib/network/calibration.hpp"
#include "lib/response/conditions.hpp"

namespace kinetrace {

/// How much higher each species reads in each batch than in the mean batch, in levels, batch by species.
/// Batches are compared where they ought to agree: at the first time, and in the conditions that they share.
/// `batches` has the batch of each series, counted from 0.
std::vector<double> batch_offsets(const Conditions& conditions, const Scaling& scaling,
                                  std::span<const Index> batches);

}  // namespace kinetrace
