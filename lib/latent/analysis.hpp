#pragma once
// The whole of Rangel et al.'s analysis.
#include "lib/latent/bootstrap.hpp"
#include "lib/latent/diagnostics.hpp"
#include "lib/latent/drift.hpp"
#include "lib/latent/selection.hpp"

namespace kinetrace::latent {

struct AnalysisOptions {
  /// Nothing to choose it by cross-validation.
  std::optional<std::size_t> hidden;
  std::size_t most_hidden = 20;
  std::size_t folds = 10;
  std::size_t bootstraps = 2000;
  double confidence = 0.9966;
  bool shrink = true;
  std::uint64_t seed = 1;
};

struct Analysis {
  /// Empty if the number of hidden states was given.
  std::vector<ValidationPoint> curve;
  FittedModel fitted;
  Fit::Stop stop = Fit::Stop::breakdown;
  /// These and the effects are of the data as given, not as scaled.
  std::vector<double> log_likelihoods;
  Bootstrap bootstrap;
  SystemChecks system;
  std::vector<Matrix> innovations;
  std::vector<InnovationCheck> innovation_checks;
};

/// Steps that follow another.
std::size_t count_transitions(std::span<const Series> data);
/// Below this many, part of the data cannot be held out and still leave more steps than coefficients.
std::size_t transitions_needed(const Shape& shape);

/// Roughly how long analyse() takes on one core of a recent CPU, if no fit ends early. It is counted from the
/// data's size and gaps. Cross-validation is taken to choose four hidden states.
struct ExpectedTime {
  double fitting_s = 0;
  double each_bootstrap_s = 0;
};
ExpectedTime expected_time(std::span<const Series> data, const AnalysisOptions& options);

/// Every series must have a step, and every species and input must vary. The result does not depend on the
/// number of workers. Nothing if cancelled.
std::optional<Analysis> analyse(std::vector<Series> data, const AnalysisOptions& options, Workers& workers);

}  // namespace kinetrace::latent
