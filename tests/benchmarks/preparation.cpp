// bench_preparation WELLS CYCLES prints the CPU seconds to prepare a plate and to write its states.csv.
#include <fmt/core.h>

#include <string>

#include "adapters/export/tables.hpp"
#include "adapters/session/run.hpp"
#include "lib/core/random.hpp"
#include "tests/benchmarks/timing.hpp"

namespace kinetrace {
namespace {

/// Density and three reporters; every twelfth well is a blank.
Dataset random_plate(Index wells, Index cycles) {
  Dataset plate;
  plate.description = {.instrument = RunDescription::Instrument::plate_reader,
                       .channels = {"OD600", "a", "b", "c"}};
  for (Index well = 0; well < wells; ++well) {
    plate.description.samples.push_back(
        {.name = std::to_string(well),
         .role = well % 12 == 0 ? Sample::Role::blank : Sample::Role::measured});
  }
  Random random(1);
  for (Index cycle = 0; cycle < cycles; ++cycle) {
    Frame& frame = plate.frames.emplace_back();
    for (Index cell = 0; cell < 4 * wells; ++cell)
      frame.readings.push_back({cell % wells, cell / wells, 60.0 * cycle, random.uniform()});
  }
  return plate;
}

GroupResults as_states(const PreparedGroup& prepared) {
  GroupResults group{.names = prepared.names};
  for (const Observation& seen : prepared.observations) {
    for (Index species = 0; species < seen.values.size(); ++species) {
      const double value = seen.values[species];
      group.results.states.push_back({seen.series, species, seen.time, value, value / 10, value});
    }
  }
  return group;
}

}  // namespace
}  // namespace kinetrace

int main(int argc, char** argv) {
  using namespace kinetrace;
  if (argc != 3) return 2;
  const Run run = as_run(random_plate(std::stoul(argv[1]), std::stoul(argv[2])));
  PreparedRun prepared;
  const double prepare_s =
      testing::sorted_seconds(3, [&](std::size_t) { prepared = prepare_run(run.replay); })[0];
  const GroupResults group = as_states(prepared.groups[0]);
  fmt::print("{} {}\n", prepare_s,
             testing::sorted_seconds(3, [&](std::size_t) { states_csv({&group, 1}); })[0]);
}
