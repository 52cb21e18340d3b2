#include "lib/engine/parts.hpp"
#include "lib/kernels/dense.hpp"
#include "tests/engine/table.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

TEST_CASE("the allocation counter would catch one") {
  if (!allocations_are_counted()) return;
  const std::size_t before = allocation_count();
  const auto number = std::make_unique<volatile int>(1);
  CHECK(allocation_count() == before + 1);
}

TEST_CASE("step never allocates, from the first step on") {
  const Index species = GENERATE(8, 100, 300, 1068);
  Random random(species);
  CourseTable table =
      CourseTable::of(species, 3, species <= 100 ? 100 : 25, [&](Index, Index time, Index column) {
        const bool missing = time % 2 == 1 && random.chance(0.05);
        return missing
                   ? no_value
                   : 2 + std::sin(0.3 * time + column) + random.normal() * (random.chance(0.01) ? 20 : 0.1);
      });
  table.inputs = {{Input::Kind::stimulus}, {Input::Kind::inhibitor, 1}};
  for (CourseTable::Row& row : table.rows)
    row.inputs = {row.time > 5 ? 1.0 : 0.0, row.series == 1 ? 0.9 : 0.0};
  // The history wraps round in the longer runs.
  OnHeap<Engine> engine(table.experiment(), Options{.half_life = 30, .history_capacity = 128});
  const std::vector<Observation> observations = table.observations();

  std::size_t accepted = 0;
  const std::size_t before = allocation_count();
  for (const Observation& observation : observations) accepted += engine->step({&observation, 1}).accepted;
  const std::size_t allocations = allocation_count() - before;
  CHECK(allocations == 0);
  CHECK(accepted == observations.size());
  CHECK(!engine->edges_into(0).empty());
  CHECK(!engine->couplings().empty());
  CHECK(!engine->suggestions().empty());
}

TEST_CASE("an engine runs on a static array at any address, and refuses steps if it is too small") {
  const CourseTable table = CourseTable::of({.species = 5}, {.series = 3, .points = 12});
  const Options options{.history_capacity = 64};
  OnHeap<Engine> expected(table.experiment(), options);
  expected->step(table.observations());

  static std::array<std::byte, 1U << 19U> buffer;
  const auto bytes = static_cast<std::size_t>(OnHeap<Engine>::bytes_needed(table.experiment(), options));
  REQUIRE(bytes < buffer.size() - 3);
  Arena arena({buffer.data() + 3, bytes});
  Engine engine(arena, table.experiment(), options);
  REQUIRE(arena.holds());
  for (const Observation& observation : table.observations()) engine.step({&observation, 1});
  CHECK(engine.digest() == expected->digest());

  for (const std::size_t too_few : {std::size_t{0}, bytes / 3, bytes - 200}) {
    Arena small({buffer.data(), too_few});
    Engine unusable(small, table.experiment(), options);
    CHECK(!small.holds());
    CHECK(unusable.step(table.observations()).accepted == 0);
  }
}

TEST_CASE("refused observations, reading results and refining leave no trace") {
  const CourseTable table = CourseTable::of({.species = 4}, {.series = 2, .points = 10});
  const Options options{.history_capacity = 64};
  OnHeap<Engine> clean(table.experiment(), options);
  clean->step(table.observations());

  OnHeap<Engine> engine(table.experiment(), options);
  const std::vector<double> not_numbers(table.inputs.size(), no_value);
  for (const Observation& good : table.observations()) {
    engine->step({&good, 1});
    std::vector<Observation> bad(6, good);
    for (Observation& observation : std::span(bad).subspan(1)) observation.time += 1;
    bad[1].series = table.series;
    bad[2].time = no_value;
    bad[3].values = good.values.first(3);
    bad[4].inputs = not_numbers;
    bad[5].time = -1;
    CHECK(engine->step(bad).refused == bad.size());
    Workers workers;
    if (good.time == 20) refine(*take_snapshot(*engine), workers);
    live_results(*engine);
  }
  CHECK(engine->digest() == clean->digest());
}

