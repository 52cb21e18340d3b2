// bench_responses TABLE: prints the CPU seconds of cleaning the readings and of finding their responses.
#include <fmt/core.h>

#include "adapters/open/open_run.hpp"
#include "lib/effects/find_responses.hpp"
#include "lib/engine/intake.hpp"
#include "tests/benchmarks/timing.hpp"

int main(int argc, char** argv) {
  using namespace kinetrace;
  if (argc != 2) return 2;
  const PreparedRun run = prepare_run(open_run(argv[1], {}).replay);
  const PreparedGroup& group = run.groups.front();
  const Experiment experiment{.species = static_cast<Index>(group.names.species.size()),
                              .series = static_cast<Index>(group.names.series.size()),
                              .inputs = group.inputs};
  OnHeap<History> history(experiment.species, static_cast<Index>(group.inputs.size()),
                          static_cast<Index>(group.observations.size()));
  std::vector<History::Id> last(experiment.series, History::none);
  for (const Observation& observation : group.observations) {
    const History::Id id = last[observation.series] =
        history->append({observation.series, observation.time, last[observation.series]});
    std::ranges::copy(observation.inputs, history->inputs(id).begin());
    std::ranges::copy(observation.inputs, history->inputs_before(id).begin());
    write_readings(observation, history->cells(id));
  }
  Workers workers;
  std::optional<CleanHistory> clean;
  std::vector<std::string> caveats;
  const double cleaning_s =
      testing::sorted_seconds(1, [&](std::size_t) { clean.emplace(*history, experiment, workers); })[0];
  const double finding_s = testing::sorted_seconds(
      2, [&](std::size_t) { find_responses(*clean, experiment, {}, workers, caveats); })[0];
  fmt::print("{} {}\n", cleaning_s, finding_s);
}
