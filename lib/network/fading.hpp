#pragma once
// Cells stop answering a ligand that stays. Without a term for that, a transient response could only be
// explained by inventing feedback from some slower species.
#include <array>
#include <cmath>

#include "lib/network/scale.hpp"

namespace kinetrace {

/// The times over which the regressions let a stimulus fade, in units of Pace::first_step. People choose that
/// interval to catch the fastest response that they expect.
inline constexpr std::array<double, 3> fading_times{1.5, 6, 24};
using Fading = std::array<double, fading_times.size()>;

/// The mean share of a stimulus that is still felt over an interval that ends `age` after it was given.
inline Fading still_felt(const Pace& pace, double age, double interval) {
  Fading shares{};
  const double lasted = std::min(interval, age);
  for (std::size_t which = 0; which < shares.size(); ++which) {
    const double lifetime = fading_times[which] * pace.first_step;
    const double left = (age - lasted) / lifetime < 30 ? std::exp((lasted - age) / lifetime) : 0;
    shares[which] = lasted > 0 ? left * Decay(lasted / lifetime).mean : 1;
  }
  return shares;
}

/// For the steps, which offer fading only where series start from one rest: elsewhere it stands in for
/// regulators.
inline Fading still_felt_live(const Pace& pace, double age, double interval) {
  return pace.from_rest ? still_felt(pace, age, interval) : Fading{};
}

}  // namespace kinetrace
