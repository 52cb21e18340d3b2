#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/core/findings.hpp"
#include "lib/predict/anchor.hpp"
#include "lib/predict/exposure.hpp"

namespace kinetrace {

/// Predicts without rate equations, so it serves any run. The nearest measured conditions are corrected by
/// what each input adds on average at each knot. A new inhibitor takes its target's activity away, and the
/// species below it in the network follow as far as they have moved with it so far.
class AdditiveAccount {
 public:
  /// The first two must outlive it.
  AdditiveAccount(const MeasuredCurves& curves, const Exposures& exposures, std::span<const Edge> edges);

  /// At the knots.
  Expectation expect(const Exposure& exposure, const Exposures::Distances& distances) const;
  /// The variance that inputs add when they are used as strangely as this. By knot and species.
  LevelGrid variance_of(const Eigen::ArrayXXf& strangeness) const;
  /// For each species, the probability of the likeliest path to it from `source`.
  BySpecies reach(Index source) const;

 private:
  void fit_effects();
  void measure_inhibitors();
  /// The least-squares slope of each species against this one.
  BySpecies slopes_against(Index source) const;

  const MeasuredCurves& curves_;
  const Exposures& exposures_;
  /// By source species.
  std::vector<std::vector<std::pair<Index, float>>> targets_;
  /// By knot: inputs by species.
  std::vector<Eigen::MatrixXf> effects_;
  /// Mean squares: of what the effects leave unexplained, and of the differences that inhibitors made.
  BySpecies misfit_, inhibitor_variance_;
};

}  // namespace kinetrace
