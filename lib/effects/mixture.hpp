#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/effects/shapes.hpp"

namespace kinetrace {

/// One species' likelihood under each kind of response, and under none, up to a common factor.
struct KindLikelihoods {
  Shapes::ByKind some = Shapes::ByKind::Zero();
  /// The logarithm of the factor by which `some` must be multiplied for that of none to be 1.
  double log_scale = -HUGE_VAL;

  bool is_known() const { return log_scale > -HUGE_VAL; }
  /// Mixes in another account, which has this prior weight.
  void add(const Shapes::ByKind& likelihoods, double their_log_scale, double weight);
  /// The logarithm of the Bayes factor for a response whose kinds have these weights.
  double log_factor(const Shapes::ByKind& weights) const;
};

/// How many species answer one treatment, and in what ways, as learnt from all of them (empirical Bayes).
class ResponseMixture {
 public:
  /// Each species counts for `independence`.
  ResponseMixture(std::span<const KindLikelihoods> species, const Shapes::ByKind& even, double independence);

  /// Given a response. They sum to 1.
  const Shapes::ByKind& weights() const { return weights_; }
  /// The posterior probability that a species does not respond.
  double chance_of_none(const KindLikelihoods& species) const;

 private:
  Shapes::ByKind weights_;
  double responding_ = 0;
  /// The probability that the treatment does nothing to any species.
  double inert_ = 0;
};

}  // namespace kinetrace
