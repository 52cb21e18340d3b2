#include <algorithm>
#include <set>

#include "firmware_sim/closed_loop.hpp"
#include "lib/design/menu.hpp"
#include "lib/engine/snapshot.hpp"
#include "lib/run/describe.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::sim {
namespace {

struct Advice {
  Results live;
  Results refined;
};

Advice advice_after(Assay assay, const Experiment& experiment, std::size_t count) {
  OnHeap<Engine> engine(experiment);
  while (!assay.finished()) engine->step(assay.read());
  Workers workers;
  return {live_results(*engine), refine(*take_snapshot(*engine), workers, {.suggestions = count}).value()};
}

TEST_CASE("following the suggestions needs no more experiments than choosing at random") {
  const MenuKind menu = GENERATE(MenuKind::kick, MenuKind::inputs);
  Workers workers;
  const auto total = [&](Policy policy) {
    Index sum = 0;
    for (std::uint64_t seed = 1; seed <= 6; ++seed)
      sum += experiments_needed(Cell({.seed = seed, .species = 12}),
                                {.menu = menu, .policy = policy, .refine = false, .goal = 0.8}, workers);
    return sum;
  };
  CHECK(total(Policy::suggested) < total(Policy::random));
}

TEST_CASE("following the refined suggestions finds a small network in about one experiment a species") {
  Workers workers;
  CHECK(experiments_needed(Cell({.species = 6, .stimuli = 0}), {.cap = 12}, workers) <= 7);
}

TEST_CASE("of two regulators that always move together, one is to be kicked, and the reason names both") {
  // Species 2 follows species 0. Species 1 is a copy of 0, and species 3 is moved on its own.
  // Nothing drives the twins, so that the kick answers just one question.
  const std::array<ForbiddenEdge, 6> forbidden{{{1, 0}, {2, 0}, {3, 0}, {0, 1}, {2, 1}, {3, 1}}};
  OnHeap<Engine> engine(
      Experiment{.species = 4, .series = 8, .menu_kind = MenuKind::kick, .forbidden = forbidden});
  Random random(1);
  for (Index series = 0; series < 8; ++series) {
    std::array<double, 4> away{0.3 * random.normal(), 0, 0.3 * random.normal(), 0.3 * random.normal()};
    for (int time = 0; time < 6; ++time) {
      away[1] = away[0];
      std::array<double, 4> values{};
      std::ranges::transform(away, values.begin(), [&](double x) { return 1 + x + 0.005 * random.normal(); });
      const Observation observation{series, 1.0 * time, values};
      engine->step({&observation, 1});
      away = {0.7 * away[0], 0, 0.7 * away[2] + 0.15 * away[0], 0.7 * away[3]};
    }
  }
  Workers workers;
  const Results refined = refine(*take_snapshot(*engine), workers).value();
  CHECK(refined.indistinguishable == std::vector<std::vector<Index>>{{0, 1}});
  for (const Suggestion& best : {engine->suggestions().front(), refined.suggestions.front()}) {
    CHECK(best.actions[0].subject <= 1);
    CHECK(best.target != no_index);
  }
  const Suggestion& best = refined.suggestions.front();
  CHECK(best.source + best.rival == 1);
  CHECK(best.coherence > 0.98);
  CHECK(best.expected_coherence < 0.9);
  CHECK_THAT(describe(best, {.species = {"A", "B", "C", "D"}}).reason,
             mentions("follow A if that drives it, and go its own way if B") ||
                 mentions("follow B if that drives it, and go its own way if A"));
}

TEST_CASE("a batch repeats nothing, and combines no more than it may") {
  const Index most = GENERATE(1U, 3U);
  const Assay assay(Cell({.species = 6}), {.series = 3, .points = 5});
  Experiment experiment = assay.experiment();
  experiment.menu_kind = MenuKind::kick;
  experiment.most_combined = most;
  const Results refined = advice_after(assay, experiment, 12).refined;
  std::set<std::set<Index>> treatments;
  for (const Suggestion& suggestion : refined.suggestions) {
    CHECK(suggestion.action_count <= most);
    std::set<Index> options;
    for (const Action& action : actions_of(suggestion)) options.insert(action.option);
    CHECK(treatments.insert(options).second);
  }
  CHECK(treatments.size() == (most == 1 ? 6 : 12));
  CHECK((std::ranges::max(refined.suggestions, {}, &Suggestion::action_count).action_count > 1) ==
        (most > 1));
}

TEST_CASE("a listed menu is kept to, and cost counts") {
  const Assay assay(Cell({.species = 6}), {.series = 3, .points = 5});
  const std::vector<Action> menu = {{0, Action::Kind::inhibit, 2, 0.9, 10},
                                    {1, Action::Kind::inhibit, 2, 0.9, 1},
                                    {2, Action::Kind::input, 0, 2, 100},
                                    {2, Action::Kind::kick, 1, -0.5, 100}};
  Experiment experiment = assay.experiment();
  experiment.menu_kind = MenuKind::listed;
  experiment.menu = menu;
  const auto [live, refined] = advice_after(assay, experiment, 10);
  for (const Results& results : {live, refined}) {
    REQUIRE(results.suggestions.size() == 3);
    CHECK(results.suggestions.front().actions[0].cost == 1);
    const auto pair = std::ranges::find(results.suggestions, 2, &Suggestion::action_count);
    REQUIRE(pair != results.suggestions.end());
    const SuggestionText text = describe(*pair, {{"A", "B", "C", "D", "E", "F"}, {"stim:EGF", "stim:IGF"}});
    CHECK(text.action == "stimulate + kick");
    CHECK(text.target == "EGF + B");
    CHECK_THAT(text.reason, mentions("B lowered by 50% + EGF 2"));
  }
}

TEST_CASE("each ligand is first given alone") {
  const Assay assay(Cell({.species = 6, .stimuli = 2}), {.series = 1, .points = 5});
  std::vector<Action> menu;
  for (Index option = 0; option < 6; ++option) {
    menu.push_back({option, Action::Kind::input, option % 2, 1, option < 4 ? 0.5 : 1});
    if (option < 4) menu.push_back({option, Action::Kind::inhibit, option, 0.9, 0.5});
  }
  Experiment experiment = assay.experiment();
  experiment.menu_kind = MenuKind::listed;
  experiment.menu = menu;
  const std::vector<Suggestion> chosen = advice_after(assay, experiment, 3).refined.suggestions;
  REQUIRE(chosen.size() == 3);
  CHECK(std::set{chosen[0].actions[0].option, chosen[1].actions[0].option} == std::set<Index>{4, 5});
  CHECK(chosen[2].action_count == 2);
}

TEST_CASE("no suggestion names a species that was never read, or promises to raise a coherence") {
  Assay assay(Cell({.seed = GENERATE(1U, 2U), .species = 6}), {.series = 3, .points = 4});
  Experiment experiment = assay.experiment();
  experiment.menu_kind = GENERATE(MenuKind::kick, MenuKind::inputs);
  OnHeap<Engine> engine(experiment);
  std::vector<Flag> flags(6, Flag::ok);
  flags[4] = Flag::missing;
  while (!assay.finished()) {
    for (Observation observation : assay.read()) {
      observation.flags = flags;
      engine->step({&observation, 1});
    }
  }
  Workers workers;
  for (const Results& results : {live_results(*engine), refine(*take_snapshot(*engine), workers).value()}) {
    CHECK(results.suggestions.size() >= 3);
    for (const Suggestion& s : results.suggestions) {
      CHECK(std::ranges::count(std::array{s.actions[0].subject, s.source, s.target, s.rival}, 4) == 0);
      CHECK_FALSE(s.expected_coherence > s.coherence);
    }
  }
}

TEST_CASE("there are suggestions from the first time point on") {
  const Assay assay(Cell(), {.series = 1, .points = 1});
  const auto [live, refined] = advice_after(assay, assay.experiment(), 3);
  CHECK(live.suggestions.size() == 5);
  REQUIRE(std::ranges::count(refined.suggestions, false, &Suggestion::to_obtain) == 2);
  CHECK(refined.suggestions.front().gain > 0);
}

}  // namespace
}  // namespace kinetrace::sim
