#include "lib/effects/left_loading.hpp"

namespace kinetrace {
namespace {

/// The standard deviation of an error that species share in one sample: the root of the covariance between
/// their differences from their replicates. 0 unless it stands out from chance.
double shared_sd(std::span<const Arm> arms, std::span<const LogReadings> species,
                 std::span<const Index> witnesses) {
  Eigen::ArrayXXf sums = 0 * species.front().means;
  Eigen::ArrayXXf weights = sums;
  double own_squares = 0;
  double own_weights = 0;
  for (const Index witness : witnesses) {
    const ReplicateErrors errors(species[witness].softened(), arms);
    if (errors.freedom < 2) continue;
    const float precision = errors.freedom / (errors.values.square().sum() + 1e-4F * errors.freedom);
    sums += precision * errors.values;
    weights += precision * errors.shares.sqrt();
    own_squares += (precision * errors.values).square().sum();
    own_weights += precision * precision * errors.freedom;
  }
  const double shared = sums.square().sum() - own_squares;
  return shared > own_squares ? std::sqrt(shared / (weights.square().sum() - own_weights + 1e-30)) : 0;
}

}  // namespace

LeftLoading::LeftLoading(std::span<const Arm> arms, std::span<const LogReadings> species,
                         std::span<const Index> witnesses, double removed_sd, bool are_ratios)
    : are_ratios_(are_ratios), spreads_(0 * species.front().means + 1) {
  removed_ = pulls_ = precisions_ = 0 * spreads_;
  const double left_sd = shared_sd(arms, species, witnesses);
  exists_ = removed_sd > 0 || left_sd > 0;
  for (const Arm& arm : arms) {
    for (const Index series : arm.series)
      spreads_.col(series) =
          static_cast<float>(std::hypot(removed_sd / std::sqrt(arm.series.size()), left_sd));
  }
}

void LeftLoading::add(const LogReadings& species, double chance_of_rest) {
  const Eigen::ArrayXXf is_read = species.counts.min(1);
  const float cells = is_read.sum();
  if (cells < 3) return;
  const LogReadings soft = species.softened();
  const Eigen::ArrayXXf errors =
      is_read * (soft.means - (are_ratios_ ? 0 : (is_read * soft.means).sum() / cells));
  // A few readings can agree by chance, so none counts as much more exact than the loading.
  const float variance = (errors.square().sum() + 2 * spreads_.square().mean()) / cells;
  pulls_ += static_cast<float>(chance_of_rest) / variance * errors;
  precisions_ += static_cast<float>(chance_of_rest) / variance * is_read;
}

Eigen::ArrayXXf LeftLoading::take_errors() {
  constexpr float most_spreads = 2.5F;
  const Eigen::ArrayXXf total =
      (pulls_ + precisions_ * removed_) / (precisions_ + spreads_.square().inverse());
  Eigen::ArrayXXf further = total.min(most_spreads * spreads_).max(-most_spreads * spreads_) - removed_;
  removed_ += further;
  pulls_ = precisions_ = 0 * spreads_;
  return further;
}

}  // namespace kinetrace
