#include "lib/core/random.hpp"
#include "lib/design/menu.hpp"
#include "lib/network/dictionary.hpp"
#include "tests/engine/table.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {
namespace {

/// Species 0 drives 1, 1 drives 2, and so on.
CourseTable noisy_chain() {
  Random random(2);
  std::array<std::array<double, 5>, 4> levels{};
  return CourseTable::of(5, 4, 50, [&](Index series, Index, Index column) {
    auto& x = levels[series];
    for (Index i = 5; column == 0 && i-- > 0;)
      x[i] = 0.5 * x[i] + random.normal() + (i > 0 ? 0.6 * x[i - 1] : 0);
    return 20 + x[column];
  });
}

}  // namespace

TEST_CASE("what is ruled out is neither an edge, an event nor the aim of a suggestion") {
  const Tempo tempo = GENERATE(Tempo::step, Tempo::refine);
  CourseTable table = noisy_chain();
  const Results unaware = table.results(tempo);
  for (Index source = 0; source < 4; ++source)
    REQUIRE(edge_of(unaware, source, source + 1).probability > 0.9);

  table.facts = {{.readout = true}, {.protein = 7}, {.protein = 7}, {}, {}};
  table.forbidden = {{2, 3}};
  table.prior = {{2, 3, 0.9}};
  const auto allowed = [](Index source, Index target) {
    return source != 0 && !(source == 1 && target == 2) && !(source == 2 && (target == 1 || target == 3));
  };
  const Results results = table.results(tempo);
  CHECK(edge_of(results, 3, 4).probability > 0.9);
  for (const Edge& edge : results.edges) CHECK(allowed(edge.source, edge.target));
  REQUIRE_FALSE(results.suggestions.empty());
  for (const Suggestion& suggestion : results.suggestions) {
    CHECK(suggestion.actions[0].subject != 0);
    CHECK(allowed(suggestion.source, suggestion.target));
    CHECK(allowed(suggestion.rival, suggestion.target));
  }
  OnHeap<Engine> engine(table.experiment());
  engine->step(table.observations());
  REQUIRE_FALSE(engine->edge_events().empty());
  for (const EdgeEvent& event : engine->edge_events()) CHECK(allowed(event.edge.source, event.edge.target));
}

TEST_CASE("inhibitors block each of their targets, and together multiply what passes") {
  const std::array<Index, 2> both{0, 2};
  const std::array inputs{Input{}, Input{Input::Kind::inhibitor, 2},
                          Input{.kind = Input::Kind::inhibitor, .blocks_several = both}};
  const Dictionary dictionary{.species = 3, .inputs = inputs};
  const std::array levels{1.0, 0.5, 0.5};
  std::array<double, 3> visited{};
  dictionary.for_each_blocked(levels, [&](Index species, double share) { visited[species] = share; });
  CHECK(visited == std::array{0.5, 0.0, 0.75});
  CHECK(dictionary.blocked(1, levels) == 0);
  CHECK((dictionary.blockable(0) && !dictionary.blockable(1)));
}

TEST_CASE("what never varies has no edges, even in the prior") {
  CourseTable table = noisy_chain();
  table.species = 6;
  table.inputs = {{}, {}, {Input::Kind::inhibitor}};
  for (CourseTable::Row& row : table.rows) {
    row.values.push_back(2);
    row.inputs = {0, 3, 1};
  }
  table.prior = {{6, 0, 0.9}, {5, 1, 0.9}};
  const Results results = table.results(GENERATE(Tempo::step, Tempo::refine));
  CHECK(confident_links(results, 6) == 4);
  for (const Edge& edge : results.edges) CHECK((edge.source < 5 && edge.target < 5 && edge.sd < 10));
}

TEST_CASE("a prior's edge helps only in the direction that it gives") {
  const Tempo tempo = GENERATE(Tempo::step, Tempo::refine);
  Random random(4);
  std::array<double, 3> x{};
  CourseTable table = CourseTable::of(3, 1, 80, [&](Index, Index, Index column) {
    if (column == 0)
      x = {0.5 * x[0] + random.normal(), 0.5 * x[1] + 0.2 * x[0] + random.normal(), random.normal()};
    return 20 + x[column];
  });
  const auto odds_given = [&](std::int8_t sign) {
    table.prior = {{0, 1, 0.5, sign}};
    const double probability = edge_of(table.results(tempo), 0, 1).probability;
    return probability / (1 - probability);
  };
  const double unsigned_odds = odds_given(0);
  CHECK(odds_given(1) > 1.2 * unsigned_odds);
  CHECK(odds_given(-1) < 0.7 * unsigned_odds);
}

TEST_CASE("an engine keeps its own copy of a drug's targets") {
  std::array<Index, 2> targets{0, 2};
  CourseTable table = noisy_chain();
  table.inputs = {{.kind = Input::Kind::inhibitor, .blocks_several = targets}};
  for (CourseTable::Row& row : table.rows) row.inputs = {row.series == 1 ? 1.0 : 0.0};
  const double expected = edge_of(table.results(Tempo::step), 2, 3).weight;
  OnHeap<Engine> engine(table.experiment(), Options{.history_capacity = 4096});
  targets = {1, 3};
  engine->step(table.observations());
  CHECK(edge_of(live_results(*engine), 2, 3).weight == expected);
  CHECK(edge_of(table.results(Tempo::step), 2, 3).weight != expected);
}

TEST_CASE("a menu offers no inhibition of a readout, nor a second one of a drug's target") {
  const std::array<Index, 2> both{1, 2};
  const std::array inputs{Input{Input::Kind::inhibitor, 0},
                          Input{.kind = Input::Kind::inhibitor, .blocks_several = both}};
  const std::array<SpeciesFacts, 5> facts{{{.readout = true}, {}, {}, {}, {.readout = true}}};
  Experiment experiment{.species = 5, .inputs = inputs, .facts = facts};
  OnHeap<Menu> own(experiment);
  own->note_inputs(std::array{0.9, 0.6});
  REQUIRE(own->options() == 2);
  CHECK(own->option(0)[0].amount == 0.6);
  CHECK(own->option(1)[0].subject == 3);

  const std::array<Action, 4> actions{{{0, Action::Kind::inhibit, 3},
                                       {0, Action::Kind::inhibit, 4},
                                       {1, Action::Kind::input, 1},
                                       {2, Action::Kind::inhibit, 2}}};
  experiment.menu_kind = MenuKind::listed;
  experiment.menu = actions;
  const OnHeap<Menu> listed(experiment);
  REQUIRE(listed->options() == 2);
  Suggestion suggestion;
  CHECK(listed->combine(suggestion, 0));
  CHECK_FALSE(listed->combine(suggestion, 1));
}

}  // namespace kinetrace::testing
