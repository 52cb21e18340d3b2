#pragma once
#include "lib/latent/em.hpp"

namespace kinetrace::latent {

/// Log likelihoods for each step of a series.
struct ValidationPoint {
  std::size_t hidden = 0;
  double training = 0;
  double held_out = 0;
};

struct ValidationOptions {
  std::size_t most_hidden = 20;
  /// Series are dealt into at most this many folds.
  std::size_t folds = 10;
  FitOptions fit;
  std::uint64_t seed = 1;
};

/// Tries 0, 1, 2, ... hidden states until four in a row predict worse than the best. With fewer than three
/// series, the last quarter of each is held out. Nothing if cancelled.
std::optional<std::vector<ValidationPoint>> cross_validate(std::span<const Series> data,
                                                           const ValidationOptions& options,
                                                           Workers& workers);

/// The number of hidden states that predicts best.
std::size_t best_hidden(std::span<const ValidationPoint> curve);

inline constexpr std::size_t random_starts = 4;

/// The likeliest of that many fits from random starts. Nothing if cancelled.
std::optional<Fit> fit_from_random_starts(std::span<const Series> data, std::size_t hidden,
                                          const FitOptions& options, std::uint64_t seed, Workers& workers);

}  // namespace kinetrace::latent