TEST_CASE("no kind of value or clock poisons a result") {
  Random random(7);
  CourseTable table = CourseTable::of(9, 3, 30, [&](Index series, Index time, Index column) -> double {
    const double ordinary = 1 + 0.1 * random.normal();
    const std::array<double, 9> kinds{ordinary,
                                      0,
                                      5,
                                      no_value,
                                      time < 20 ? no_value : 1e6 * ordinary,
                                      time == 11 ? HUGE_VAL : ordinary,
                                      time == 13 && series == 1 ? 1e29 : ordinary,
                                      1e-25 * ordinary,
                                      -ordinary};
    return kinds[column];
  });
  for (CourseTable::Row& row : table.rows)
    row.time = row.time < 15 ? row.time : row.time < 25 ? 1e9 + row.time : 2e9 + 1e-5 * row.time;
  for (const Tempo tempo : {Tempo::step, Tempo::refine}) {
    const Results results = table.results(tempo);
    REQUIRE(!results.edges.empty());
    for (const Edge& edge : results.edges)
      REQUIRE((edge.probability >= 0 && edge.probability < 0.9 && std::isfinite(edge.weight + edge.sd)));
    for (const Estimate& state : results.states) {
      if (state.time > 2e9 && state.species != 3) REQUIRE(std::isfinite(state.mean + state.sd));
      if (state.species == 3) REQUIRE(std::isnan(state.mean));
      if (state.species == 0) REQUIRE(state.mean == Approx(1).margin(0.5));
    }
  }
}

TEST_CASE("results stay finite when most readings are lost, or there is no noise at all") {
  const std::uint64_t seed = GENERATE(1, 2, 3, 4, 5, 6);
  const double noise = seed % 2 == 0 ? 0 : 0.02;
  const CourseTable table = CourseTable::of({.seed = seed, .species = 6, .process_noise = noise},
                                            {.series = 5,
                                             .points = 20,
                                             .reading_noise = noise,
                                             .missing_share = 0.3 * (seed % 3),
                                             .saturation_level = seed < 5 ? 1.02 : sim::never});
  for (const Tempo tempo : {Tempo::step, Tempo::refine}) {
    const Results results = table.results(tempo);
    for (const Edge& edge : results.edges) REQUIRE(std::isfinite(edge.probability + edge.weight + edge.sd));
    for (const Estimate& state : results.states) {
      if (!std::isnan(state.reading)) REQUIRE((std::isfinite(state.mean) && !std::isinf(state.sd)));
    }
  }
}

TEST_CASE("with a half-life, a rewired edge vanishes and its successor appears") {
  Random random(2);
  std::array<double, 4> now{};
  std::array<double, 4> before{};
  const CourseTable table = CourseTable::of(4, 1, 1200, [&](Index, Index time, Index column) {
    if (column == 0) before = now;
    return now[column] =
               0.5 * before[column] + random.normal() + (column == 3 ? 0.8 * before[time < 600 ? 0 : 1] : 0);
  });
  OnHeap<Engine> engine(table.experiment(), Options{.half_life = 60, .history_capacity = 2048});
  std::vector<EdgeEvent> events;
  for (const Observation& observation : table.observations()) {
    engine->step({&observation, 1});
    std::ranges::copy(engine->edge_events(), std::back_inserter(events));
  }
  const auto time_of = [&](EdgeEvent::Kind kind, Index source) {
    const auto last = std::find_if(events.rbegin(), events.rend(), [&](const EdgeEvent& event) {
      return event.edge.source == source && event.edge.target == 3 && event.kind == kind;
    });
    return last == events.rend() ? no_value : last->time;
  };
  CHECK(time_of(EdgeEvent::Kind::appeared, 0) < 100);
  CHECK(time_of(EdgeEvent::Kind::appeared, 1) == Approx(660).margin(60));
  CHECK(time_of(EdgeEvent::Kind::vanished, 0) == Approx(720).margin(120));
  CHECK(std::isnan(time_of(EdgeEvent::Kind::vanished, 1)));
  // Over twenty half-lives, an edge may come and go by chance.
  CHECK(events.size() <= 5);
}

void check_covariance_over(Index steps) {
  sim::Assay assay(sim::Cell({.species = 8, .process_noise = 0.1}),
                   {.series = 1, .points = steps, .missing_share = 0.05});
  OnHeap<Engine> engine(assay.experiment());
  for (Index step = 1; !assay.finished(); ++step) {
    engine->step(assay.read());
    if (step % 100 != 0) continue;
    std::array<double, 64> covariance{};
    for (Index i = 0; i < 64; ++i)
      covariance[i] = EngineParts::of(*engine).tracker.filter().covariance(0, i / 8, i % 8);
    REQUIRE(kernels::cholesky({covariance.data(), 8, 8}));
  }
}

TEST_CASE("the filter stays positive definite under the changing network") { check_covariance_over(3000); }
TEST_CASE("the filter stays positive definite over a million steps", "[.long]") {
  check_covariance_over(1000000);
}

}  // namespace
}  // namespace kinetrace::testing
