#pragma once
// The error that all species of one sample share, where a condition has several samples at a time.
#include <functional>

#include "lib/response/common_part.hpp"
#include "lib/response/conditions.hpp"

namespace kinetrace {

/// `left` is how each observation misses its condition's curve once `errors` are removed. Moves those to
/// their posterior mean, and returns their variance.
double find_sample_errors(const Conditions& conditions, const Misses& left, std::span<double> errors);

/// The errors x for which x / variance + weigh(x) = pull, by conjugate gradients. `weigh` multiplies by the
/// curvature of the log-likelihood.
Eigen::ArrayXd solve_for_errors(Eigen::ArrayXd pull, double variance,
                                const std::function<Eigen::ArrayXd(const Eigen::ArrayXd&)>& weigh);

}  // namespace kinetrace
