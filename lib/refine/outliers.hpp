#pragma once
// Which readings refinement sets aside as gross errors.
#include "lib/refine/target_sampler.hpp"

namespace kinetrace {

/// The rows in which many species leap away at once and straight back, as a mislabelled sample does.
std::vector<Index> misplaced_rows(const Courses& courses);

/// Where to start from: the misplaced rows, and those with a spike.
std::vector<Index> suspect_rows(const Courses& courses, Index species, std::span<const Index> misplaced);

/// Judges the rows that `smoothed` covers anew; `judged` keeps those beyond. Outliers are the misplaced rows,
/// and those whose readings leap away from their neighbours, and that the model cannot explain either. Being
/// unexplained is not enough: a response whose cause has not been found yet must stay in.
void judge_outliers(const Courses& courses, Index species, std::span<const Smoothed> smoothed,
                    std::span<const Index> misplaced, std::vector<Index>& judged);

}  // namespace kinetrace
