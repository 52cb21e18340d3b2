#include "lib/pathway/graded_values.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace kinetrace::pathway {
namespace {

// How the prior spreads each quantity: q = f(centre + spread * parameter).
constexpr double relay_spread = 0.4;
constexpr double shift_spread = 0.3;
constexpr double drift_centre = -0.6;
constexpr double drift_spread = 0.5;
constexpr double efficacy_spread = 1.5;
constexpr double steepness_spread = 1.5;
constexpr double steepness_centre = 1;
constexpr double span_spread = 1.2;
constexpr double floor_spread = 1.2;
constexpr double share_spread = 0.6;
// No reading is trusted further than this share of its node's range, or exact data would stall the sampler.
constexpr double least_noise = 0.002;
constexpr double least_span = 0.8;
// Successive times' deviations have this correlation.
constexpr double persistence = 0.6;
constexpr double innovation = 0.8;  // sqrt(1 - persistence^2)

using TimeSeries = std::array<double, Training::most_times>;

double squash(double x) { return 1 / (1 + std::exp(-x)); }

TimeSeries deviations(std::span<const double> innovations) {
  TimeSeries path = {innovations[0]};
  for (std::size_t time = 1; time < innovations.size(); ++time)
    path[time] = persistence * path[time - 1] + innovation * innovations[time];
  return path;
}

void pull_back_deviations(const TimeSeries& slopes, double spread, std::span<double> gradient) {
  double carried = 0;
  for (std::size_t time = gradient.size(); time-- > 0;) {
    carried = persistence * carried + spread * slopes[time];
    gradient[time] = time == 0 ? carried : innovation * carried;
  }
}

/// The low level may lie below the least reading, by about its distance from zero.
double low_spread(const NodeRange& range) {
  return std::min(1.0, std::abs(range.least) / range.width) * 0.4 + 0.002;
}

/// The centre of an efficacy's logit, and its spread over time. Before the stimulus, an inhibitor may have
/// had time to act, or none.
std::pair<double, double> efficacy_prior(const Training& training, Index time) {
  return training.before_stimuli(time) ? std::pair(0.0, 3.0) : std::pair(2.5, 0.7);
}

Index family_of(const Term& term) { return static_cast<Index>(term.family); }

std::array<double, Term::families> drifts(std::span<const double> parameters) {
  std::array<double, Term::families> result{};
  for (Index family = 0; family < Term::families; ++family)
    result[family] = std::exp(drift_centre + drift_spread * parameters[family]);
  return result;
}

}  // namespace

GradedValues::GradedValues(const GradedNetwork& network)
    : steepness(network.training.problem.nodes),
      readouts(network.training.problem.nodes),
      times_(network.training.times.size()),
      weights_(network.terms.size() * times_),
      efficacies_(network.treatments * times_) {}

GradedParameters::GradedParameters(const GradedNetwork& network)
    : network_(network),
      times_(network.training.times.size()),
      treatments_(network.terms.size() * (1 + times_)),
      nodes_(treatments_ + network.treatments * (1 + times_)),
      readouts_(nodes_ + network.training.problem.nodes),
      shifts_(readouts_ + 4 * network.training.measured.size()),
      spreads_(shifts_ + Term::families),
      shared_noise_(spreads_ + Term::families) {}

std::vector<double> GradedParameters::starting_point(Random& random) const {
  std::vector<double> parameters(shared_noise_ + 1);
  for (double& parameter : parameters) parameter = 0.2 * random.normal();
  return parameters;
}

double GradedParameters::opening(std::span<const double> parameters, Index term) const {
  const Term& about = network_.terms[term];
  return parameters[term * (1 + times_)] + about.offset +
         shift_spread * parameters[shifts_ + family_of(about)];
}

