#include "adapters/common/thread_workers.hpp"
#include "firmware_sim/score.hpp"
#include "tests/engine/table.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

constexpr sim::CellOptions small_cell{.seed = 3, .species = 6, .kinetics = sim::Kinetics::linear};
constexpr sim::AssayOptions small_assay{.series = 8, .points = 12, .reading_noise = 0.01};

double precision_of(const Results& results, const sim::CellOptions& cell = small_cell) {
  return sim::average_precision(results.edges, sim::Cell(cell).edges(), cell.species);
}

TEST_CASE("planted edges are found with their rates, from uneven steps and with readings missing") {
  CourseTable table = CourseTable::of(
      small_cell,
      {.series = 10, .points = 40, .interval_min = 2, .reading_noise = 0.01, .missing_share = 0.1});
  Random random(1);
  std::erase_if(table.rows, [&](const CourseTable::Row& row) { return row.time > 0 && random.chance(0.4); });
  CHECK(precision_of(table.results(Tempo::step)) > 0.8);
  const Results results = table.results(Tempo::refine);
  CHECK(precision_of(results) > 0.95);
  for (const Edge& truth : sim::Cell(small_cell).edges()) {
    CHECK(edge_of(results, truth.source, truth.target).weight == Approx(truth.weight).epsilon(0.35));
  }
}

TEST_CASE("data without noise do not turn the model's own error into edges") {
  const sim::CellOptions cell{
      .seed = GENERATE(1U, 2U), .species = 8, .kinetics = sim::Kinetics::linear, .process_noise = 0};
  const Results results =
      CourseTable::of(cell, {.series = 10, .points = 10, .reading_noise = 0}).results(Tempo::refine);
  const std::vector<Edge> truth = sim::Cell(cell).edges();
  const auto found = static_cast<std::size_t>(std::ranges::count_if(truth, [&](const Edge& edge) {
    return edge.source < 8 && edge_of(results, edge.source, edge.target).probability > 0.9;
  }));
  CHECK(found >= 9);
  CHECK(confident_links(results, 8) == found);
  CHECK(precision_of(results, cell) > 0.97);
}

TEST_CASE("a first reading that only looks like a spike is taken back once the network explains it") {
  Random random(GENERATE(1U, 2U));
  // Stepwise dynamics from far-flung starts: each species is pushed by the second before it, round a ring.
  std::array<std::array<double, 7>, 10> levels{};
  const CourseTable table = CourseTable::of(7, 10, 10, [&](Index series, Index time, Index column) {
    const std::array<double, 7> before = levels[series];
    for (Index i = 0; column == 0 && i < 7; ++i)
      levels[series][i] = time == 0 ? random.normal() : 0.5 * before[i] + 0.3 * before[(i + 5) % 7];
    return 5 + levels[series][column];
  });
  const Results results = table.results(Tempo::refine);
  CHECK(confident_links(results, 7) <= 8);
  for (Index i = 0; i < 7; ++i) CHECK(edge_of(results, (i + 5) % 7, i).probability > 0.9);
}

TEST_CASE("results do not depend on units") {
  const Tempo tempo = GENERATE(Tempo::step, Tempo::refine);
  CourseTable table = CourseTable::of(small_cell, small_assay);
  const Results before = table.results(tempo);
  // Powers of two change no digit, so the chains take the same path.
  for (CourseTable::Row& row : table.rows) {
    row.time *= 64;
    row.values[1] *= 0x1p30;
    row.values[2] *= 0x1p-20;
    row.inputs[0] *= 1024;
  }
  const Results after = table.results(tempo);
  for (const Edge& edge : before.edges) {
    const Edge same = edge_of(after, edge.source, edge.target);
    CHECK(same.probability == Approx(edge.probability).margin(1e-6));
    if (edge.source == 1 && edge.target == 2) CHECK(same.weight == Approx(edge.weight * 0x1p-56));
  }
}

TEST_CASE("the order of columns and series matters as little as the seed") {
  CourseTable table = CourseTable::of(small_cell, small_assay);
  const Results before = table.results(Tempo::refine);
  const Results reseeded = table.results(Tempo::refine, {.seed = 2});
  for (CourseTable::Row& row : table.rows) {
    std::ranges::reverse(row.values);
    row.series = table.series - 1 - row.series;
  }
  std::ranges::sort(table.rows, {},
                    [](const CourseTable::Row& row) { return std::pair(row.time, row.series); });
  const Results reordered = table.results(Tempo::refine);
  double by_seed = 0;
  double by_order = 0;
  for (const Edge& edge : before.edges) {
    if (edge.source >= 6) continue;
    by_seed += std::abs(edge_of(reseeded, edge.source, edge.target).probability - edge.probability) / 30;
    by_order +=
        std::abs(edge_of(reordered, 5 - edge.source, 5 - edge.target).probability - edge.probability) / 30;
  }
  CHECK(by_seed < 0.06);
  CHECK(by_order < 0.06);
}

