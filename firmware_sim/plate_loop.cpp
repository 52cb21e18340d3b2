#include "firmware_sim/plate_loop.hpp"

#include <numeric>

#include "firmware_sim/score.hpp"

namespace kinetrace::sim {

PlateLoop::PlateLoop(const SignallingCell& cell, Index inhibitors, Times times, double effort)
    : assay_(cell, signalling_assay(cell.options().stimuli, inhibitors, times)), effort_(effort) {
  while (!assay_.finished()) {
    for (const Observation& read : assay_.read())
      rows_.push_back({read.series, read.time, {read.values.begin(), read.values.end()}});
  }
}

Results PlateLoop::refined(std::span<const Index> done, std::span<const Index> left, Index suggestions,
                           Workers& workers) const {
  std::vector<Action> menu;
  for (Index option = 0; option < left.size(); ++option) {
    const std::span<const double> levels = assay_.inputs(left[option]);
    const auto given = static_cast<double>(std::ssize(levels) - std::ranges::count(levels, 0));
    for (Index input = 0; input < levels.size(); ++input) {
      if (levels[input] != 0) menu.push_back({option, Action::Kind::input, input, levels[input], 1 / given});
    }
  }
  Experiment experiment = assay_.experiment();
  experiment.menu_kind = MenuKind::listed;
  experiment.menu = menu;
  OnHeap<Engine> engine(experiment, Options{.history_capacity = static_cast<Index>(rows_.size())});
  std::vector<Observation> frame;
  for (const Row& row : rows_) {
    if (std::ranges::count(done, row.series) == 0) continue;
    frame.push_back({row.series, row.time, row.values, assay_.inputs(row.series)});
    if (frame.size() == done.size()) engine->step(std::exchange(frame, {}));
  }
  const Extent extent{
      .whole_history = false, .suggestions = suggestions, .effort = effort_, .validates = false};
  return refine(*take_snapshot(*engine), workers, extent).value_or(Results());
}

double PlateLoop::score(const Results& results) const {
  return average_precision(results.edges, assay_.cell().edges(), assay_.cell().options().species);
}

double PlateLoop::full_factorial(Workers& workers) const {
  std::vector<Index> all(assay_.options().series);
  std::iota(all.begin(), all.end(), 0);
  return score(refined(all, {}, 0, workers));
}

Index PlateLoop::conditions_needed(Policy policy, Index per_round, double goal, Workers& workers) const {
  std::vector<Index> done{0};
  std::vector<Index> left(assay_.options().series - 1);
  std::iota(left.begin(), left.end(), 1);
  if (policy == Policy::random) Random(assay_.cell().options().seed, 6).shuffle(std::span(left));
  while (!left.empty()) {
    const Results results = refined(done, left, policy == Policy::suggested ? per_round : 0, workers);
    if (done.size() > 1 && score(results) >= goal) break;
    std::vector<Index> next;
    next.reserve(per_round);
    for (const Suggestion& suggestion : results.suggestions)
      next.push_back(left[suggestion.actions[0].option]);
    for (const Index condition : left) {
      if (next.size() < per_round && std::ranges::count(next, condition) == 0) next.push_back(condition);
    }
    std::erase_if(left, [&](Index condition) { return std::ranges::count(next, condition) > 0; });
    done.insert(done.end(), next.begin(), next.end());
  }
  return static_cast<Index>(done.size() - 1);
}

}  // namespace kinetrace::sim
