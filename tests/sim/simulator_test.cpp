#include <cmath>
#include <set>

#include "firmware_sim/instrument.hpp"
#include "firmware_sim/score.hpp"
#include "lib/core/moments.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::sim {
namespace {

std::vector<Reading> all_readings(Instrument& instrument) {
  std::vector<Reading> readings;
  while (const auto event = instrument.next())
    std::ranges::copy(std::get<Frame>(*event).readings, std::back_inserter(readings));
  return readings;
}

/// How a quiet cell's levels move in the first instant after a small kick.
std::vector<double> first_response(const Cell& cell, Index kicked, double time, double blocked = 0) {
  constexpr double instant = 1e-3;
  Culture calm = cell.culture(0, time);
  calm.blocked[kicked] = blocked;
  Culture moved = calm;
  cell.kick(moved, kicked, 1e-4);
  const double displacement = moved.levels[kicked] - calm.levels[kicked];
  cell.advance(calm, time + instant);
  cell.advance(moved, time + instant);
  std::vector<double> slopes;
  slopes.reserve(calm.levels.size());
  for (std::size_t species = 0; species < calm.levels.size(); ++species)
    slopes.push_back((moved.levels[species] - calm.levels[species]) / displacement / instant);
  return slopes;
}

TEST_CASE("the true edges are the slopes of the cell's rates, before and after rewiring") {
  const Kinetics kinetics = GENERATE(Kinetics::linear, Kinetics::hill);
  const double time = GENERATE(0.0, 60.0);
  const Cell cell({.seed = 4, .kinetics = kinetics, .process_noise = 0, .rewire_time = 50});
  for (Index source = 0; source < 10; ++source) {
    std::vector<double> expected(10);
    for (const Edge& edge : cell.edges(time))
      if (edge.source == source) expected[edge.target] = edge.weight;
    const std::vector<double> slopes = first_response(cell, source, time);
    for (Index target = 0; target < 10; ++target)
      if (target != source) CHECK(slopes[target] == Approx(expected[target]).margin(1e-4));
  }
  CHECK(average_precision(cell.edges(0), cell.edges(60), 10) < 1);
}

TEST_CASE("an inhibitor blocks what a species does to others, not its level") {
  const Cell cell({.process_noise = 0});
  const Index source = cell.edges().front().source;
  const std::vector<double> slopes = first_response(cell, source, 0, 1);
  for (Index target = 0; target < 10; ++target)
    CHECK(std::abs(slopes[target]) == Approx(target == source ? 1000 : 0).epsilon(0.01).margin(1e-9));
}

TEST_CASE("a kicked cell returns to rest") {
  const Cell cell({.seed = GENERATE(1U, 2U, 3U),
                   .species = 40,
                   .parents = 3,
                   .kinetics = Kinetics::linear,
                   .process_noise = 0});
  Culture culture = cell.culture(0);
  for (Index species = 0; species < 40; ++species) cell.kick(culture, species, 1);
  cell.advance(culture, 3000);
  for (Index species = 0; species < 40; ++species)
    CHECK(culture.levels[species] == Approx(cell.resting_level(species)));
}

TEST_CASE("a hidden driver pushes its targets only while it is on") {
  const Cell cell({.process_noise = 0, .hidden_targets = 2});
  const Index target = cell.hidden_targets()[1];
  Culture culture = cell.culture(0);
  cell.advance(culture, 40);
  CHECK(culture.levels[target] == Approx(cell.resting_level(target)));
  cell.advance(culture, 50);
  CHECK(culture.levels[target] > 1.2 * cell.resting_level(target));
}

TEST_CASE("readings have the noise, gaps and outliers that were asked for") {
  Assay assay(Cell(), {.series = 20, .reading_noise = 0.05, .missing_share = 0.1, .outlier_share = 0.05});
  Moments errors;
  std::uint64_t gross = 0;
  while (!assay.finished()) {
    for (const Observation& seen : assay.read()) {
      for (Index species = 0; species < 10; ++species) {
        const double error = (seen.values[species] - assay.true_levels(seen.series)[species]) /
                             assay.cell().resting_level(species);
        if (std::abs(error) > 0.5) ++gross;
        if (std::abs(error) <= 0.5) errors.add(error);
      }
    }
  }
  CHECK(std::sqrt(errors.variance()) == Approx(0.05).epsilon(0.05));
  CHECK(gross == assay.counts().outliers);
  CHECK(gross == Approx(225).epsilon(0.2));
  CHECK(assay.counts().missing == Approx(500).epsilon(0.2));
}

TEST_CASE(
    "every instrument reads each series at each time once, and faults of the link leave the data alone") {
  using Kind = Instrument::Kind;
  const Kind kind = GENERATE(Kind::table, Kind::plate_reader, Kind::mass_spectrometer);
  const Assay assay(Cell(), {.series = 3, .points = 4});
  Instrument calm(assay, kind);
  Instrument troubled(assay, kind, {.loss = 0.5, .corruption = 0.5});
  for (int message = 0; message < 10; ++message) troubled.faults().next_message();
  const std::vector<Reading> readings = all_readings(calm);
  CHECK(std::ranges::equal(readings, all_readings(troubled), {}, &Reading::value, &Reading::value));
  std::set<std::tuple<Index, Index, double>> places;
  for (const Reading& reading : readings) places.emplace(reading.sample, reading.channel, reading.time);
  CHECK(places.size() == (kind == Kind::plate_reader ? 5 : 3) * 4 * 10);
}

TEST_CASE("every fault fires at about its rate") {
  FaultPlan plan({0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1});
  int jumps = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    plan.next_message();
    plan.next_reading_saturates();
    jumps += plan.next_clock_error() != 0 ? 1 : 0;
  }
  REQUIRE(plan.fired().size() == 8);
  CHECK(plan.fired().at("clock_jump") == static_cast<std::uint64_t>(jumps));
  // Loss strikes replies too.
  for (const auto& [name, count] : plan.fired())
    CHECK(count == Approx(name == "loss" ? 760 : 380).epsilon(0.2));
}

TEST_CASE("average precision counts ties as one step and omitted pairs as chance") {
  const std::vector<Edge> truth = {{0, 1}, {1, 2}, {2, 3}, {4, 0}};
  const std::vector<Edge> found = {{0, 1, 0.9}, {4, 1, 0.8}, {1, 2, 0.5}, {3, 2, 0.5}};
  CHECK(average_precision(found, truth, 4) == Approx((1 + 2.0 / 3 + 3.0 / 12) / 3));
}

}  // namespace
}  // namespace kinetrace::sim
