#include "lib/engine/parts.hpp"
#include "tests/engine/table.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

TEST_CASE("rows that leave the history are kept as means, finest after a treatment") {
  constexpr Index times = 1500;
  constexpr double treated_at = 600;
  CourseTable table =
      CourseTable::of(1, 2, times, [](Index series, Index time, Index) { return 3.0 * time + series; });
  table.inputs = {{}};
  for (CourseTable::Row& row : table.rows) row.inputs = {row.time >= treated_at ? 1.0 : 0.0};
  OnHeap<Engine> engine(table.experiment(), Options{.history_capacity = 512});
  engine->step(table.observations());
  REQUIRE(EngineParts::of(*engine).early.dropped() == 0);
  const auto whole = EngineParts::of(*engine).early.whole_run(EngineParts::of(*engine).history);
  const History& history = **whole;
  CHECK(history.size() < 512 + 128);
  std::size_t readings = 0;
  std::size_t just_after = 0;
  for (History::Id id = 0; id < history.end(); ++id) {
    const History::Entry& entry = history.entry(id);
    // The mean of a straight line lies on it.
    CHECK(history.cells(id)[0].reading == Approx(3 * entry.time + entry.series));
    CHECK(history.inputs(id)[0] == (entry.time >= treated_at ? 1 : 0));
    CHECK((id < 2 || history.entry(entry.previous).time < entry.time));
    readings += history.cells(id)[0].replicates;
    just_after += entry.time >= treated_at && entry.time < treated_at + 6 ? 1 : 0;
  }
  CHECK(readings == 2 * times);
  CHECK(just_after == 2 * 6);
}

TEST_CASE("with no room for more summaries, the earliest stay and the rest are counted") {
  const CourseTable table =
      CourseTable::of(3, 40, 3, [](Index series, Index time, Index) { return series + time; });
  const Results results = table.results(Tempo::refine, {.history_capacity = 64});
  CHECK(results.states.size() == 64 * 3);
  CHECK(results.figures.at("fitted_observations") == 64 + 16);
  CHECK_THAT(results.caveats.front(), mentions("no room for 40"));
}

TEST_CASE("a run of many times the history's length keeps the edges of its first response") {
  const sim::CellOptions cell{.seed = 3, .species = 6};
  const CourseTable table = CourseTable::of(cell, {.series = 12, .points = 600, .interval_min = 3});
  const Results whole = table.results(Tempo::refine, {.history_capacity = 8192});
  const Results summarised = table.results(Tempo::refine, {.history_capacity = 2048});
  REQUIRE(confident_links(whole, 6) >= 7);
  CHECK(confident_links(summarised, 6) + 1 >= confident_links(whole, 6));
  for (const Edge& edge : summarised.edges) {
    if (edge.probability > 0.9) CHECK(edge_of(whole, edge.source, edge.target).probability > 0.5);
  }
}

}  // namespace
}  // namespace kinetrace::testing
