#pragma once
#include "lib/core/findings.hpp"
#include "lib/refine/target_sampler.hpp"

namespace kinetrace {

/// Chooses the terms that a target's search is offered. A shortlist lasts until its sampler's next one.
class Shortlister {
 public:
  Shortlister(const Courses& courses, const Regulators& regulators);
  Index most_species() const { return most_species_; }
  /// Call it when the regulators have changed.
  void refresh();

  /// Every species or, in a large network, those that best match what is left of the target, given their
  /// odds.
  Shortlist wide(Index target, const TargetDraw& draw, std::span<const Edge> so_far,
                 std::span<const float> odds, TargetSampler& sampler) const;
  /// The likeliest species so far.
  Shortlist narrow(const TargetDraw& draw, std::span<const Edge> so_far, TargetSampler& sampler) const;

 private:
  bool holds_all_shapes() const { return most_species_ == all_species_.size(); }
  void fill_standard_levels();
  Shortlist offer(std::vector<Index> species, Pushes& room) const;

  const Courses& courses_;
  Terms terms_;
  std::vector<Index> all_species_;
  Index most_species_;
  /// Every species' shapes or, if they are too many for that, its standardised level.
  Pushes all_shapes_;
  std::vector<float> standard_levels_;
};

}  // namespace kinetrace
