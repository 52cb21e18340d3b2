// bench_step SPECIES STEP...: for each STEP, the median and 99th percentile of the seconds that the 500 steps
// from it take, and the longest that a target has waited for a search. Then the seconds of one update of
// the running sums, and of streaming as much memory once.
#include <fmt/core.h>

#include <cstring>
#include <string>

#include "firmware_sim/assay.hpp"
#include "lib/engine/parts.hpp"
#include "tests/benchmarks/timing.hpp"

namespace kinetrace {
namespace {

void time_sums(const Dictionary& dictionary) {
  OnHeap<RunningSums> sums(RunningSums::Shape{dictionary.terms() + 1, dictionary.species});
  const std::vector<double> row(sums->row_width(), 1);
  std::vector<double> memory(sums->add_cost());
  const auto update = testing::sorted_seconds(200, [&](std::size_t) { sums->add(row, 1, 1); });
  const auto stream = testing::sorted_seconds(200, [&](std::size_t repeat) {
    std::memmove(memory.data() + repeat % 2 * 8, memory.data() + 8 - repeat % 2 * 8,
                 (memory.size() - 8) * sizeof(double));
  });
  fmt::print("{} {}\n", update[100], stream[100]);
}

void time_steps(Index species, std::span<char*> from_steps) {
  constexpr std::size_t timed = 500;
  // A pool of readings goes round and round, at ever later times.
  sim::Assay assay(sim::Cell({.species = species, .process_noise = 0.1}), {.series = 1, .points = 2000});
  std::vector<std::vector<double>> pool;
  while (!assay.finished()) {
    const std::span<const double> values = assay.read().front().values;
    pool.emplace_back(values.begin(), values.end());
  }
  OnHeap<Engine> engine(assay.experiment());
  std::size_t steps = 0;
  const auto step = [&](std::size_t) {
    const Observation observation{0, static_cast<double>(steps), pool[steps % pool.size()], assay.inputs(0)};
    engine->step({&observation, 1});
    ++steps;
  };
  for (const char* from : from_steps) {
    while (steps < std::stoul(from)) step(0);
    const std::vector<double> seconds = testing::sorted_seconds(timed, step);
    fmt::print("{} {} {}\n", seconds[timed / 2], seconds[timed * 99 / 100],
               EngineParts::of(*engine).network.search().longest_wait());
  }
  time_sums(EngineParts::of(*engine).network.dictionary());
}

}  // namespace
}  // namespace kinetrace

int main(int argc, char** argv) {
  kinetrace::time_steps(static_cast<kinetrace::Index>(std::stoul(argv[1])), std::span(argv, argc).subspan(2));
}
