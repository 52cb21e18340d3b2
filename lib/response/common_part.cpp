#include "lib/response/common_part.hpp"

#include <vector>

#include "lib/core/moments.hpp"
#include "lib/core/observation.hpp"
#include "lib/core/quantile.hpp"

namespace kinetrace {

CommonPart::CommonPart(const Misses& misses) : others(Misses::Zero(misses.rows(), misses.cols())) {
  const Misses present = misses.isFinite().cast<double>();
  const Misses values = (present > 0).select(misses, 0);
  const Eigen::ArrayXd counts = present.colwise().sum() + 1e-9;
  // A species' own variance is what it does not share with the others, so weights and means take turns.
  for (Index turn = 0; turn < 3; ++turn) {
    const Eigen::ArrayXd variances = (values * (values - others)).colwise().sum().transpose().max(0) / counts;
    weights = (values.abs().colwise().sum().transpose() > 0)
                  .select((variances + 0.1 * variances.mean() + 1e-100).inverse(), 0);
    const Misses precisions = present.rowwise() * weights.transpose();
    const Eigen::ArrayXd sums = (precisions * values).rowwise().sum();
    const Eigen::ArrayXd totals = precisions.rowwise().sum();
    means = sums / totals;
    others = ((-precisions * values).colwise() + sums) /
             ((-precisions).colwise() + totals + 1e-9 * weights.sum() + 1e-300);
  }
}

double variance_shared_by_most(const Misses& products, const Eigen::ArrayXd& weights) {
  std::vector<double> covariances;
  Moments overall;
  for (Eigen::Index species = 0; species < products.cols(); ++species) {
    Moments moments;
    for (const double product : products.col(species)) moments.add(product, std::isfinite(product) ? 1 : 0);
    if (moments.weight() < 3 || weights[species] == 0) continue;
    covariances.push_back(moments.mean());
    overall.add(moments.mean(), weights[species]);
  }
  constexpr std::size_t least_species = 4;
  if (covariances.size() < least_species) return 0;
  const double lower_quartile = select_rank(covariances, covariances.size() / 4);
  return lower_quartile > 0.25 * overall.mean()
             ? std::clamp(2 * lower_quartile, 0.0, std::max(overall.mean(), 0.0))
             : 0;
}

double mean_of_finite(const Eigen::ArrayXd& values) {
  return values.isFinite().select(values, 0).sum() / (static_cast<double>(values.isFinite().count()) + 1e-9);
}

}  // namespace kinetrace
