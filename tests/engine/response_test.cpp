// What is not biology must neither make edges nor hide them.
#include <Eigen/Cholesky>

#include "firmware_sim/score.hpp"
#include "lib/response/curve.hpp"
#include "tests/engine/table.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

constexpr sim::CellOptions plain_cell{.seed = 5, .species = 8};

/// True and false edges between species above 0.9.
std::pair<std::size_t, std::size_t> sure_edges(const Results& results, const sim::CellOptions& cell) {
  const auto right =
      static_cast<std::size_t>(std::ranges::count_if(sim::Cell(cell).edges(), [&](const Edge& edge) {
        return edge.source < cell.species && edge_of(results, edge.source, edge.target).probability > 0.9;
      }));
  return {right, confident_links(results, cell.species) - right};
}

TEST_CASE("a curve is the posterior mean of the Gaussian process that its variances describe") {
  OnHeap<History> history(Index{1}, Index{1}, Index{24});
  for (const double time : {0.0, 1.0, 3.0, 10.0, 30.0, 60.0}) {
    for (Index series = 0; series < 4; ++series) {
      const History::Id id = history->append({series, time, time == 0 ? History::none : history->end() - 4});
      history->inputs(id)[0] = history->inputs_before(id)[0] = series;
    }
  }
  const Conditions conditions(*history);
  REQUIRE(conditions.size() == 4);
  const Eigen::VectorXd counts{{1, 1, 2, 2, 3, 1}};
  const TimeModes time(conditions, counts, 0.3, 0.5);
  const Eigen::MatrixXd patterns = treatment_patterns(conditions);
  Random random(2);
  Curve curve{.observed = ByCell(4, 6), .counts = Eigen::VectorXd{{1, 2, 1, 3}} * counts.transpose()};
  for (Eigen::Index cell = 0; cell < 24; ++cell)
    curve.observed(cell) = 0.1 * random.normal() + (cell % 4 > 1 ? std::sin(cell / 8.0) : 0);
  curve.fit(patterns, time, 5);

  const Eigen::MatrixXd over_conditions =
      patterns * curve.pattern_variances.asDiagonal() * patterns.transpose();
  const Eigen::MatrixXd from_modes = counts.cwiseInverse().asDiagonal() * time.to_modes;
  const Eigen::MatrixXd over_time = from_modes * time.variances.asDiagonal() * from_modes.transpose();
  const Eigen::MatrixXd prior = Eigen::MatrixXd::NullaryExpr(24, 24, [&](Eigen::Index a, Eigen::Index b) {
    return over_conditions(a % 4, b % 4) * over_time(a / 4, b / 4);
  });
  Eigen::MatrixXd covariance = prior;
  for (Eigen::Index cell = 0; cell < 24; ++cell)
    covariance(cell, cell) += curve.noise_variance / curve.counts(cell);
  const Eigen::VectorXd expected =
      prior * covariance.llt().solve((curve.observed.reshaped().array() - curve.rest).matrix());
  for (Eigen::Index cell = 0; cell < 24; ++cell)
    CHECK(curve.fitted(cell) == Approx(curve.rest + expected[cell]).margin(1e-8));

  // The rest has a flat prior, for which a very wide one stands in.
  const Eigen::MatrixXd wide = prior.array() + 1e4;
  const Eigen::MatrixXd left = wide - wide * (covariance.array() + 1e4).matrix().llt().solve(wide);
  const ByCell variances = curve.fitted_variances(patterns, time);
  for (Eigen::Index cell = 0; cell < 24; ++cell)
    CHECK(variances(cell) == Approx(left(cell, cell)).epsilon(1e-3));
}

TEST_CASE("a run can be refined from its first time on") {
  const Index points = GENERATE(1, 2, 3);
  CourseTable table = CourseTable::of(plain_cell, {.series = 4, .points = points});
  for (CourseTable::Row& row : table.rows) std::ranges::fill(row.inputs, row.series % 2);
  const Results results = table.results(Tempo::refine);
  CHECK(results.figures.at("bleaching_removed") == 0);
  CHECK(sure_edges(results, plain_cell).second == 0);
  for (const Estimate& state : results.states) CHECK(std::isfinite(state.mean));
}