TEST_CASE("refine gives the same bits on any number of threads, and nothing when cancelled") {
  const CourseTable table = CourseTable::of(small_cell, small_assay);
  OnHeap<Engine> engine(table.experiment());
  engine->step(table.observations());
  const auto snapshot = take_snapshot(*engine);
  std::atomic<bool> cancel = false;
  ThreadWorkers one(1);
  ThreadWorkers three(3, &cancel);
  const Results expected = *refine(*snapshot, one);
  const Results found = *refine(*snapshot, three);
  const auto numbers = [](const Edge& edge) {
    return std::tuple(edge.source, edge.target, edge.probability, edge.weight, edge.sd);
  };
  CHECK(std::ranges::equal(found.edges, expected.edges, {}, numbers, numbers));
  CHECK(std::ranges::equal(found.states, expected.states, {}, &Estimate::mean, &Estimate::mean));
  cancel = true;
  CHECK(!refine(*snapshot, three));
}

TEST_CASE("a prior raises an edge that the data leave open, and data overrule it") {
  Random random(4);
  std::array<std::array<double, 5>, 4> levels{};
  // Species 0 drives 2, and 1 drives it faintly. Species 3 and 4 are on their own.
  CourseTable table = CourseTable::of(5, 4, 60, [&](Index series, Index, Index column) {
    auto& x = levels[series];
    const double push = 0.6 * x[0] + 0.12 * x[1];
    for (Index i = 0; column == 0 && i < 5; ++i) x[i] = 0.7 * x[i] + random.normal() + (i == 2 ? push : 0);
    return x[column];
  });
  const Tempo tempo = GENERATE(Tempo::step, Tempo::refine);
  const double without = edge_of(table.results(tempo), 1, 2).probability;
  table.prior = {{1, 2, 0.8}, {3, 2, 0.8}, {0, 2, 0.001}};
  const Results results = table.results(tempo);
  CHECK(edge_of(results, 1, 2).probability > without + 0.1);
  CHECK(edge_of(results, 3, 2).probability < 0.6);
  CHECK(edge_of(results, 0, 2).probability > 0.9);
}

TEST_CASE("an inhibitor blocks what its species does, and is not taken for a regulator") {
  const CourseTable table =
      CourseTable::of(small_cell, {.series = 16, .points = 12, .inhibitors = 6, .reading_noise = 0.01});
  const Results results = table.results(Tempo::refine);
  CHECK(precision_of(results) > 0.95);
  for (const Edge& edge : results.edges) {
    if (edge.source >= 6 + small_cell.stimuli) CHECK(edge.probability < 0.5);
  }
}

TEST_CASE("a dose that spans decades and saturates is found") {
  Random random(6);
  const auto dose_of = [](Index series) { return series == 0 ? 0 : std::pow(10.0, series - 7.0); };
  CourseTable table = CourseTable::of(3, 8, 20, [&](Index series, Index time, Index column) {
    const double response = dose_of(series) / (dose_of(series) + 1e-4) * (1 - std::exp(-0.2 * time));
    return 1 + (column == 0 ? response : 0) + 0.03 * random.normal();
  });
  table.inputs.resize(1);
  for (CourseTable::Row& row : table.rows) row.inputs = {dose_of(row.series)};
  const Edge edge = edge_of(table.results(Tempo::refine), 3, 0);
  CHECK(edge.probability > 0.9);
  CHECK(edge.weight > 0);
}

TEST_CASE("gross errors and a mislabelled sample are set aside") {
  CourseTable table = CourseTable::of(small_cell, small_assay);
  const double clean = precision_of(table.results(Tempo::refine));
  table.rows[5 * 8 + 2].values[1] *= 4;
  table.rows[8 * 8 + 5].values[4] *= 0.1;
  for (double& value : table.rows[7 * 8 + 3].values) value *= 1.7;
  const Results results = table.results(Tempo::refine);
  const auto set_aside = [&](Index series, double time) {
    return std::ranges::count_if(results.outliers,
                                 [&](const Estimate& e) { return e.series == series && e.time == time; });
  };
  CHECK(set_aside(2, 25) == 1);
  CHECK(set_aside(5, 40) == 1);
  CHECK(set_aside(3, 35) == 6);
  CHECK(results.outliers.size() <= 9);
  CHECK(precision_of(results) > clean - 0.05);
}

