#pragma once
#include <memory>

#include "lib/core/moments.hpp"
#include "lib/core/workers.hpp"
#include "lib/network/edge_table.hpp"
#include "lib/refine/linear_paths.hpp"
#include "lib/refine/linear_target.hpp"
#include "lib/state/recovery.hpp"

namespace kinetrace {

/// The network behind combined measurements (Nie et al. 2014, steps 2 and 3):
///
///   change of a moving species = duration x (own x level + weights . sources + constant) + noise
///
/// In a continuous system, levels and sources are their means over the interval, along the paths that the
/// last fit gives them. In a discrete one they are those at its start. The account that fits better is taken.
///
/// It is fitted first among all species. Those that neither move nor have a link are then removed, and the
/// rest are fitted again with the uncertainty of their recovered levels added to the cross-products.
class LinearNetwork {
 public:
  /// The history holds what `recovery` has recovered. All arguments must outlive it.
  LinearNetwork(const History& history, const Experiment& experiment, const Recovery& recovery,
                const Options& options, double effort, Workers& workers);

  /// False if cancelled.
  bool run();

  const EdgeTable& edges() const { return *edges_; }
  /// The moving species and the still ones that drive them, rising.
  std::span<const Index> active() const { return active_; }
  /// Of the weights among the active species, absence of the edge included.
  double mean_posterior_variance() const;
  /// The usual rate at which a displacement decays, per median step.
  double decay() const;

 private:
  enum class System : std::uint8_t { continuous, discrete };
  struct Target {
    Index species = 0;
    /// Of one step: from the recovery alone, and as fitted.
    double least_noise = 0;
    double noise = 0;
    double own = 0;
    double score = 0;
    std::vector<ScoredParents> sets;
    /// By source, then the constant.
    std::vector<SourcePosterior> posteriors;
  };
  struct Scratch {
    explicit Scratch(Index columns);
    LinearProducts products;
    std::vector<double> ridge;
    std::vector<float> odds;
    OnHeap<Regression> regression;
  };

  Index constant() const { return history_.species() + history_.input_count(); }
  double value_at(std::size_t row, Index column, std::span<const Moments> spreads) const;
  std::vector<LinearRate> fitted_rates() const;
  void lay_out_rows(System system);
  double bend(std::size_t row, Index species) const;
  double source_level(std::size_t row, Index source) const;
  void take_off_series_means(double* values, std::size_t stride) const;
  void start_fit(const Target& target, Scratch& scratch) const;
  void fill_odds(const Target& target, std::vector<float>& odds) const;
  void search(Target& target, Scratch& scratch) const;
  void average(Target& target, Scratch& scratch) const;
  bool fit_all(std::string_view stage);
  void bend_paths();
  double log_evidence(System system) const;
  bool fit_better_system();
  void learn_odds();
  void remove_silent_species();

  const History& history_;
  const Experiment& experiment_;
  const Recovery& recovery_;
  Options options_;
  Workers& workers_;
  Index averaging_moves_;
  OnHeap<EdgeTable> edges_;
  std::vector<std::unique_ptr<Scratch>> scratch_;
  std::vector<Target> targets_;
  /// The columns after the constant: a square and a cube of each moving species, if there are rows enough.
  std::vector<ExtraTerm> curves_;

  std::unique_ptr<Intervals> intervals_;
  /// By row, then target, from path_bends(); empty while paths are taken as straight.
  std::vector<double> bends_;
  /// Each species' place among the targets, or no_index.
  std::vector<Index> target_places_;
  double step_ = 1;
  /// What the rows count as: in all, and weighted as their sources are.
  double rows_ = 0;
  double source_rows_ = 0;
  /// By row: what it counts as, what its change is multiplied by, and what a source is.
  std::vector<double> row_counts_, change_weights_, source_weights_;
  std::vector<double> shared_;
  /// By column: its root mean square, and the prior odds that it acts.
  std::vector<double> sizes_;
  std::vector<float> odds_;
  std::vector<Index> active_, places_;
  std::vector<double> covariance_;
};

}  // namespace kinetrace
