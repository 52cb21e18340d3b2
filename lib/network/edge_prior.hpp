#pragma once
#include <span>

#include "lib/core/arena.hpp"
#include "lib/core/experiment.hpp"

namespace kinetrace {

/// The prior odds of each edge. A source with many targets is likelier to have one more, and the user's prior
/// network sets the odds of the edges that it lists.
class EdgePrior {
 public:
  /// `inputs` must outlive it.
  EdgePrior(Arena& arena, Index species, std::span<const Input> inputs, std::span<const PriorEdge> listed);

  /// Adds to a source's expected number of targets.
  void count(Index source, double probability) {
    targets_[source] += probability;
    if (source < species_) links_ += probability;
  }

  /// `odds` comes in as the probabilities counted for this target, which must not vouch for themselves, and
  /// goes out as its prior odds, by source.
  void odds_into(Index target, std::span<float> odds) const;

  /// Overwrites the odds of the listed edges into a target, and rules out the target itself.
  void set_listed_odds(Index target, std::span<float> odds) const;

 private:
  std::span<const PriorEdge> listed_into(Index target) const;

  Index species_;
  std::span<const Input> inputs_;
  std::span<PriorEdge> listed_;
  std::span<double> targets_;
  double links_ = 0;
};

}  // namespace kinetrace
