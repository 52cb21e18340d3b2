#include "adapters/common/thread_workers.hpp"
#include "adapters/export/tables.hpp"
#include "tests/session/runs.hpp"

namespace kinetrace::testing {
namespace {

TEST_CASE("refining beside the steps gives what refining after them does") {
  std::vector<Event> events = simulated(GENERATE(Kind::table, Kind::plate_reader));
  // A short history wraps round, and a late frame makes the session go back.
  described(events).settings += GENERATE("", "\n[engine]\nhistory_capacity = 32\n");
  if (GENERATE(false, true)) std::swap(events[3], events[6]);
  frame_in(events, 8).readings[1].flag = Flag::missing;
  frame_in(events, 12).readings[2].value *= 30;
  const auto files = [](const RunResults& results) {
    return edges_csv(results.groups) + states_csv(results.groups) + edge_history_csv(results.groups) +
           suggestions_csv(results.groups) + couplings_csv(results.groups);
  };
  Workers one;
  ThreadWorkers three(3);
  const RunResults after = *refine(*run_steps(replay_of(events), one)->snapshot(), one);
  CHECK((files(infer(replay_of(events), three)->results) == files(after)));
}

TEST_CASE("a run too long to defer can be cancelled while it catches up") {
  /// A replay asks once for each event, so further questions come from the steps.
  struct Impatient : Workers {
    bool cancelled() const override { return ++questions > events + 1; }
    mutable std::size_t questions = 0;
    std::size_t events = 0;
  } workers;
  constexpr std::size_t wells = 1000;
  constexpr std::size_t frames = 2000;
  const EventReplay replay = [&](const std::function<void(const Event&)>& take) {
    RunDescription description{.channels = {"a"}};
    for (std::size_t well = 0; well < wells; ++well)
      description.samples.push_back({.name = std::to_string(well)});
    take(description);
    const std::vector<Numbers> rows(wells, {1});
    while (++workers.events <= frames) take(frame_at(static_cast<double>(workers.events), rows));
  };
  CHECK(!infer(replay, workers));
  CHECK(workers.events < frames);
}

}  // namespace
}  // namespace kinetrace::testing
