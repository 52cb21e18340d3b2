#pragma once
#include <optional>

#include "lib/core/workers.hpp"
#include "lib/latent/expect.hpp"

namespace kinetrace::latent {

struct FitOptions {
  /// Gives B's entries the prior N(0, 2 / sources), so that the past moves a hidden state about as much as
  /// its noise does. Without it each hidden state spends a parameter for every species on fitting noise.
  bool shrink = true;
  std::size_t most_iterations = 1000;
  /// It has converged when ten iterations gain less than this, in log likelihood.
  double tolerance = 0.01;
};

struct Fit {
  enum class Stop : std::uint8_t { converged, iteration_limit, breakdown, cancelled };
  Stop stop = Stop::breakdown;
  Model model;
  /// After each iteration. It never falls, and its last entry is the model's. Empty if the start broke down.
  std::vector<double> log_likelihoods;
};

/// A starting point for data scaled to unit variance.
Model random_start(const Shape& shape, Random& random);

/// EM with Nesterov's momentum: each EM step is carried on in the direction of the last. A step is taken
/// only if it lowers neither the likelihood nor the posterior. `workers` is only asked whether to stop.
Fit fit(const Model& start, std::span<const WeightedSeries> data, const FitOptions& options,
        const Workers& workers);

/// Minus infinity if the filter breaks down.
double log_likelihood(const Model& model, std::span<const WeightedSeries> data);

}  // namespace kinetrace::latent
