#include <algorithm>

#include "firmware_sim/cell.hpp"
#include "lib/design/pooling.hpp"
#include "lib/engine/snapshot.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

constexpr Index pooled_species = 40;
constexpr Index pooled_channels = 24;

/// Twelve kicked series of a continuous cell, whose species are the first of forty in the sums.
Results refined_at(const sim::Cell& cell, const std::vector<double>& times) {
  constexpr Index series = 12;
  const std::vector<MeasurementWeight> matrix = design_measurement_matrix(pooled_species, pooled_channels, 3);
  Random random(5);
  std::vector<sim::Culture> cultures;
  std::vector<double> starts;
  for (Index index = 0; index < series; ++index) {
    sim::Culture& culture = cultures.emplace_back(cell.culture(index));
    for (Index species = 0; species < cell.options().species; ++species)
      cell.kick(culture, species, random.uniform(-0.8, 0.8));
    starts.insert(starts.end(), culture.levels.begin(), culture.levels.end());
    starts.resize((index + 1) * pooled_species, 1);
  }
  OnHeap<Engine> engine(Experiment{.species = pooled_species,
                                   .series = series,
                                   .channels = pooled_channels,
                                   .measurement_matrix = matrix,
                                   .initial_states = starts});
  for (const double time : times) {
    for (Index index = 0; index < series; ++index) {
      cell.advance(cultures[index], time);
      std::vector<double> sums(pooled_channels);
      for (double& sum : sums) sum = 0.002 * random.normal();
      for (const auto& [channel, species, weight] : matrix)
        sums[channel] += weight * (species < cell.options().species ? cultures[index].levels[species] : 1);
      const Observation observation{index, time, sums};
      engine->step({&observation, 1});
    }
  }
  Workers workers;
  return refine(*take_snapshot(*engine), workers).value();
}

TEST_CASE("combined measurements give the same rates whatever the lengths of the steps") {
  const sim::Cell cell({.seed = GENERATE(1U, 2U, 3U),
                        .species = 6,
                        .stimuli = 0,
                        .kinetics = sim::Kinetics::linear,
                        .process_noise = 0.005});
  const std::vector<double> times =
      GENERATE(std::vector<double>{0, 1, 2, 3, 8, 13, 18, 48, 78},
               std::vector<double>{0, 2, 5, 15, 30, 60, 120}, std::vector<double>{0, 15, 30, 45, 60});
  const std::vector<Edge> truth = cell.edges();
  std::size_t found = 0;
  for (const Edge& edge : refined_at(cell, times).edges) {
    const auto real = std::ranges::find_if(
        truth, [&](const Edge& other) { return other.source == edge.source && other.target == edge.target; });
    if (real == truth.end()) {
      CHECK(edge.probability < 0.9);
    } else if (edge.probability > 0.9) {
      ++found;
      CHECK(edge.weight == Approx(real->weight).epsilon(0.08));
    }
  }
  CHECK(found == truth.size());
}

}  // namespace
}  // namespace kinetrace::testing
