#include "lib/belief/likeness.hpp"

#include "lib/core/moments.hpp"
#include "lib/core/random.hpp"
#include "lib/core/tuned.hpp"
#include "lib/kernels/dense.hpp"

namespace kinetrace {
namespace {

/// A missing level counts as the mean.
void standardise_levels(std::span<double> levels) {
  Moments moments;
  for (const double level : levels) moments.add(level, std::isnan(level) ? 0 : 1);
  const double length = std::sqrt(moments.variance() * moments.weight());
  for (double& level : levels)
    level = std::isnan(level) || length < 1e-9 ? 0 : (level - moments.mean()) / length;
}

}  // namespace

Likeness::Likeness(const Courses& courses) {
  const Index species_count = courses.dictionary().species;
  const std::span<const Courses::Row> rows = courses.rows().first(courses.fitted_rows());
  steps_ = rows.size() - courses.starts_between(0, rows.size()).size();
  for (Index species = 0; species < species_count; ++species) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].starts()) continue;
      before_.push_back(courses.levels(species)[row - 1]);
      after_.push_back(courses.levels(species)[row]);
    }
    standardise_levels(std::span(before_).last(steps_));
    standardise_levels(std::span(after_).last(steps_));
  }
  Moments tilts;
  Random random;
  for (Index pair = 0; pair < 2048; ++pair) {
    const Index source = random.below(species_count);
    const Index target = random.below(species_count);
    if (source != target) tilts.add(tilt(source, target));
  }
  if (tilts.weight() > 0) scale_ = 1 / tilts.mean();
}

double Likeness::tilt(Index source, Index target) const {
  const double correlation =
      kernels::dot(before_.data() + source * steps_, after_.data() + target * steps_, steps_);
  return std::exp(tuned::likeness_slope * std::max(correlation, -0.8 * correlation));
}

}  // namespace kinetrace
