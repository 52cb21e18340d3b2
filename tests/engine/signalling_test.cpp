// Experiments from rest, with ligands crossed with inhibitors.
#include "adapters/common/thread_workers.hpp"
#include "firmware_sim/score.hpp"
#include "firmware_sim/signalling_cell.hpp"
#include "lib/engine/fitted_network.hpp"
#include "lib/predict/prediction.hpp"
#include "tests/engine/table.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

constexpr std::array<double, 8> blot_times{0, 2, 5, 10, 20, 30, 60, 120};

/// A ligand drives 0, which drives 1, which drives 2; 3 to 5 answer the ligand by themselves. Series 1 and 3
/// have the ligand, and series 2 and 3 an inhibitor of species 1. Each is there `copies` times. Further
/// `quiet` species do not move.
CourseTable cascade_blots(Index copies = 1, Index quiet = 0) {
  CourseTable table{6 + quiet, 4 * copies, {{}, {Input::Kind::inhibitor, 1}}};
  Random random(7);
  std::array<std::array<double, 6>, 4> shares{};
  double time = -200;
  for (const double until : blot_times) {
    for (Index series = 0; series < 4; ++series) {
      const std::vector<double> inputs{series % 2 == 1 ? 1.0 : 0.0, series >= 2 ? 0.9 : 0};
      std::array<double, 6>& x = shares[series];
      for (int step = 0; step < 20 * (until - time); ++step) {
        const double now = time + step / 20.0;
        const auto ligand = [&](double fading) {
          return now < 0 ? 0 : 3 * inputs[0] * std::exp(-fading * now);
        };
        const std::array on{ligand(0.03), 2 * x[0],      2 * x[1] * (now < 0 ? 1 : 1 - inputs[1]),
                            ligand(0.1),  ligand(0.005), ligand(0.02)};
        constexpr std::array rates{0.5, 0.15, 0.1, 0.3, 0.03, 0.04};
        for (std::size_t i = 0; i < x.size(); ++i)
          x[i] += rates[i] * ((0.02 + on[i]) * (1 - x[i]) - x[i]) / 20;
      }
      const double loading = std::exp(0.1 * random.normal());
      std::vector<double> values(table.species);
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = 100 * (0.05 + (i < x.size() ? x[i] : 0)) * loading * std::exp(0.02 * random.normal());
      for (Index copy = 0; copy < copies; ++copy)
        table.rows.push_back({series + 4 * copy, until, values, inputs});
    }
    time = until;
  }
  return table;
}

TEST_CASE("an inhibited cascade is found through loading errors, and each edge says what supports it") {
  CourseTable table = cascade_blots();
  table.prior = {{4, 5, 0.3}};
  const Results results = table.results(Tempo::refine);
  CHECK(results.figures.at("kinetic_weight") > 0.7);
  CHECK(results.figures.at("loading_error") == Approx(0.1).margin(0.04));
  const Edge inhibited = edge_of(results, 1, 2);
  CHECK(inhibited.probability > 0.9);
  CHECK(inhibited.weight == Approx(0.1 * 2 * 0.8).epsilon(0.6));
  CHECK(inhibited.support == Support::perturbed);
  CHECK(edge_of(results, 0, 1).support == Support::timing);
  CHECK(edge_of(results, 4, 5).support == Support::prior);
  for (const Edge& edge : results.edges) {
    const bool planted = edge.source >= 6 || (edge.source < 2 && edge.target == edge.source + 1);
    CHECK((planted || edge.probability < 0.8));
  }
}

TEST_CASE("pasting every series again makes no edge sure") {
  const Results once = cascade_blots().results(Tempo::refine);
  for (const Tempo tempo : {Tempo::step, Tempo::refine}) {
    for (const Edge& edge : cascade_blots(3).results(tempo).edges) {
      if (edge.source < 6 && edge.probability > 0.9)
        CHECK(edge_of(once, edge.source, edge.target).probability > 0.75);
    }
  }
}

TEST_CASE("species that never respond get no likely regulator, and no experiment is suggested for them") {
  constexpr Index quiet = 4;
  const Results results = cascade_blots(1, quiet).results(Tempo::refine);
  for (const Edge& edge : results.edges) CHECK((edge.target < 6 || edge.probability < 0.5));
  REQUIRE_FALSE(results.suggestions.empty());
  for (const Suggestion& suggestion : results.suggestions)
    CHECK((suggestion.target < 6 || suggestion.target == no_index));
}

