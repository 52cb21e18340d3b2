#pragma once
#include <cmath>
#include <vector>

#include "lib/core/findings.hpp"
#include "lib/core/random.hpp"
#include "lib/design/pooling.hpp"

namespace kinetrace::testing {

struct PooledOptions {
  Index species = 60;
  Index channels = 30;
  /// The first so many species. Each is driven by the one before it, and the first by the last species.
  Index moving = 8;
  Index series = 4;
  Index points = 5;
  double noise = 0.01;
  double missing_share = 0;
  /// Of the still species, only the last starts above zero.
  bool sparse_start = false;
};

/// x' = A x + noise, read through a low-density matrix.
struct PooledCell {
  explicit PooledCell(const PooledOptions& given)
      : options(given), matrix(design_measurement_matrix(given.species, given.channels, 4)) {
    Random random(7);
    for (Index target = 0; target < options.moving; ++target) {
      own.push_back(random.uniform(0.3, 0.8));
      edges.push_back(
          {(target + options.species - 1) % options.species, target, 1, random.uniform(0.1, 0.5)});
    }
    for (Index index = 0; index < options.series * options.species; ++index) {
      const bool zero = options.sparse_start && (index + 1) % options.species > options.moving;
      starts.push_back(zero ? 0 : 100 + 30 * random.normal());
    }
    for (Index row = 0; row < options.series * options.points; ++row) {
      levels.push_back(row < options.series ? start_of(row) : next(levels[row - options.series], random));
      readings.push_back(read(levels.back(), random));
    }
  }

  Experiment experiment(bool with_starts = true) const {
    return {.species = options.species,
            .series = options.series,
            .channels = options.channels,
            .measurement_matrix = matrix,
            .initial_states = std::span(starts).first(with_starts ? starts.size() : 0)};
  }

  std::vector<Observation> frame(Index point) const {
    std::vector<Observation> observations;
    observations.reserve(options.series);
    for (Index series = 0; series < options.series; ++series)
      observations.push_back({series, 1.0 * point, readings[point * options.series + series]});
    return observations;
  }

  double rmse(std::span<const Estimate> states) const {
    double sum = 0;
    for (const Estimate& state : states)
      sum += std::pow(
          state.mean - levels[std::lround(state.time) * options.series + state.series][state.species], 2);
    return std::sqrt(sum / static_cast<double>(states.size()));
  }

  PooledOptions options;
  std::vector<MeasurementWeight> matrix;
  std::vector<Edge> edges;
  std::vector<double> own;
  std::vector<double> starts;
  /// By time, then series.
  std::vector<std::vector<double>> levels;
  std::vector<std::vector<double>> readings;

 private:
  std::vector<double> start_of(Index series) const {
    const auto first = starts.begin() + std::ptrdiff_t{series} * options.species;
    return {first, first + options.species};
  }

  std::vector<double> next(const std::vector<double>& now, Random& random) const {
    std::vector<double> then = now;
    for (const Edge& edge : edges)
      then[edge.target] = own[edge.target] * now[edge.target] + edge.weight * now[edge.source];
    for (double& level : then) level += options.noise * random.normal();
    return then;
  }

  std::vector<double> read(const std::vector<double>& now, Random& random) const {
    std::vector<double> sums(options.channels);
    for (const MeasurementWeight& entry : matrix) sums[entry.channel] += entry.weight * now[entry.species];
    for (double& sum : sums)
      sum += random.chance(options.missing_share) ? no_value : options.noise * random.normal();
    return sums;
  }
};

}  // namespace kinetrace::testing