void GradedParameters::to_values(std::span<const double> parameters, GradedValues& values) const {
  const Training& training = network_.training;
  const auto drift = drifts(parameters.subspan(spreads_));
  for (Index term = 0; term < network_.terms.size(); ++term) {
    const Term& about = network_.terms[term];
    const double r = opening(parameters, term);
    const bool relay = about.family == Term::Family::relay;
    if (!relay && r <= 0) {
      if (values.is_open(term)) std::ranges::fill(values.weights(term), 0);
      continue;
    }
    const TimeSeries path = deviations(parameters.subspan(term * (1 + times_) + 1, times_));
    const auto factor = static_cast<float>(relay ? about.scale : about.scale * r * r);
    const double exponent = relay ? relay_spread * (r - about.offset) : r;
    const std::span<float> weights = values.weights(term);
    for (Index time = 0; time < times_; ++time)
      weights[time] = factor * std::exp(static_cast<float>(exponent + drift[family_of(about)] * path[time]));
  }
  for (Index treatment = 0; treatment < network_.treatments; ++treatment) {
    const auto own = parameters.subspan(treatments_ + treatment * (1 + times_), 1 + times_);
    const TimeSeries path = deviations(own.subspan(1));
    for (Index time = 0; time < times_; ++time) {
      const auto [centre, spread] = efficacy_prior(training, time);
      values.efficacies(treatment)[time] =
          static_cast<float>(squash(centre + spread * path[time] + efficacy_spread * own[0]));
    }
  }
  for (Index node = 0; node < values.steepness.size(); ++node)
    values.steepness[node] = squash(steepness_centre + steepness_spread * parameters[nodes_ + node]);
  for (Index index = 0; index < training.measured.size(); ++index) {
    const Index node = training.measured[index];
    const NodeRange range = training.ranges[node];
    const auto own = parameters.subspan(readouts_ + 4 * index, 4);
    values.readouts[node] = {
        .low = range.least / range.width + low_spread(range) * (own[0] - 0.5),
        .span = least_span + std::exp(span_spread * own[1] - 0.3),
        .noise_floor = least_noise + 0.015 * std::exp(floor_spread * own[2]),
        .noise_share = 0.07 * std::exp(share_spread * own[3] + parameters[shared_noise_])};
  }
}

void GradedParameters::to_gradient(std::span<const double> parameters, const GradedValues& values,
                                   const GradedValues& slopes, std::span<double> gradient) const {
  const Training& training = network_.training;
  std::ranges::fill(gradient, 0);
  const auto drift = drifts(parameters.subspan(spreads_));
  TimeSeries by_time{};
  for (Index term = 0; term < network_.terms.size(); ++term) {
    if (!values.is_open(term)) continue;
    const Term& about = network_.terms[term];
    const Index family = family_of(about);
    const Index first = term * (1 + times_);
    const TimeSeries path = deviations(parameters.subspan(first + 1, times_));
    double total = 0;
    double by_drift = 0;
    for (Index time = 0; time < times_; ++time) {
      by_time[time] = slopes.weights(term)[time] * values.weights(term)[time];
      total += by_time[time];
      by_drift += by_time[time] * path[time];
    }
    gradient[spreads_ + family] += by_drift * drift[family] * drift_spread;
    pull_back_deviations(by_time, drift[family], gradient.subspan(first + 1, times_));
    gradient[first] =
        total * (about.family == Term::Family::relay ? relay_spread : 1 + 2 / opening(parameters, term));
    gradient[shifts_ + family] += shift_spread * gradient[first];
  }
  for (Index treatment = 0; treatment < network_.treatments; ++treatment) {
    const auto own = gradient.subspan(treatments_ + treatment * (1 + times_), 1 + times_);
    for (Index time = 0; time < times_; ++time) {
      const double efficacy = values.efficacies(treatment)[time];
      const double slope = slopes.efficacies(treatment)[time] * efficacy * (1 - efficacy);
      own[0] += efficacy_spread * slope;
      by_time[time] = slope * efficacy_prior(training, time).second;
    }
    pull_back_deviations(by_time, 1, own.subspan(1));
  }
  for (Index node = 0; node < values.steepness.size(); ++node) {
    const double steepness = values.steepness[node];
    gradient[nodes_ + node] = slopes.steepness[node] * steepness_spread * steepness * (1 - steepness);
  }
  for (Index index = 0; index < training.measured.size(); ++index) {
    const Index node = training.measured[index];
    const Readout& value = values.readouts[node];
    const Readout& slope = slopes.readouts[node];
    const auto own = gradient.subspan(readouts_ + 4 * index, 4);
    own[0] = slope.low * low_spread(training.ranges[node]);
    own[1] = slope.span * span_spread * (value.span - least_span);
    own[2] = slope.noise_floor * floor_spread * (value.noise_floor - least_noise);
    own[3] = slope.noise_share * share_spread * value.noise_share;
    gradient[shared_noise_] += slope.noise_share * value.noise_share;
  }
}

}  // namespace kinetrace::pathway
