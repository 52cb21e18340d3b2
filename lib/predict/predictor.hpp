#pragma once
// For lib's own source files: it includes Eigen. Others ask through prediction.hpp.
#include <optional>

#include "lib/core/kept_experiment.hpp"
#include "lib/predict/additive_account.hpp"
#include "lib/predict/cycle_account.hpp"

namespace kinetrace {

/// A run's working model. For each species it mixes two accounts, by how well cycles reproduce that species.
/// It owns all that it needs.
class Predictor {
 public:
  /// It is incomplete if the workers were cancelled.
  Predictor(const CleanHistory& clean, const Experiment& experiment, ModelDraws draws,
            std::span<const Edge> edges, Workers& workers);
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;

  const Experiment& experiment() const { return *experiment_; }
  const MeasuredCurves& curves() const { return curves_; }
  const Exposures& exposures() const { return exposures_; }
  const AdditiveAccount& additive() const { return additive_; }
  /// Null without draws.
  const CycleAccount* cycles() const { return cycles_ ? &*cycles_ : nullptr; }
  /// Whether cycles have most of the say in the species that move.
  bool is_kinetic() const;

  struct Expected : Expectation {
    Novelty novelty;
    bool measured = false;
  };
  /// In levels. Fewer draws are quicker and rougher.
  std::vector<Expected> expect(std::span<const Treatment> treatments, std::span<const double> times,
                               Index most_draws = no_index) const;

 private:
  void expect_together(std::span<const Treatment> treatments, std::span<const double> times, Index most_draws,
                       std::vector<Expected>& found) const;

  OnHeap<KeptExperiment> experiment_;
  MeasuredCurves curves_;
  Exposures exposures_;
  AdditiveAccount additive_;
  std::optional<CycleAccount> cycles_;
  BySpecies cycles_share_;
};

}  // namespace kinetrace
