#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/model/model.hpp"
#include "lib/model/stage.hpp"
#include "lib/predict/anchor.hpp"
#include "lib/predict/exposure.hpp"

namespace kinetrace {

/// Predicts by running the kinetic fit's draws. Errors add up along a cascade, so the draws give only the
/// change from the nearest measured conditions: near in treatment, and in what the draws say of the species.
class CycleAccount {
 public:
  /// `curves` and `inputs` must outlive it, and there must be draws. It is incomplete if cancelled.
  CycleAccount(const MeasuredCurves& curves, std::span<const Input> inputs, ModelDraws draws,
               Workers& workers);

  const ModelDraws& draws() const { return draws_; }
  /// How many of the draws a prediction runs, unless fewer will do.
  Index usual_draws() const { return static_cast<Index>(measured_.size()); }
  /// The mean square by which the draws miss the measured curves.
  const BySpecies& misfit() const { return misfit_; }
  Stage stage(std::span<const Treatment> treatments, double until) const;
  /// Of a species, from a signal. It is kept above what the readings could show.
  float level_of(Index species, float signal) const;

  /// For each treatment, at `times`.
  std::vector<Expectation> expect(std::span<const Treatment> treatments,
                                  std::span<const Exposures::Distances> distances,
                                  std::span<const double> times, Index draws) const;

 private:
  /// One draw's levels in each of the stage's conditions.
  std::vector<LevelGrid> run(Index draw, const Stage& stage, std::span<const double> times) const;
  /// By condition. Each cell's weights have a sum of 1.
  std::vector<LevelGrid> anchor_weights(const LevelGrid& mean, const Exposures::Distances& distances) const;

  const MeasuredCurves& curves_;
  std::span<const Input> inputs_;
  ModelDraws draws_;
  /// What each draw does in each measured condition, and their mean.
  std::vector<std::vector<LevelGrid>> measured_;
  std::vector<LevelGrid> measured_means_;
  BySpecies misfit_;
};

}  // namespace kinetrace
