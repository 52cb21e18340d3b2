#pragma once
// The families of terms: what can become of a signal on its way from a source to a cycle. A family has
//
//   suits(link)               whether such a link has it
//   normals, from(link, z)    its prior, as a function of so many standard normal numbers
//   shape(...)                its effect on a signal from 0 to 1, in place, for many conditions at once
//   equation(writer, signal)  the same as a formula, for model.sbml
//
// To try another, write it here and list it in Families. The fit, predictions and exports then use it, and
// tests/engine/cycle_test.cpp checks that its two forms agree.
#include <cmath>
#include <optional>
#include <tuple>

#include "lib/core/observation.hpp"
#include "lib/kernels/cycle.hpp"
#include "lib/model/signals.hpp"

namespace kinetrace {

/// What is known of a link before it is fitted.
struct LinkFacts {
  bool from_species = false;
  bool from_stimulus = false;
  /// It acts through a protein that was not measured.
  bool relayed = false;
  /// As in the source's SignalUnits.
  double lowest = 1;
  /// Priors of rates are in this unit of time.
  double time_scale = 1;
};

struct LogNormal {
  /// `spread` is the standard deviation of the logarithm.
  double median, spread;
  float operator()(double normal) const { return static_cast<float>(median * std::exp(spread * normal)); }
  /// A share between 0 and 1 whose odds have this distribution.
  float share(double normal) const { return 1 / (1 + 1 / (*this)(normal)); }
};

/// The prior of the rate of a cycle, measured or not.
inline float cycle_rate_from(double normal, double time_scale) {
  return LogNormal{2 / time_scale, 1.1}(normal);
}

/// The effect of an input with several doses levels off.
struct Saturation {
  /// The dose that gives about half the effect of the largest, as a share of that.
  float half_dose = 1;

  static bool suits(const LinkFacts& link) { return !link.from_species && link.lowest < 0.99; }
  static constexpr Index normals = 1;
  static Saturation from(const LinkFacts& link, const double* z) {
    return {LogNormal{std::sqrt(link.lowest), 1 - 0.3 * std::log(link.lowest)}(z[0]) + 1e-6F};
  }
  void shape(const Signals& signals, Waveform& signal, Waveform& /*scratch*/) const {
    kernels::saturate_waveform(signals.view(signal), half_dose, signal.data());
  }
  auto equation(auto& writer, const auto& signal) const {
    const auto half = writer.scale("half_dose", half_dose);
    return signal * (1 + half) / (half + signal);
  }
};

/// A receptor stops answering its stimulus.
struct Desensitisation {
  float rate = 0;
  /// Of the signal, in the end.
  float lost_share = 0;

  static bool suits(const LinkFacts& link) { return link.from_stimulus; }
  static constexpr Index normals = 2;
  static Desensitisation from(const LinkFacts& link, const double* z) {
    return {LogNormal{0.4 / link.time_scale, 1.4}(z[0]), LogNormal{7.4, 2}.share(z[1])};
  }
  void shape(const Signals& signals, Waveform& signal, Waveform& scratch) const {
    kernels::follow_waveform(signals.view(signal), signals.steps.data(), rate, scratch.data());
    kernels::mix_waveform(signals.view(scratch), -lost_share, 1, 0, nullptr, signal.data());
  }
  auto equation(auto& writer, const auto& signal) const {
    const auto adapted = writer.follower("adapted", rate, signal);
    return writer.at_least_zero(signal - writer.share("faded_share", lost_share) * adapted);
  }
};

/// The signal activates an unmeasured cycle, which then acts in its place.
struct Relay {
  float weight = 1;
  kernels::CycleRates rates;

  static bool suits(const LinkFacts& link) { return link.relayed; }
  static constexpr Index normals = 2;
  static Relay from(const LinkFacts& link, const double* z) {
    return {LogNormal{1.5, 0.6}(z[0]), {.rate = cycle_rate_from(z[1], link.time_scale), .saturation = 1}};
  }
  void shape(const Signals& signals, Waveform& signal, Waveform& scratch) const {
    kernels::mix_waveform(signals.view(signal), weight, 0, 0, nullptr, scratch.data());
    kernels::run_cycle(signals.view(scratch), nullptr, signals.steps.data(), rates, signal.data());
  }
  auto equation(auto& writer, const auto& signal) const {
    return writer.cycle("relay", rates, writer.scale("weight_relay", weight) * signal);
  }
};

/// Those that one link has, in the order in which they act.
using Families = std::tuple<std::optional<Saturation>, std::optional<Desensitisation>, std::optional<Relay>>;

void for_each_present(const Families& families, const auto& visit) {
  std::apply([&](const auto&... family) { ((family ? visit(*family) : void()), ...); }, families);
}

/// Calls visit(place) for the place in `families` of each family that suits the link.
void for_each_suited(Families& families, const LinkFacts& link, const auto& visit) {
  const auto if_suited = [&]<class Family>(std::optional<Family>& place) {
    if (Family::suits(link)) visit(place);
  };
  std::apply([&](auto&... places) { (if_suited(places), ...); }, families);
}

}  // namespace kinetrace
