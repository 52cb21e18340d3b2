#pragma once
#include <cmath>

#include "lib/effects/responses.hpp"

namespace kinetrace {

/// A level at one dose, with the variance of its error.
struct DoseLevel {
  double dose = 0;
  double level = 0;
  double variance = 1;
};

/// level = bottom + rise dose^slope / (dose^slope + ec50^slope).
struct HillFit {
  /// The first level is at dose 0, and at least three follow by rising dose.
  explicit HillFit(std::span<const DoseLevel> levels);

  /// Of the likeliest curve.
  double level_at(double dose) const;

  /// A part that lies beyond what the doses can show is no_value.
  Bounded ec50;
  double slope = 1;

 private:
  struct Line {
    double log_ec50 = 0;
    double slope = 1;
    double bottom = 0;
    double rise = 0;
    double log_chance = -HUGE_VAL;
  };
  static Line line_through(std::span<const DoseLevel> levels, std::span<const double> log_doses,
                           double log_ec50, double log_slope);
  Line best_;
};

}  // namespace kinetrace