TEST_CASE("in a run too long to fit whole, the earliest rows are smoothed and judged like the latest") {
  CourseTable table = CourseTable::of({.species = 4, .process_noise = 0.05}, {.series = 4, .points = 4400});
  const CourseTable clean = table;
  for (const std::size_t row : {std::size_t{202}, table.rows.size() - 202}) table.rows[row].values[1] *= 6;
  const Results results = table.results(Tempo::refine, {});
  REQUIRE(results.figures.at("fitted_observations") < 5000);
  for (const std::size_t row : {std::size_t{202}, table.rows.size() - 202}) {
    CHECK(std::ranges::count(results.outliers, table.rows[row].time, &Estimate::time) == 1);
    CHECK(results.states[row * 4 + 1].mean == Approx(clean.rows[row].values[1]).epsilon(0.25));
    CHECK(results.states[row * 4 + 2].sd < 0.1 * clean.rows[row].values[2]);
  }
}

TEST_CASE("two gross errors in a row are found wherever they are in a series") {
  const Index first = GENERATE(1, 2, 5, 9, 10);
  Random random(first);
  const CourseTable table = CourseTable::of(3, 8, 12, [&](Index series, Index time, Index column) {
    const bool wrong = series == 2 && column == 1 && (time == first || time == first + 1);
    return 1 + (wrong ? 2 : 0) + 0.05 * random.normal();
  });
  const Results results = table.results(Tempo::refine);
  REQUIRE(results.outliers.size() == 2);
  CHECK(results.outliers.front().time == first);
}

TEST_CASE("a brief response that several series share is not a gross error") {
  Random random(8);
  const CourseTable table = CourseTable::of(3, 12, 12, [&](Index series, Index time, Index column) {
    return 1 + (column == 0 && time == 6 && series < 3 ? 5 : 0) + 0.05 * random.normal();
  });
  for (const Tempo tempo : {Tempo::step, Tempo::refine}) CHECK(table.results(tempo).outliers.empty());
}

TEST_CASE("a saturated reading is a lower bound") {
  const CourseTable table = CourseTable::of(small_cell, {.series = 8, .points = 12, .saturation_level = 1.3});
  for (const Tempo tempo : {Tempo::step, Tempo::refine}) {
    const Results results = table.results(tempo);
    int above = 0;
    for (const Estimate& state : results.states) {
      const CourseTable::Row& row = table.rows[static_cast<Index>(state.time / 5) * 8 + state.series];
      if (row.flags[state.species] != Flag::saturated) continue;
      CHECK(state.mean >= row.values[state.species]);
      above += state.mean > 1.02 * row.values[state.species] ? 1 : 0;
    }
    CHECK(above > 0);
  }
}

TEST_CASE("curves that merely look alike give no confident edge, and the result says why") {
  Random random(9);
  std::vector<double> draws(4000);
  for (double& draw : draws) draw = random.uniform();
  const bool waves = GENERATE(true, false);
  const CourseTable table = CourseTable::of(40, 6, 16, [&](Index series, Index time, Index column) {
    const double wave = std::sin(time * (0.1 + 0.5 * draws[column]) + 7 * draws[100 * series + column + 100]);
    const double rise = (1 + series) * 0.3 * (1 - std::exp(-std::exp(-3 * draws[column]) * time));
    return 3 + (waves ? wave : rise) + 0.02 * random.normal();
  });
  const Results results = table.results(Tempo::refine);
  CHECK(confident_links(results, 40) == 0);
  CHECK(confident_links(table.results(Tempo::step), 40) == 0);
  CHECK(std::ranges::any_of(results.caveats, [](const std::string& text) {
    return text.find("can be sure") != std::string::npos;
  }));
}

TEST_CASE("far fewer rows than species give no confident edge") {
  Random random(10);
  const CourseTable table =
      CourseTable::of(150, 1, 8, [&](Index, Index, Index) { return std::exp(random.normal()); });
  for (const Tempo tempo : {Tempo::step, Tempo::refine}) {
    const Results results = table.results(tempo);
    CHECK(results.edges.front().probability < 0.5);
    CHECK_THAT(results.caveats.front(), mentions("cannot be identified"));
  }
}

}  // namespace
}  // namespace kinetrace::testing
