#pragma once
#include "lib/core/findings.hpp"
#include "lib/refine/whitened.hpp"

namespace kinetrace {

/// One draw from a target's posterior. Weights are posterior means, in levels and median steps.
struct TargetDraw {
  Dynamics dynamics;
  std::vector<Term> parents;
  std::vector<double> weights;
  std::vector<double> fixed_weights;
  double noise_variance = 1;
  /// As of the last move of the hyperparameters.
  double log_evidence = 0;
  /// Rows whose readings are set aside, rising.
  std::vector<Index> outliers;

  double reading_variance() const { return noise_variance * dynamics.reading_share(); }
};

/// The terms that one search chooses among.
struct Shortlist {
  /// Rising, with their shapes.
  std::vector<Index> species;
  const Pushes& shapes;
};

/// The moves of one target's Markov chain, and the scratch that they need. One for each thread.
class TargetSampler {
 public:
  TargetSampler(const Courses& courses, const Regulators& regulators, Index most_species);

  /// Must come before the other calls about a target, and again when the regulators have changed.
  void turn_to(Index target);

  /// Until the next turn or smoothing, rows count for less where one of this draw's regulators was not read.
  /// Otherwise that regulator's own regulators would be called in to make up for the gaps.
  void allow_for_gaps(const TargetDraw& draw, std::size_t rows);

  /// Metropolis moves of each hyperparameter but `held`, given the parents.
  void draw_dynamics(Index target, TargetDraw& draw, const DynamicsPrior& prior, Index passes, Random& random,
                     Index held = no_index);

  /// Moves among parent sets, given the hyperparameters. `odds` is by source. Returns the edges of the
  /// shortlisted species and the inputs, in the units of the data. The weights in `draw` are stale until
  /// draw_dynamics().
  std::vector<Edge> draw_parents(Index target, TargetDraw& draw, const Shortlist& shortlist,
                                 std::span<const float> odds, Index moves, Random& random);

  /// The first `rows` rows under one draw. Valid until the next call.
  std::span<const Smoothed> smooth(Index target, const TargetDraw& draw, std::size_t rows,
                                   bool uncertain_regulators = false);
  /// The same for other values in place of the readings, with no term pushing.
  std::span<const Smoothed> smooth_unpushed(Index target, const TargetDraw& draw,
                                            std::span<const double> values);
  /// What the target says about its regulators. `smoothed` is from smooth(), of the same draw.
  std::vector<Testimony> testify(const TargetDraw& draw, std::span<const Smoothed> smoothed) const;
  /// Room for a shortlist's shapes.
  Pushes& spare_shapes() { return spare_shapes_; }
  /// As of the last call.
  const TargetNoise& noise() const { return noise_; }
  std::span<const double> shared_innovations() const { return shared_innovations_; }

 private:
  TargetNoise::Readings readings(Index target, const TargetDraw& draw, std::size_t rows) const;
  /// Whether its readings are far more exact than its steps are large.
  bool is_precise(Index target, const TargetDraw& draw) const;
  /// Starts the regression with the last `fixed_terms` terms of `others_` in, besides those that always are.
  double start_fit(const Dynamics& dynamics, std::span<const double> shape_variances, Index fixed_terms);
  void keep_weights(TargetDraw& draw);

  const Courses& courses_;
  const Regulators& regulators_;
  Terms terms_;
  double model_error_ = 0;
  TargetNoise noise_;
  Pushes others_, private_shapes_, spare_shapes_;
  Whitened whitened_;
  std::vector<double> ridge_, pushes_, push_variances_, shared_innovations_;
  std::vector<float> term_values_;
  std::vector<Smoothed> smoothed_;
  OnHeap<Regression> regression_;
};

}  // namespace kinetrace
