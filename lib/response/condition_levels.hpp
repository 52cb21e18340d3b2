#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/response/response.hpp"

namespace kinetrace {

/// Each species' level in each condition and at each knot, for showing.
///
/// A few readings cannot tell a species' response from its noise, and the sparse curves then take one or the
/// other to be nothing. Here both sizes are also judged by those of the other species (empirical Bayes).
class ConditionLevels {
 public:
  /// `response` must outlive it.
  explicit ConditionLevels(const ResponseFit& response);

  struct Posterior {
    Scale scale;
    ByCell means, variances;
  };
  Posterior of(Index species) const;

 private:
  /// The likelihood of a species' two variances, on a grid of their logarithms.
  struct Sizes {
    Sizes(const ResponseFit& response, Index species);
    void judge(const ResponseFit& response, const TimeModes& time);
    double log_evidence() const;

    Scale scale;
    /// With responses whose variances sum to 1.
    Curve curve;
    /// Signal by noise.
    Eigen::ArrayXXd log_likelihood;
    /// Added to the logarithm of a variance in levels, it gives that of a share of the reading.
    double to_relative = 0;
  };
  /// The mean and variance of the logarithm of a relative variance.
  struct Spread {
    double mean = 0;
    double variance = 100;
  };
  void choose_time_modes(std::span<Sizes> sample);
  /// Of the signal and of the noise.
  std::array<Spread, 2> posterior_of(const Sizes& sizes) const;

  const ResponseFit& response_;
  TimeModes time_;
  std::array<Spread, 2> priors_;
};

}  // namespace kinetrace