TEST_CASE("the kinetic draws are kept, and do not depend on the threads") {
  const CourseTable table = cascade_blots();
  Workers one;
  ThreadWorkers several(3);
  const auto fit = [&](Workers& workers) {
    return *fit_network(table.observations(), table.experiment(), {}, workers, {});
  };
  const FittedNetwork alone = fit(one);
  const FittedNetwork together = fit(several);
  const auto predicted = [](const FittedNetwork& fitted) {
    const Treatment new_inhibitor{{0, 6, 1}, {0, 0, 0.9}};
    return predict(*fitted.results.predictor, {&new_inhibitor, 1}, blot_times).front().high;
  };
  CHECK(predicted(alone) == predicted(together));
  CHECK(alone.results.validation.overall.error == together.results.validation.overall.error);
  const Cycle cycle = fitted_model(*alone.results.predictor).model.cycles.at(2);
  CHECK(std::ranges::count(cycle.influences, 1U, &Influence::source) == 1);
}

TEST_CASE("species that each answer a ligand at their own pace are not linked, recorded or not") {
  const bool recorded = GENERATE(true, false);
  Random random(11);
  std::array<double, 10> lifetimes{};
  for (double& lifetime : lifetimes) lifetime = std::exp(random.uniform(0, 2.5));
  CourseTable table = CourseTable::of(10, 8, 30, [&](Index series, Index time, Index column) {
    const double pulse =
        std::exp(-(time / (4 * lifetimes[column]))) - std::exp(-(time / lifetimes[(column + 1) % 10] * 5));
    return (1 + (series % 2 == 1 || !recorded ? 4 * std::abs(pulse) : 0)) * std::exp(0.03 * random.normal());
  });
  table.inputs.resize(recorded ? 1 : 0);
  for (CourseTable::Row& row : table.rows) row.inputs.assign(table.inputs.size(), row.series % 2);
  for (const Tempo tempo : {Tempo::step, Tempo::refine})
    CHECK(confident_links(table.results(tempo), 10) == 0);
}

TEST_CASE("a ligand activates what it raises, whether late or only briefly") {
  Random random(5);
  const auto dose = [](Index series) { return series % 4 == 0 ? 0 : std::pow(10.0, series % 4); };
  CourseTable table = CourseTable::of(3, 16, 40, [&](Index series, Index time, Index species) {
    const double t = time;
    const std::array shapes{t * t * t / (8000 + t * t * t), t * std::exp(1 - t / 3) / 3,
                            1 - std::exp(-t / 5)};
    return 1 + 3 * shapes[species] * dose(series) / (dose(series) + 50) + 0.02 * random.normal();
  });
  table.inputs = {{}};
  for (CourseTable::Row& row : table.rows) row.inputs = {dose(row.series)};
  // Forgetting leaves the regression to itself.
  const Results results = table.results(Tempo::refine, {.half_life = 38});
  for (Index species = 0; species < 3; ++species) CHECK(edge_of(results, 3, species).weight > 0);
}

TEST_CASE("the simulator's signalling cell is recovered, with hardly a false edge") {
  const sim::SignallingCell cell({.seed = 2, .species = 10, .stimuli = 2, .process_noise = 0});
  const Results results =
      CourseTable::of(sim::Assay(cell, sim::signalling_assay(2, 3))).results(Tempo::refine);
  const std::vector<Edge> truth = cell.edges();
  const auto right = static_cast<std::size_t>(std::ranges::count_if(truth, [&](const Edge& edge) {
    return edge.source < 10 && edge_of(results, edge.source, edge.target).probability > 0.9;
  }));
  CHECK(sim::average_precision(results.edges, truth, 10) > 0.7);
  CHECK(right >= 3);
  CHECK(confident_links(results, 10) <= right + 1);
}

TEST_CASE("the steps are not sure that a ligand acts directly on what lies downstream of it") {
  const sim::SignallingCell cell({.seed = GENERATE(2U, 3U), .species = 10, .stimuli = 2});
  const Results truth{.edges = cell.edges()};
  std::size_t suspected = 0;
  std::size_t sure = 0;
  for (const Edge& edge :
       CourseTable::of(sim::Assay(cell, sim::signalling_assay(2, 3))).results(Tempo::step).edges) {
    if (edge.source < 10 || edge_of(truth, edge.source, edge.target).weight != 0) continue;
    sure += edge.probability > 0.9 ? 1 : 0;
    suspected += edge.probability > 0.3 ? 1 : 0;
  }
  CHECK(sure <= 1);
  CHECK(suspected > sure);
}

TEST_CASE("species that an unmeasured cause moves together get no sure edge, and the result says why") {
  Random random(12);
  std::array<std::array<double, 2>, 30> hidden{};
  const CourseTable table = CourseTable::of(12, 30, 12, [&](Index series, Index, Index column) {
    for (double& cause : hidden[series]) cause = column == 0 ? 0.8 * cause + random.normal() : cause;
    return 20 + hidden[series][0] * std::cos(column) + hidden[series][1] * std::sin(column) +
           0.3 * random.normal();
  });
  const Results results = table.results(Tempo::refine);
  CHECK(confident_links(results, 12) == 0);
  CHECK(std::ranges::any_of(results.caveats, [](const std::string& text) {
    return text.find("something unmeasured") != std::string::npos;
  }));
}

}  // namespace
}  // namespace kinetrace::testing