TEST_CASE("loading, gain, bleaching and batches are measured, and cost few edges and add none") {
  const std::string fault = GENERATE("none", "loading", "gain", "bleaching", "batches");
  CAPTURE(fault);
  CourseTable table = CourseTable::of(
      plain_cell,
      {.series = 16, .loading_sd = fault == "loading" ? 0.1 : 0, .gain_sd = fault == "gain" ? 0.3 : 0});
  for (Index series = 0; fault == "batches" && series < table.series; ++series)
    table.batches.push_back(series / 8);
  for (CourseTable::Row& row : table.rows) {
    for (Index species = 0; species < table.species; ++species) {
      if (fault == "bleaching") row.values[species] *= std::exp(-row.time * (species + 2) / 1500);
      if (fault == "batches" && row.series >= 8) row.values[species] += 0.15 * species;
    }
  }
  const Results results = table.results(Tempo::refine);
  const auto [right, wrong] = sure_edges(results, plain_cell);
  CHECK(right >= 6);
  CHECK(wrong == 0);
  CHECK(results.figures.at("loading_error") == Approx(fault == "loading" ? 0.1 : 0).margin(0.025));
  CHECK(results.figures.at("series_gain_error") == Approx(fault == "gain" ? 0.3 : 0).margin(0.1));
  CHECK(results.figures.at("bleaching_removed") == (fault == "bleaching" ? 1 : 0));
  // States are in the units of the readings, so that a curve goes through its points.
  double miss = 0;
  for (const Estimate& state : results.states) miss += std::abs(state.mean / state.reading - 1);
  CHECK(miss / static_cast<double>(results.states.size()) < (fault == "loading" ? 0.12 : 0.04));
}

TEST_CASE("a long run keeps the edges that only its early response shows") {
  constexpr sim::CellOptions cell{.seed = 3, .species = 5, .process_noise = 0};
  const auto sure_after = [&](Index points) {
    return sure_edges(
        CourseTable::of(cell, {.series = 24, .points = points, .interval_min = 3}).results(Tempo::refine, {}),
        cell);
  };
  const auto [right, wrong] = sure_after(800);
  CHECK(right + 1 >= sure_after(40).first);
  CHECK(right >= 4);
  CHECK(wrong == 0);
}

TEST_CASE("gaps in the middle of a chain do not link its ends") {
  Random random(GENERATE(1U, 2U));
  std::vector<std::array<double, 3>> levels(120);
  Index missing = 0;
  const CourseTable table = CourseTable::of(3, 120, 6, [&](Index series, Index time, Index column) {
    auto& [a, b, c] = levels[series];
    if (column == 0) missing = random.below(3);
    if (column == 0 && time == 0)
      levels[series] = {random.uniform(0.2, 2), random.uniform(0.2, 2), random.uniform(0.2, 2)};
    for (int step = 0; column == 0 && time > 0 && step < 100; ++step)
      levels[series] = {a + 0.01 * (1.5 - 0.7 * a), b + 0.01 * (1.1 * a - 0.6 * b),
                        c + 0.01 * (2 + b - 1.1 * c)};
    return column == missing ? no_value : levels[series][column] * (1 + 0.02 * random.normal());
  });
  const Results results = table.results(Tempo::refine);
  CHECK(edge_of(results, 0, 1).probability > 0.9);
  CHECK(edge_of(results, 1, 2).probability > 0.9);
  CHECK(confident_links(results, 3) == 2);
}

TEST_CASE("in a single series of few times, the lines follow fast responses and smooth the rest") {
  constexpr Index species = 150;
  const auto truth = [](Index column, double time) {
    return 1 + (column % 3) * 7 * (1 - std::exp(-time)) * std::exp(-time / (10.0 + column));
  };
  const auto time_of = [](double place) { return place == 0 ? 0 : std::exp2(place); };
  Random random(GENERATE(1, 2, 5));
  CourseTable table = CourseTable::of(species, 1, 8, [&](Index, Index time, Index column) {
    return truth(column, time_of(time)) * std::exp(0.15 * random.normal());
  });
  for (CourseTable::Row& row : table.rows) row.time = time_of(row.time);
  double of_lines = 0;
  double of_readings = 0;
  double covered = 0;
  for (const Estimate& state : table.results(Tempo::refine).states) {
    const double level = truth(state.species, state.time);
    if (state.time == 0) CHECK(state.mean < 3);
    if (state.time == 2) CHECK(state.mean > 0.6 * level);
    of_lines += std::pow(std::log(state.mean / level), 2);
    of_readings += std::pow(std::log(state.reading / level), 2);
    covered += std::abs(state.mean - level) < 1.645 * state.sd ? 1 : 0;
  }
  CHECK(of_lines < of_readings);
  // The bands leave out how unsure the sizes of noise and loading are.
  CHECK(covered / (8 * species) > 0.7);
}

TEST_CASE("a peak just after a treatment that no other series had is a finding") {
  Random random(3);
  CourseTable table = CourseTable::of(4, 6, 9, [&](Index series, Index time, Index column) {
    return (series == 0 && time == 1 && column < 2 ? 8 : 1) * (1 + 0.04 * random.normal());
  });
  table.inputs.resize(1);
  for (CourseTable::Row& row : table.rows) row.inputs = {row.series == 0 ? 1.0 : 0.0};
  for (const Tempo tempo : {Tempo::step, Tempo::refine}) CHECK(table.results(tempo).outliers.empty());
  CHECK(table.results(Tempo::refine).states[6 * 4].mean > 5);
}

}  // namespace
}  // namespace kinetrace::testing
