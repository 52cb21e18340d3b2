#pragma once
#include <span>

#include "lib/core/arena.hpp"
#include "lib/core/findings.hpp"

namespace kinetrace {

/// The prior odds of each edge. A source with many targets is likelier to have one more, and the user's prior
/// network sets the odds of the edges that it lists. An edge that is ruled out has odds of 0.
class EdgePrior {
 public:
  /// The experiment's `inputs` and `facts` must outlive it.
  EdgePrior(Arena& arena, const Experiment& experiment);

  /// Adds to a source's expected number of targets.
  void count(Index source, double probability) {
    targets_[source] += probability;
    if (source < species_) links_ += probability;
  }

  double expected_targets(Index source) const { return targets_[source]; }

  /// `odds` comes in as the probabilities counted for this target, which must not vouch for themselves, and
  /// goes out as its prior odds, by source.
  void odds_into(Index target, std::span<float> odds) const;

  /// Overwrites the odds of the listed edges into a target. Then rules out the target itself, the other sites
  /// of its protein, readouts and forbidden edges.
  void set_listed_odds(Index target, std::span<float> odds) const;

  /// Turns the probabilities of a regression whose weights may take either sign into those under the prior's
  /// signs. `edges` lead into one target.
  void heed_signs(std::span<Edge> edges) const;

  /// The user's prior edges into a target, by source. Some may be ruled out.
  std::span<const PriorEdge> listed_into(Index target) const;
  Index species() const { return species_; }
  std::span<const SpeciesFacts> facts() const { return facts_; }

 private:
  void rule_out(Index target, std::span<float> odds) const;

  Index species_;
  std::span<const Input> inputs_;
  std::span<const SpeciesFacts> facts_;
  std::span<PriorEdge> listed_;
  std::span<ForbiddenEdge> forbidden_;
  std::span<double> targets_;
  /// The species that drive nothing; and all species, with the sites of each protein together.
  std::span<Index> readouts_, by_protein_;
  double links_ = 0;
};

/// `answered` says that the source, if it is a species, was perturbed and that the target answered.
Support support_of(const Edge& edge, const EdgePrior& prior, bool answered);

}  // namespace kinetrace
