#pragma once
#include <cassert>
#include <span>

#include "lib/core/findings.hpp"
#include "lib/core/regression.hpp"
#include "lib/network/calibration.hpp"
#include "lib/network/edge_prior.hpp"

namespace kinetrace {

/// A posterior in levels as an edge. `per_step` turns its weight into a rate per median step.
Edge edge_in_data_units(const Scaling& scaling, Index source, Index target, const SourcePosterior& posterior,
                        double per_step);

/// Adds `share` of an edge to a mixture.
void mix_edge(Edge& mixture, const Edge& edge, double share);

/// A running average of every target's edge posteriors, and the prior that it implies. In a large network
/// it holds only each target's likeliest sources.
class EdgeTable {
 public:
  /// The experiment's `inputs` and `facts` must outlive it.
  EdgeTable(Arena& arena, const Experiment& experiment);

  std::span<const Edge> into(Index target) const {
    assert(target < sizes_.size() && sizes_[target] <= width_);
    return edges_.subspan(std::size_t{target} * width_, sizes_[target]);
  }
  /// The prior odds of each source of a target, given the other targets' edges.
  void odds_into(Index target, std::span<float> odds) const;
  const EdgePrior& prior() const { return prior_; }

  /// Gives `found` the weight `share` in a target's average. It has each source at most once.
  /// An edge takes the support that it was last found with.
  void blend(Index target, std::span<const Edge> found, double share);
  void clear(Index target) { blend(target, {}, 1); }

 private:
  Index width_;
  EdgePrior prior_;
  std::span<Edge> edges_;
  std::span<Index> sizes_;
  /// Scratch of blend(): a list of edges, and each source's place in it.
  std::span<Edge> merged_;
  std::span<Index> places_;
};

}  // namespace kinetrace
