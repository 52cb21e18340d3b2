#include "adapters/session/shared_growth.hpp"

#include <cmath>

#include "lib/core/random.hpp"
#include "tests/session/runs.hpp"

namespace kinetrace::testing {
namespace {

constexpr Index green = 1;
constexpr Index red = 2;

/// Wells of density, green and red. An inducer that comes and goes may drive green, and green may drive red.
/// Otherwise both follow a fitness of their well, which is not measured.
std::vector<Event> reporter_plate(bool cascade) {
  constexpr Index wells = 16;
  RunDescription description{.instrument = Kind::plate_reader, .channels = {"OD600", "GFP", "mCherry"}};
  if (cascade) description.inputs = {"stim:inducer"};
  for (Index well = 0; well < wells; ++well)
    description.samples.push_back({.name = "A" + std::to_string(well + 1)});
  std::vector<Event> events{description};
  Random random(4);
  std::vector<std::array<double, 3>> cells(wells, {1, 1, 1});
  for (Index cycle = 0; cycle < 40; ++cycle) {
    std::vector<Numbers> rows;
    std::vector<InputChange> changes;
    for (Index well = 0; well < wells; ++well) {
      auto& [drive, g, r] = cells[well];
      const double density = 0.1 + 0.5 / (1 + std::exp(4 - 0.2 * cycle + 0.1 * well));
      const auto read = [&](double amount) { return amount * density * (1 + 0.01 * random.normal()); };
      rows.push_back({read(1), read(1000 * g), read(3000 * r)});
      if (cycle % 5 == 0) drive = random.uniform(0.2, 3);
      if (cascade) changes.push_back({well, 0, 600.0 * cycle, drive});
      r += 0.2 * ((cascade ? g : drive) - r) + 0.03 * random.normal();
      g += 0.5 * (drive - g) + 0.03 * random.normal();
    }
    Frame frame = frame_at(600.0 * cycle, rows);
    frame.inputs = changes;
    events.emplace_back(frame);
  }
  return events;
}

double probability_of(const GroupResults& group, Index source, Index target) {
  for (const Edge& edge : group.results.edges) {
    if (edge.source == source && edge.target == target) return edge.probability;
  }
  return 0;
}

TEST_CASE("reporters of one well are linked only if an input moved the source") {
  const InferOptions options{.refine = GENERATE(false, true)};
  Workers workers;
  const GroupResults alike = infer(replay_of(reporter_plate(false)), workers, options)->results.groups[0];
  CHECK(std::max(probability_of(alike, green, red), probability_of(alike, red, green)) < 0.5);
  CHECK(alike.edge_events.empty());
  const GroupResults driven = infer(replay_of(reporter_plate(true)), workers, options)->results.groups[0];
  CHECK(probability_of(driven, green, red) > 0.9);
  CHECK(probability_of(driven, red, green) < 0.5);
}

TEST_CASE("an input vouches for a reporter along a path, but not through the target itself") {
  constexpr Index input = 4;
  GroupResults group;
  group.results.edges = {{2, 3, 1}, {2, 1, 1}, {1, 2, 1}, {0, 1, 1}, {input, 1, 0.8}};
  discount_shared_growth({1, 2, 3}, 4, group);
  CHECK(probability_of(group, 1, 2) == 0.8);
  CHECK(probability_of(group, 2, 3) == 0.8);
  CHECK(probability_of(group, 2, 1) == 0.4);
  CHECK(probability_of(group, 0, 1) == 1);
  CHECK(std::ranges::is_sorted(group.results.edges, std::greater(), &Edge::probability));
}

}  // namespace
}  // namespace kinetrace::testing
