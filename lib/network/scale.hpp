#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "lib/core/decay.hpp"
#include "lib/core/observation.hpp"
#include "lib/kernels/hill.hpp"

namespace kinetrace {

enum class Transform : std::uint8_t { identity, square_root, logarithm };
inline constexpr std::array transforms{Transform::identity, Transform::square_root, Transform::logarithm};
using ByTransform = std::array<double, transforms.size()>;

/// Each is a Box-Cox transform of 1 + x with this power, and a straight line below zero.
constexpr double power_of(Transform transform) { return 1 - 0.5 * static_cast<int>(transform); }
inline double transformed(Transform transform, double x) {
  if (transform == Transform::identity || x <= 0) return x;
  return transform == Transform::square_root ? 2 * (std::sqrt(1 + x) - 1) : std::log(1 + x);
}

/// A regulator enters the dictionary as its level and as Hill functions of its amount.
inline constexpr Index hill_shapes = 3;
inline constexpr Index shape_count = 1 + hill_shapes;

/// How one species' amounts, in the units of the data, become levels: transformed to steady the noise, and
/// standardised. Every part is proportional to the data, so that levels do not depend on units.
struct Scale {
  /// Without a reading to go by, every level is 0.
  bool known = false;
  Transform transform = Transform::identity;
  /// The transform acts on amount / knee.
  double knee = 1;
  double centre = 0;
  double spread = 1;
  /// amount_per_level() at the centre.
  double typical_unit = 1;

  /// Hill term k is hill(steepness[k] u), with u the amount above `origin`, in knees.
  double origin = 0;
  std::array<double, hill_shapes> steepness{1, 1, 1};
  /// Of each shape over the data: its mean, and its least-squares slope against the level.
  std::array<double, shape_count> shape_mean{};
  std::array<double, shape_count> shape_slope{1, 0, 0, 0};

  /// The variance of a level's change over one step, and the share of it that is reading noise.
  double step_variance = 1;
  double noise_share = 0.5;
  /// The standard deviation of that change, by a quantile, so that gross errors do not count.
  double usual_step = 1;

  double reading_variance() const { return std::max(noise_share, 0.02) * step_variance / 2; }

  double transformed(double amount) const { return kinetrace::transformed(transform, amount / knee); }
  double level(double amount) const { return known ? (transformed(amount) - centre) / spread : 0 * amount; }
  double level_or_typical(double amount) const { return std::isnan(amount) ? 0 : level(amount); }

  double amount(double level) const {
    const double y = centre + spread * level;
    if (transform == Transform::identity || y <= 0) return knee * y;
    return knee * (transform == Transform::square_root ? y + y * y / 4 : std::exp(std::min(y, 60.0)) - 1);
  }

  double amount_per_level(double amount) const {
    const double x = 1 + std::max(amount / knee, 0.0);
    const double growth = transform == Transform::identity      ? 1
                          : transform == Transform::square_root ? std::sqrt(x)
                                                                : x;
    return knee * spread * growth;
  }

  /// The centred shapes of a regulator at `level_now`, of whose effect the share `blocked` is inhibited.
  std::array<double, shape_count> shapes(double level_now, double blocked = 0) const {
    const double amount_now = acting_amount(level_now, blocked);
    std::array<double, shape_count> values{shape(0, level_now, blocked)};
    for (Index k = 1; k < shape_count; ++k) values[k] = hill(k, amount_now);
    return values;
  }
  double shape(Index which, double level_now, double blocked) const {
    if (which > 0) return hill(which, acting_amount(level_now, blocked));
    return blocked == 0 ? level_now : level(origin + (amount(level_now) - origin) * (1 - blocked));
  }
  /// The u of the Hill terms. Each has long saturated at the bound, which a float can hold.
  double acting_amount(double level_now, double blocked) const {
    return std::clamp((amount(level_now) - origin) * (1 - blocked) / knee, 0.0, 1e30);
  }
  double hill(Index which, double acting) const {
    return kernels::hill(steepness[which - 1] * acting) - shape_mean[which];
  }
};

/// What is chosen from the data for all species together.
struct Pace {
  /// The median time between a series' observations. Until there is one, every interval counts as one step.
  double step = 1;
  bool known = false;
  /// The time from a series' first observation to its second, as far as the history shows; else the step.
  double first_step = 1;
  /// The share of a displacement that is left after that step.
  double persistence = 0.7;
  double noise_share = 0.5;
  /// The correlation of successive steps, if positive: 0 for a random walk, 1 for a straight line.
  double smoothness = 0;
  Transform transform = Transform::identity;
  /// Series start alike and several get the same stimuli, or it is too early to tell. Then the treatments
  /// decide the curves, and a species that merely answers them sooner can pass for a regulator.
  bool from_rest = false;

  /// Where in an interval regulators are read, from 0 at its start. For smooth curves the middle is right.
  double lead() const { return std::min(smoothness, 0.5); }
  /// How many independent steps so many rows are worth.
  double independent(double rows) const { return rows * (1 - smoothness) / (1 + smoothness); }
  double steps_in(double interval) const { return known ? interval / step : 1; }
  /// How much a steady push moves a level over `interval`, relative to one median step: the integral form
  /// of the rate equation, (1 - exp(-rate interval)) / (1 - exp(-rate step)).
  double reach(double interval) const { return built_up(-std::log(persistence), interval); }
  /// The same for the variance that random pushes add.
  double diffusion(double interval) const { return built_up(-2 * std::log(persistence), interval); }
  double built_up(double rate, double interval) const {
    return Decay(rate * steps_in(interval)).lost / Decay(rate).lost;
  }
};

}  // namespace kinetrace
