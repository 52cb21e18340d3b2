#pragma once
#include <optional>

#include "lib/latent/expect.hpp"

namespace kinetrace::latent {

/// A reading's noise variance stays above this, in data scaled to unit variance. Without a floor the
/// likelihood may rise for ever as a hidden state becomes a copy of one species.
inline constexpr double least_noise = 1e-4;

/// The M step, from the model that gave the expectations, with the penalty ridge / 2 times the sum of squares
/// of B's columns for the sources. Nothing if they are not positive definite.
std::optional<Model> maximise(const Expectations& expected, const Model& model, double ridge);

}  // namespace kinetrace::latent
