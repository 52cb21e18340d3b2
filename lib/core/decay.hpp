#pragma once
// Exponential decay: of a level over an interval, and of the weight of old readings.
#include <algorithm>
#include <cmath>

namespace kinetrace {

/// What becomes of a displacement over an interval that lasts so many times its lifetime.
struct Decay {
  explicit Decay(double lifetimes)
      : lost(-std::expm1(-lifetimes)), mean(lifetimes != 0 ? lost / lifetimes : 1) {}
  double left() const { return 1 - lost; }

  /// The share that is gone at the end.
  double lost;
  /// The share that is left on average. So a push that is held moves the level by push x interval x mean.
  double mean;
};

/// How much a reading of this age still counts. A half-life of 0 forgets nothing.
inline double remembered_share(double age, double half_life) {
  constexpr double most_half_lives = 100;
  return half_life > 0 && age > 0 ? std::exp2(-std::min(age / half_life, most_half_lives)) : 1;
}

}  // namespace kinetrace
