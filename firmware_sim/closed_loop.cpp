#include "firmware_sim/closed_loop.hpp"

#include <algorithm>
#include <deque>

#include "firmware_sim/score.hpp"
#include "lib/design/menu.hpp"
#include "lib/engine/snapshot.hpp"

namespace kinetrace::sim {
namespace {

constexpr Index scoring_stride = 4;
constexpr double refining_effort = 0.1;

/// The engine after some experiments. It is refined when first asked.
struct Stage {
  std::shared_ptr<const Snapshot> snapshot;
  std::optional<Results> known;

  const Results& results(Workers& workers) {
    if (!known)
      known =
          refine(*snapshot, workers,
                 {.whole_history = false, .suggestions = 1, .effort = refining_effort, .validates = false});
    return known.value();
  }
};

// In turn, each pass over the menu combines options that lie further apart.
Suggestion baseline_choice(const Menu& menu, const LoopOptions& options, Index done, Random& random) {
  Suggestion choice;
  const Index position = done * options.combined;
  const Index spacing = 1 + position / menu.options();
  for (Index tried = 0; choice.action_count < options.combined && tried < 100; ++tried)
    menu.combine(choice, options.policy == Policy::random ? random.below(menu.options())
                                                          : (position + tried * spacing) % menu.options());
  return choice;
}

}  // namespace

Index experiments_needed(const Cell& cell, const LoopOptions& options, Workers& workers) {
  const Index species = cell.options().species;
  Assay assay(cell, {.series = 1,
                     .points = 5,
                     .inhibitors = options.menu == MenuKind::inputs ? species : 0,
                     .initial_spread = 0});
  Experiment experiment = assay.experiment();
  experiment.series = options.cap + 1;
  // The lab has every stimulus and inhibitor, and gives no other doses.
  std::vector<Action> inputs;
  inputs.reserve(experiment.inputs.size());
  for (Index input = 0; input < experiment.inputs.size(); ++input)
    inputs.push_back({input, Action::Kind::input, input});
  experiment.menu_kind = options.menu == MenuKind::inputs ? MenuKind::listed : options.menu;
  experiment.menu = inputs;
  experiment.most_combined = options.combined;
  OnHeap<Engine> engine(experiment, Options{.history_capacity = 16 * experiment.series});
  const OnHeap<Menu> menu(experiment);
  Random random(cell.options().seed, 6);

  std::deque<Stage> stages;
  const auto reached = [&](Stage& stage) {
    return average_precision(stage.results(workers).edges, cell.edges(), species) >= options.goal;
  };
  for (Index done = 0;; ++done) {
    while (!assay.finished()) engine->step(assay.read());
    stages.push_back(options.refine ? Stage{take_snapshot(*engine)} : Stage{{}, live_results(*engine)});
    if (stages.size() > scoring_stride) stages.pop_front();
    if (done > 0 && done % scoring_stride == 0 && reached(stages.back()))
      return done + 1 - static_cast<Index>(stages.end() - std::ranges::find_if(stages, reached));
    if (done == options.cap) return done;

    const bool follows =
        options.policy == Policy::suggested && !stages.back().results(workers).suggestions.empty();
    const Suggestion next = follows ? stages.back().results(workers).suggestions.front()
                                    : baseline_choice(*menu, options, done, random);
    assay.start_series(actions_of(next));
  }
}

}  // namespace kinetrace::sim
