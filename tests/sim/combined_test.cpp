#include <algorithm>
#include <numeric>
#include <set>

#include "firmware_sim/score.hpp"
#include "lib/engine/snapshot.hpp"
#include "lib/state/compressive_sensing.hpp"
#include "tests/sim/pooled_cell.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

struct PooledResults {
  Results live;
  Results refined;
};

PooledResults infer_pooled(const PooledCell& cell, const Experiment& experiment,
                           const Options& options = {}) {
  OnHeap<Engine> engine(experiment, options);
  for (Index point = 0; point < cell.options.points; ++point) engine->step(cell.frame(point));
  Workers workers;
  return {live_results(*engine), refine(*take_snapshot(*engine), workers).value()};
}

bool warns_of(const Results& results, const std::string& words) {
  return std::ranges::any_of(
      results.caveats, [&](const std::string& caveat) { return caveat.find(words) != std::string::npos; });
}

using Square = std::vector<std::vector<double>>;

Square inverted(Square a) {
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double pivot = std::exchange(a[k][k], 1);
    for (double& value : a[k]) value /= pivot;
    for (std::size_t row = 0; row < a.size(); ++row) {
      const double factor = row == k ? 0 : std::exchange(a[row][k], 0);
      for (std::size_t column = 0; column < a.size(); ++column) a[row][column] -= factor * a[k][column];
    }
  }
  return a;
}

TEST_CASE("compressive sensing gives the posterior of Nie's equations 2 and 3, at the fixed point of 4") {
  constexpr Index unknowns = 30;
  constexpr Index channels = 16;
  const bool gap = GENERATE(false, true);
  Random random(3);
  std::vector<MeasurementWeight> weights;
  weights.reserve(unknowns * channels);
  for (Index index = 0; index < unknowns * channels; ++index)
    weights.push_back({index / unknowns, index % unknowns, random.normal()});
  const OnHeap<SensingMatrix> matrix(channels, unknowns, std::span<const MeasurementWeight>(weights));
  std::vector<double> signal(unknowns);
  signal[4] = 3;
  signal[21] = -2;
  std::vector<double> reading(channels);
  for (double& value : reading) value = 0.01 * random.normal();
  matrix->add_product(reading, signal, 1);
  if (gap) reading[5] = no_value;

  OnHeap<CompressiveSensing> solver(*matrix, Index{1});
  solver->learn({reading.data(), 1, channels}, 100);
  std::vector<double> mean(unknowns);
  std::vector<double> variance(unknowns);
  solver->solve(reading, mean, variance);

  Square precision(unknowns, std::vector<double>(unknowns));
  std::vector<double> matches(unknowns);
  for (const MeasurementWeight& a : weights) {
    if (std::isnan(reading[a.channel])) continue;
    const double scaled = a.weight * matrix->scale(a.channel) / solver->noise_variance(a.channel);
    matches[a.species] += scaled * reading[a.channel];
    for (const MeasurementWeight& b : std::span(weights).subspan(a.channel * unknowns, unknowns))
      precision[a.species][b.species] += scaled * b.weight * matrix->scale(b.channel);
  }
  for (Index k = 0; k < unknowns; ++k) precision[k][k] += 1 / solver->prior_variance(k);
  const Square covariance = inverted(precision);
  for (Index k = 0; k < unknowns; ++k) {
    const double expected = std::inner_product(matches.begin(), matches.end(), covariance[k].begin(), 0.0);
    CHECK(mean[k] == Approx(expected).margin(1e-7));
    CHECK(variance[k] == Approx(covariance[k][k]).margin(1e-10));
    CHECK(mean[k] == Approx(signal[k]).margin(0.2));
    CHECK(solver->prior_variance(k) == Approx(variance[k] + mean[k] * mean[k]).epsilon(0.02).margin(1e-4));
  }
}

TEST_CASE("levels, links and weights are recovered from half as many channels as species") {
  const PooledCell cell({.missing_share = GENERATE(0.0, 0.1)});
  const auto [live, refined] = infer_pooled(cell, cell.experiment());
  REQUIRE(refined.states.size() == 60 * 4 * 5);
  CHECK(cell.rmse(live.states) < 0.05);
  CHECK(cell.rmse(refined.states) < 0.02);
  CHECK(sim::average_precision(refined.edges, cell.edges, 60) == Approx(1));
  for (const Edge& edge : std::span(refined.edges).first(cell.edges.size())) {
    CHECK(edge.weight == Approx(cell.edges.at(edge.target).weight).margin(5 * edge.sd));
    CHECK(edge.sd < 0.005);
  }
  CHECK_FALSE(warns_of(refined, "too few measurements"));
  CHECK(refined.figures.at("active_species") < 15);
}

