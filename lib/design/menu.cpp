#include "lib/design/menu.hpp"

#include <algorithm>

#include "lib/network/dictionary.hpp"

namespace kinetrace {

Menu::Menu(Arena& arena, const Experiment& experiment)
    : kind_(experiment.menu_kind),
      species_(experiment.species),
      inputs_(experiment.inputs),
      facts_(experiment.facts),
      most_combined_(std::clamp<Index>(experiment.most_combined, 1, Suggestion::action_capacity)),
      actions_(arena.take<Action>(std::max<std::size_t>(species_ + inputs_.size(), experiment.menu.size()))),
      starts_(
          arena.take<Index>(std::max<std::size_t>(species_ + inputs_.size(), experiment.menu.size()) + 1)),
      highest_(arena.take<double>(experiment.menu_kind == MenuKind::inputs ? inputs_.size() : 0)) {
  if (!arena.holds()) return;
  if (experiment.menu_kind == MenuKind::listed) {
    offer_listed(experiment.menu);
    return;
  }
  const auto offer_alone = [&](Action::Kind kind, Index subject) {
    const Action action{0, kind, subject};
    offer({&action, 1});
  };
  for (Index input = 0; input < highest_.size(); ++input) offer_alone(Action::Kind::input, input);
  const Dictionary dictionary{.species = species_, .inputs = inputs_};
  for (Index species = 0; species < species_; ++species) {
    if (experiment.menu_kind == MenuKind::kick)
      offer_alone(Action::Kind::kick, species);
    else if (!dictionary.blockable(species) && can_be_inhibited(facts_, species))
      offer_alone(Action::Kind::inhibit, species);
  }
}

Menu::Menu(Arena& arena, const Experiment& experiment, const Menu& other) : Menu(arena, experiment) {
  if (arena.holds()) note_inputs(other.highest_);
}

bool Menu::is_worth_offering(const Action& action) const {
  if (action.kind != Action::Kind::input) return !is_readout(facts_, action.subject);
  return !blocks_only_readouts(facts_, inputs_[action.subject]);
}

void Menu::offer(std::span<const Action> together) {
  if (!std::ranges::all_of(together, [&](const Action& action) { return is_worth_offering(action); })) return;
  Index end = starts_[options_];
  for (const Action& action : together) (actions_[end++] = action).option = options_;
  starts_[++options_] = end;
}

void Menu::offer_listed(std::span<const Action> listed) {
  while (!listed.empty()) {
    std::size_t count = 1;
    while (count < listed.size() && listed[count].option == listed.front().option) ++count;
    offer(listed.first(count));
    listed = listed.subspan(count);
  }
}

void Menu::note_inputs(std::span<const double> levels) noexcept {
  // The run's own inputs are the first options.
  for (Action& action : actions_.first(std::min<std::size_t>(highest_.size(), options_))) {
    if (action.kind == Action::Kind::input && levels[action.subject] > highest_[action.subject])
      action.amount = highest_[action.subject] = levels[action.subject];
  }
}

bool Menu::overlap(const Action& a, const Action& b) const {
  bool shared = false;
  for_each_source(
      a, [&](Index of_a) { for_each_source(b, [&](Index of_b) { shared = shared || of_a == of_b; }); });
  return shared;
}

bool Menu::combine(Suggestion& suggestion, Index index) const noexcept {
  const std::span<const Action> more = option(index);
  if (suggestion.action_count + more.size() > Suggestion::action_capacity) return false;
  for (const Action& action : more)
    for (const Action& chosen : actions_of(suggestion))
      if (overlap(action, chosen)) return false;
  for (const Action& action : more) suggestion.actions[suggestion.action_count++] = action;
  suggestion.to_obtain |= is_to_obtain(index);
  return true;
}

double Menu::cost(const Suggestion& suggestion) {
  double sum = 0;
  for (const Action& action : actions_of(suggestion)) sum += action.cost;
  return std::max(sum, 1e-9);
}

}  // namespace kinetrace
