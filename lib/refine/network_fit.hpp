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
  std::unique_ptr<OnHeap<EdgeTable>> take_edges() && { return std::move(edges_); }
  /// Why the probabilities of edges between species were lowered, if they were.
  const Credibility& credibility() const { return credibility_; }
  /// A few draws of one target, spread over its chain.
  std::span<const TargetDraw> draws(Index target) const { return chains_[target].kept; }

 private:
  EdgeTable& edges() { return **edges_; }
  bool fit_without_network(Index rounds);
  bool smooth_regulators(bool gaps_only);
  bool run_start(Index start);
  bool run_round(Index round, double share);
  void learn_dynamics_prior(bool settled);
  void conclude();

  Effort effort_;
  Searcher searcher_;
  LeadChoice lead_;
  /// Averaged over all starts; the searcher's are over the present one.
  std::unique_ptr<OnHeap<EdgeTable>> edges_;
  std::vector<Index> misplaced_rows_;
  Credibility credibility_;
  std::vector<Chain> chains_;
};

}  // namespace kinetrace
