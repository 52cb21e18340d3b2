#pragma once
#include <memory>

#include "lib/core/workers.hpp"
#include "lib/network/edge_table.hpp"
#include "lib/refine/shortlist.hpp"

namespace kinetrace {

/// One target's Markov chain. Each has its own random stream, so results do not depend on the workers.
struct Chain {
  Index target = 0;
  Random random;
  TargetDraw draw;
  TargetDraw without_network;
  std::vector<TargetDraw> kept;
  /// From the last round.
  std::vector<Edge> found;
  std::vector<Testimony> testimony;
};

/// Copies of up to `count` of the chains that pass `test`, chosen at random.
std::vector<Chain> sample_chains(std::span<const Chain> chains, std::size_t count,
                                 const std::function<bool(const Chain&)>& test);

/// What all chains are shown, and the search that moves one of them given that.
class Searcher {
 public:
  /// `courses` and `experiment` must outlive it.
  Searcher(const Courses& courses, const Experiment& experiment, Workers& workers);

  using Task = std::function<void(Chain& chain, TargetSampler& sampler)>;
  /// Runs on the workers. False if cancelled.
  bool for_each(std::span<Chain> chains, std::string_view stage, const Task& task) const;

  /// Changes to the regulators take effect at the next show().
  Regulators& regulators() { return regulators_; }
  const Regulators& regulators() const { return regulators_; }
  void show(Regulators::Showing showing);
  /// The edges so far, which set the odds and the shortlists.
  EdgeTable& edges() { return *edges_; }
  /// A species that shows nothing but reading noise is seldom in play, so this scales the odds of its edges.
  void set_liveliness(std::span<const float> of_species) {
    std::ranges::copy(of_species, liveliness_.begin());
  }
  float in_play(Index source, Index target) const { return liveliness_[source] * liveliness_[target]; }
  DynamicsPrior& dynamics_prior() { return prior_; }
  const DynamicsPrior& dynamics_prior() const { return prior_; }

  /// Draws the chain's parents and then its dynamics. Unless `wide`, only its likeliest sources are offered.
  void search(Chain& chain, TargetSampler& sampler, bool wide) const;
  /// About the log posterior of a draw.
  double merit(const TargetDraw& draw) const;
  std::vector<float> odds_into(Index target, const EdgeTable& edges) const;

  const Courses& courses() const { return courses_; }
  Index species() const { return courses_.dictionary().species; }
  /// Scratch for one of the workers.
  TargetSampler& sampler(std::size_t worker) const { return *samplers_[worker]; }

 private:
  const Courses& courses_;
  Workers& workers_;
  Regulators regulators_;
  Shortlister shortlister_;
  OnHeap<EdgeTable> edges_;
  std::vector<float> liveliness_;
  DynamicsPrior prior_;
  std::vector<std::unique_ptr<TargetSampler>> samplers_;
};

}  // namespace kinetrace