TEST_CASE("what is ruled out is no edge behind combined measurements either") {
  const PooledCell cell({});
  std::vector<SpeciesFacts> facts(60);
  facts[1].readout = true;
  const std::array forbidden{ForbiddenEdge{4, 5}};
  Experiment experiment = cell.experiment();
  experiment.facts = facts;
  experiment.forbidden = forbidden;
  const auto [live, refined] = infer_pooled(cell, experiment);
  const auto is_ruled_out = [](const Edge& e) { return e.source == 1 || (e.source == 4 && e.target == 5); };
  CHECK(std::ranges::none_of(live.edges, is_ruled_out));
  CHECK(std::ranges::none_of(refined.edges, is_ruled_out));
  CHECK(std::ranges::any_of(
      refined.edges, [](const Edge& e) { return e.source == 2 && e.target == 3 && e.probability > 0.9; }));
}

TEST_CASE("the mean posterior variance grows with the noise") {
  const PooledCell quiet({});
  const PooledCell noisy({.noise = 1});
  CHECK(infer_pooled(noisy, noisy.experiment()).refined.figures.at("mean_posterior_variance") >
        100 * infer_pooled(quiet, quiet.experiment()).refined.figures.at("mean_posterior_variance"));
}

TEST_CASE("readings without any noise are recovered exactly") {
  const PooledCell cell({.noise = 0});
  const Results refined = infer_pooled(cell, cell.experiment()).refined;
  CHECK(cell.rmse(refined.states) < 1e-3);
  CHECK(sim::average_precision(refined.edges, cell.edges, 60) == Approx(1));
}

TEST_CASE("more moving species than channels earn a warning") {
  const PooledCell cell({.channels = 20, .moving = GENERATE(25U, 59U)});
  const auto [live, refined] = infer_pooled(cell, cell.experiment());
  CHECK(warns_of(live, "too few measurements"));
  CHECK(warns_of(refined, "too few measurements"));
}

TEST_CASE("starting levels are recovered when sparse, and otherwise said to be unknown") {
  const PooledCell sparse({.sparse_start = true});
  const Results recovered = infer_pooled(sparse, sparse.experiment(false)).refined;
  CHECK(sparse.rmse(recovered.states) < 0.05);
  CHECK_FALSE(warns_of(recovered, "starting levels"));

  const PooledCell dense({.series = 6});
  const Results changes_only = infer_pooled(dense, dense.experiment(false)).refined;
  CHECK(warns_of(changes_only, "starting levels"));
  CHECK(sim::average_precision(changes_only.edges, std::span(dense.edges).subspan(1), 60) > 0.9);
}

TEST_CASE("an initial state that contradicts the first readings earns a warning") {
  PooledCell cell({});
  for (double& level : cell.starts) level *= 2;
  CHECK(warns_of(infer_pooled(cell, cell.experiment()).refined, "initial state differs"));
}

TEST_CASE("a series' start is remembered after the history has forgotten it") {
  const PooledCell cell({.points = 12});
  CHECK(cell.rmse(infer_pooled(cell, cell.experiment(), {.history_capacity = 16}).refined.states) < 0.05);
}

TEST_CASE("channels that are all missing, constant or absurd leave every result finite") {
  PooledCell cell({});
  const double value = GENERATE(no_value, 0.0, 1e200, 1e25);
  const std::size_t spoiled = GENERATE(1, 20);
  for (std::size_t row = 20 - spoiled; row < 20; ++row) std::ranges::fill(cell.readings[row], value);
  const auto [live, refined] = infer_pooled(cell, cell.experiment());
  for (const Results& results : {live, refined}) {
    CHECK(
        std::ranges::all_of(results.states, [](const Estimate& e) { return std::isfinite(e.mean + e.sd); }));
    CHECK(std::ranges::all_of(results.edges,
                              [](const Edge& e) { return std::isfinite(e.probability + e.weight); }));
  }
}

TEST_CASE("a step with combined measurements does not allocate") {
  const PooledCell cell({.species = 300, .channels = 150, .moving = 40, .series = 2, .missing_share = 0.01});
  OnHeap<Engine> engine(cell.experiment());
  for (Index point = 0; point < 5; ++point) {
    const std::vector<Observation> frame = cell.frame(point);
    const std::size_t before = allocation_count();
    const StepSummary summary = engine->step(frame);
    const std::size_t allocations = allocation_count() - before;
    CHECK(allocations == 0);
    CHECK(summary.accepted == 2);
  }
}

TEST_CASE("a designed matrix is even, and no two species share more than one channel") {
  std::vector<std::vector<Index>> channels_of(300);
  std::vector<int> loads(150);
  for (const MeasurementWeight& entry : design_measurement_matrix(300, 150, 4)) {
    channels_of[entry.species].push_back(entry.channel);
    ++loads[entry.channel];
  }
  std::set<std::pair<Index, Index>> pairs;
  for (const std::vector<Index>& channels : channels_of)
    for (const Index a : channels)
      for (const Index b : channels) pairs.emplace(a, b);
  CHECK(pairs.size() == 150 + 300 * 12);
  CHECK(std::ranges::max(loads) - std::ranges::min(loads) <= 2);
  CHECK(design_measurement_matrix(6, 5, 4).empty());
}

}  // namespace
}  // namespace kinetrace::testing
