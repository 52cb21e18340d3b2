#include "lib/design/suggest.hpp"

#include "lib/design/own_options.hpp"
#include "lib/design/planners.hpp"
#include "lib/predict/predictor.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t most_tried_options = 256;
constexpr std::size_t usual_count_to_obtain = 3;
/// A gain below this, in bits or as a share of the best, is not worth a well.
constexpr double least_gain = 0.01;

/// The menu's options, first those that move the sources whose edges are most in doubt. Stimuli lead.
std::vector<Suggestion> single_options(const Knowledge& knowledge, const Menu& menu) {
  const Index species = knowledge.history.species();
  std::vector<double> doubts(species + knowledge.inputs.size(), species);
  std::fill_n(doubts.begin(), species, 0);
  for (Index target = 0; target < species; ++target) {
    for (const Edge& edge : knowledge.edges.into(target))
      doubts[edge.source] += edge.probability * (1 - edge.probability);
  }
  std::vector<std::pair<double, Index>> order;
  for (Index option = 0; option < menu.options(); ++option) {
    bool known = false;
    double doubt = 0;
    for (const Action& action : menu.option(option)) {
      menu.for_each_source(action, [&](Index source) {
        known = known || knowledge.levels.known(source);
        doubt += doubts[source];
      });
    }
    if (known) order.emplace_back(-doubt, option);
  }
  std::ranges::sort(order);
  order.resize(std::min(order.size(), most_tried_options));
  std::vector<Suggestion> options;
  for (const auto& [doubt, option] : order) {
    if (Suggestion single; menu.combine(single, option)) options.push_back(single);
  }
  return options;
}

/// Adds combinations of the options, the smaller and earlier first, while there is room.
void add_combinations(const Menu& menu, std::vector<Suggestion>& options) {
  const std::size_t singles = options.size();
  std::vector<std::pair<std::size_t, Index>> last_and_size;
  for (std::size_t single = 0; single < singles; ++single) last_and_size.emplace_back(single, 1);
  for (std::size_t start = 0; start < options.size(); ++start) {
    const auto [last, size] = last_and_size[start];
    for (std::size_t more = last + 1; more < singles && size < menu.most_combined(); ++more) {
      if (options.size() >= 2 * most_tried_options) return;
      Suggestion larger = options[start];
      if (!menu.combine(larger, options[more].actions[0].option)) continue;
      options.push_back(larger);
      last_and_size.emplace_back(more, size + 1);
    }
  }
}

bool kicks(const Suggestion& suggestion) {
  return std::ranges::count(actions_of(suggestion), Action::Kind::kick, &Action::kind) > 0;
}

}  // namespace

bool repeats_any(const Suggestion& suggestion, std::span<const Suggestion> others) {
  const std::span<const Action> actions = actions_of(suggestion);
  return std::ranges::any_of(others, [&](const Suggestion& other) {
    if (suggestion.to_obtain && other.to_obtain)
      return actions.back().subject == actions_of(other).back().subject;
    return std::ranges::is_permutation(actions, actions_of(other), {}, &Action::option, &Action::option);
  });
}

std::vector<Suggestion> suggest(const Knowledge& knowledge, const Menu& menu, std::size_t count,
                                Workers& workers) {
  if (count == 0) return {};
  std::vector<Suggestion> options = single_options(knowledge, menu);
  const Predictor* predictor = knowledge.predictor;
  const bool by_draws = knowledge.trusts_draws && std::ranges::none_of(options, kicks);
  if (menu.kind() == MenuKind::inputs && predictor != nullptr) {
    std::vector<Index> worth_inhibiting;
    for (const Suggestion& option : options) {
      if (option.to_obtain) worth_inhibiting.push_back(option.actions[0].subject);
    }
    options = own_options(*predictor, worth_inhibiting, by_draws);
  } else if (by_draws) {
    add_combinations(menu, options);
  }
  const bool has_own = !std::ranges::all_of(options, &Suggestion::to_obtain);
  const std::size_t to_obtain = has_own ? std::min(count, usual_count_to_obtain) : count;
  std::vector<Suggestion> chosen =
      by_draws ? choose_by_draws(knowledge, std::move(options), count, to_obtain, workers)
               : choose_by_steps(knowledge, menu, std::move(options), count, to_obtain, workers);
  const auto bits = [](const Suggestion& one) { return one.gain * Menu::cost(one); };
  const double enough = least_gain * std::max(chosen.empty() ? 0 : bits(chosen.front()), 1.0);
  std::erase_if(chosen, [&](const Suggestion& one) { return !(bits(one) > enough); });
  return chosen;
}

}  // namespace kinetrace
