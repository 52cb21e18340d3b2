#include "lib/prepare/well_log.hpp"
#include "tests/session/runs.hpp"

namespace kinetrace::testing {

TEST_CASE("the setup has each series' changes once, as they came to stand") {
  const RunSetup setup =
      prepared({RunDescription{
                    .channels = {"Erk"},
                    .inputs = {"stim:L", "inhibit:ERK"},
                    .samples = {{.name = "y", .series = "s"}, {.name = "z", .series = "s"}, {.name = "a"}},
                    .planned_inputs = {{0, 0, 5, 8}, {1, 0, 5, 8}, {1, 0, 7, 8}, {2, 0, 0, 0}, {2, 1, 5, 1}}},
                frame_at(0, {{1}, {1}, {1}}), Perturbation{"inhibit:ERK", 0.5, 5, {2}},
                frame_at(10, {{1}, {1}, {1}})})
          .setup;
  CHECK(setup.series == std::vector<Index>{1, 1, 0});
  CHECK(setup.additions == std::vector<InputChange>{{1, 0, 5, 8}, {2, 1, 5, 0.5}});
  REQUIRE(setup.targets.size() == 1);
  CHECK(setup.targets[0].input == 1);
}

TEST_CASE("a long plate's readings are thinned evenly, and alike in every well") {
  constexpr Index wells = 384;
  WellLog log(wells, 1);
  for (int cycle = 0; cycle < 1000; ++cycle) {
    for (Index well = 0; well < wells; ++well) log.add({well, 0, 1.0 * cycle, 1});
  }
  const std::vector<Reading> readings = log.readings();
  REQUIRE(readings.size() == std::size_t{wells} * 125);
  for (std::size_t index = 0; index < readings.size(); ++index) {
    REQUIRE(readings[index].sample == index / 125);
    REQUIRE(readings[index].time == 8.0 * (index % 125));
  }
}

}  // namespace kinetrace::testing
