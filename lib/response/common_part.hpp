#pragma once
// For lib's own source files: it includes Eigen.
#include <Eigen/Core>

namespace kinetrace {

/// A row for each observation or series and a column for each species; no_value where there is none.
using Misses = Eigen::ArrayXXd;

/// Each row's mean over the species, weighted by their precision, and the same without each species in turn.
struct CommonPart {
  explicit CommonPart(const Misses& misses);
  Eigen::ArrayXd weights, means;
  Misses others;
};

/// The mean of `products`, as far as nearly every species has it: a regulator moves just its own targets.
double variance_shared_by_most(const Misses& products, const Eigen::ArrayXd& weights);

double mean_of_finite(const Eigen::ArrayXd& values);

}  // namespace kinetrace
