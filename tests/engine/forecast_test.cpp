#include <numeric>

#include "tests/engine/table.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

TEST_CASE("cultures are forecast to go on growing, and once they are full to stay so") {
  const Index times = GENERATE(45U, 200U);
  const auto density = [](Index series, Index species, double time) {
    return (1 + 0.1 * series) / (1 + std::exp((50.0 + 5 * species - time) / 8));
  };
  Random random(1);
  const CourseTable table = CourseTable::of(2, 12, times, [&](Index series, Index time, Index species) {
    return density(series, species, time) + 0.002 * random.normal();
  });
  const std::vector<Forecast> forecasts = table.results(GENERATE(Tempo::step, Tempo::refine)).forecasts;
  REQUIRE(forecasts.size() == 12 * 2 * 3);
  for (const Forecast& forecast : forecasts) {
    const double expected = density(forecast.series, forecast.species, forecast.time);
    const double change = expected - density(forecast.series, forecast.species, times - 1);
    CHECK(forecast.mean == Approx(expected).margin(0.008 + 0.4 * change));
  }
}

TEST_CASE("forecasts reach only as far as the run is a guide, and keep amounts above zero") {
  Random random(2);
  CourseTable table =
      CourseTable::of(40, 1, 8, [&](Index, Index, Index) { return std::exp(1.5 * random.normal()); });
  for (CourseTable::Row& row : table.rows) row.time = row.time == 0 ? 0 : std::exp2(row.time);
  const std::vector<Forecast> forecasts = table.results(Tempo::step).forecasts;
  REQUIRE(forecasts.size() == 40);
  for (const Forecast& forecast : forecasts) {
    CHECK(forecast.time == 192);
    CHECK((0 <= forecast.low && forecast.low <= forecast.mean && forecast.mean < forecast.high));
  }
  table.inputs = {{}};
  for (CourseTable::Row& row : table.rows) row.inputs = {row.time == 128 ? 1.0 : 0.0};
  CHECK(table.results(Tempo::step).forecasts.empty());
}

TEST_CASE("a series that lags is forecast to jump as the others did, however unsure its regulator is") {
  constexpr Index series = 24;
  constexpr Index times = 12;
  constexpr Index lagging = 6;
  Random random(GENERATE(1, 2, 3));
  std::vector<double> jumps(times);
  for (double& jump : jumps) jump = 3 * random.normal();
  jumps.back() = 6;
  std::vector<std::array<double, 3>> now(series);
  CourseTable table = CourseTable::of(3, series, times, [&](Index s, Index time, Index column) {
    if (column == 0) {
      const double driver = now[s][0];
      now[s] = {0.9 * driver + 0.5 * random.normal(),
                0.5 * now[s][1] + driver + jumps[time] + 0.05 * random.normal(), random.normal()};
    }
    return now[s][column];
  });
  table.rows.resize(table.rows.size() - lagging);
  for (CourseTable::Row& row : table.rows) {
    if (row.series >= series - lagging && row.time == times - 2) row.values[0] = no_value;
  }
  std::vector<double> errors;
  for (const Forecast& forecast : table.results(Tempo::refine).forecasts) {
    if (forecast.species == 1 && forecast.time == times - 1)
      errors.push_back(forecast.mean - now[forecast.series][1]);
  }
  REQUIRE(errors.size() == lagging);
  CHECK(std::reduce(errors.begin(), errors.end()) / lagging == Approx(0).margin(0.75));
}

TEST_CASE("90% forecast intervals cover about 90%") {
  const CourseTable whole = CourseTable::of({.seed = 3, .species = 6, .kinetics = sim::Kinetics::linear},
                                            {.series = 60, .points = 9});
  CourseTable table = whole;
  table.rows.resize(table.rows.size() - 60);
  for (const Tempo tempo : {Tempo::step, Tempo::refine}) {
    int covered = 0;
    for (const Forecast& forecast : table.results(tempo).forecasts) {
      const double value = whole.rows[table.rows.size() + forecast.series].values[forecast.species];
      covered += forecast.time == 40 && forecast.low <= value && value <= forecast.high ? 1 : 0;
    }
    CHECK(covered / 360.0 == Approx(0.9).margin(0.08));
  }
}

}  // namespace
}  // namespace kinetrace::testing
