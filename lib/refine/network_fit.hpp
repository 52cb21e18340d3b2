#pragma once
#include "lib/refine/credibility.hpp"
#include "lib/refine/effort.hpp"
#include "lib/refine/lead.hpp"

namespace kinetrace {

/// The refined posterior of a whole network: a Markov chain for each target, run in rounds. Between rounds
/// the targets learn their shared priors from each other.
class NetworkFit {
 public:
  /// `courses` must outlive it, and what `experiment` refers to must outlive its edges.
  NetworkFit(const Courses& courses, const Experiment& experiment, std::uint64_t seed, const Effort& effort,
             Workers& workers);

  /// False if cancelled.
  bool run();

  const Courses& courses() const { return searcher_.courses(); }
  const Searcher& searcher() const { return searcher_; }
  /// Averaged over all starts, and over the first half of them.
  const EdgeTable& edges() const { return *edges_; }
  const EdgeTable& half_edges() const { return *half_edges_; }
  const Credibility& credibility() const { return credibility_; }
  /// A few draws of one target, spread over its chain.
  std::span<const TargetDraw> draws(Index target) const { return chains_[target].kept; }

 private:
  bool fit_without_network(Index rounds);
  bool smooth_regulators(bool gaps_only);
  bool run_start(Index start);
  bool run_round(Index round, double share);
  void learn_dynamics_prior(bool settled);
  bool measure_confounding();
  void assess_species();
  void average_into(EdgeTable& table, double share);

  Effort effort_;
  Searcher searcher_;
  LeadChoice lead_;
  OnHeap<EdgeTable> edges_, half_edges_;
  std::vector<Index> misplaced_rows_;
  Credibility credibility_;
  std::vector<Chain> chains_;
};

}  // namespace kinetrace
