#pragma once
#include <array>
#include <cmath>
#include <span>

#include "lib/core/decay.hpp"
#include "lib/core/observation.hpp"

namespace kinetrace {

/// The hyperparameters of one target, as logarithms. In time measured in median steps, its model is
///
///   d level = (-decay level + weights . terms + constant + force) dt + diffusion,
///   reading = level + noise,
///
/// where `force` is a slow random process of each series' own. Besides, the innovations of all series at one
/// moment have a shared part. These two stand for what was not measured, so that a regulator must explain
/// more than a smooth curve or a drifting instrument would.
struct Dynamics {
  enum Part : Index {
    decay,
    /// Variances over one step, relative to that of a reading.
    diffusion,
    force,
    force_decay,
    /// Variances relative to the sum of those three: of a series' first level about their common one, of
    /// the shared part of an innovation, and of what one term adds.
    start,
    shared,
    slab,
    part_count,
  };
  std::array<double, part_count> logs{};

  double operator[](Part part) const { return std::exp(logs[part]); }
  /// The variance of a reading, relative to the noise variance.
  double reading_share() const { return 1 / (1 + (*this)[diffusion] + (*this)[force]); }
  Decay over_a_step() const { return Decay((*this)[decay]); }
};

/// A normal prior on each logarithm, which all targets share and learn together.
class DynamicsPrior {
 public:
  DynamicsPrior();
  Dynamics mean() const { return mean_; }
  double sd(Index part) const { return sd_[part]; }
  /// Minus infinity outside the range in which the arithmetic is sound.
  double log_density(const Dynamics& dynamics) const;
  /// Until `settled` it stays wide, so that the targets can move quickly.
  void learn(std::span<const Dynamics> targets, bool settled);

 private:
  Dynamics mean_;
  std::array<double, Dynamics::part_count> sd_{};
};

}  // namespace kinetrace
