#include <numeric>

#include "lib/design/information.hpp"
#include "lib/design/planners.hpp"

namespace kinetrace {
namespace {

/// How many of the best options are tried as partners in a combination.
constexpr std::size_t most_partners = 64;
/// Gains within this share of the best differ by chance, so the earliest such option is taken: the simplest.
constexpr double as_good_share = 0.8;

class Planner {
 public:
  Planner(const Knowledge& knowledge, const Menu& menu, std::vector<Suggestion> options)
      : knowledge_(knowledge),
        menu_(menu),
        intervals_(knowledge.history, knowledge.inputs, 0.5),
        sources_(intervals_),
        targets_(open_questions(knowledge.edges, intervals_, sources_, knowledge.levels)),
        model_(knowledge.edges, {knowledge.history.species(), 1, knowledge.inputs}, menu, knowledge.levels,
               intervals_.median_duration(), knowledge.decay),
        singles_(std::move(options)) {
    for (Suggestion& single : singles_) rate(single);
  }

  /// Without actions when nothing is left to suggest.
  Suggestion next() {
    Suggestion best = best_single();
    const Index most_combined = menu_.kind() == MenuKind::inputs ? 1 : menu_.most_combined();
    for (Index combined = 1; combined < most_combined && best.action_count > 0; ++combined) {
      const Suggestion larger = best_extension(best);
      const bool done_before = repeats_any(best, chosen_);
      if (larger.action_count == 0 || (information(larger) <= information(best) && !done_before)) break;
      best = larger;
    }
    if (best.action_count == 0 || repeats_any(best, chosen_)) return {};
    chosen_.push_back(best);
    std::erase_if(singles_, [&](const Suggestion& single) { return repeats_any(single, {&best, 1}); });
    model_.predict(best, response_);
    name_rival(best);
    take_as_answered(targets_, response_);
    return best;
  }

 private:
  static double information(const Suggestion& suggestion) { return suggestion.gain * Menu::cost(suggestion); }

  void rate(Suggestion& suggestion) {
    model_.predict(suggestion, response_);
    // The reason is about what the suggestion itself moves or, beside a stimulus, about what it inhibits.
    const std::span<const Action> actions = actions_of(suggestion);
    const auto blocks = [&](const Action& action) { return menu_.blocks(action); };
    std::vector<Index> named;
    for (const Action& action : actions) {
      if (blocks(action) || std::ranges::none_of(actions, blocks))
        menu_.for_each_source(action, [&](Index source) { named.push_back(source); });
    }
    const Information found = expected_information(targets_, response_, named);
    suggestion.gain = found.bits > 0 ? found.bits / Menu::cost(suggestion) : 0;
    suggestion.target = found.target;
    suggestion.source = found.source == no_index && !named.empty() ? named.front() : found.source;
  }

  /// Whether it is a stimulus alone that has never been given. Until it has, nothing shows what an inhibitor
  /// takes away from its response, nor which inhibitor would.
  bool is_new_stimulus(const Suggestion& suggestion) const {
    const Action& action = suggestion.actions[0];
    return suggestion.action_count == 1 && action.kind == Action::Kind::input && !menu_.blocks(action) &&
           sources_.squares(intervals_.species() + action.subject) == 0 &&
           std::ranges::none_of(chosen_, [&](const Suggestion& other) {
             return other.actions[0].kind == action.kind && other.actions[0].subject == action.subject;
           });
  }

  // Answers only lower gains, so an option need not be rated again while its old gain trails the best new
  // one.
  Suggestion best_single() {
    std::ranges::stable_sort(singles_, std::greater<>(), &Suggestion::gain);
    for (Suggestion& single : singles_) {
      if (!is_new_stimulus(single)) continue;
      rate(single);
      return single;
    }
    Suggestion best;
    for (Suggestion& single : singles_) {
      if (best.action_count > 0 && single.gain <= best.gain) break;
      if (!chosen_.empty()) rate(single);
      if (best.action_count == 0 || single.gain > best.gain) best = single;
    }
    const double enough = as_good_share * best.gain;
    for (Suggestion& single : singles_) {
      if (menu_.kind() != MenuKind::inputs || single.gain <= enough ||
          single.actions[0].option >= best.actions[0].option)
        continue;
      rate(single);
      if (single.gain > enough) best = single;
    }
    return best;
  }

  Suggestion best_extension(const Suggestion& start) {
    Suggestion best;
    for (const Suggestion& single : std::span(singles_).first(std::min(singles_.size(), most_partners))) {
      Suggestion larger = start;
      if (!menu_.combine(larger, single.actions[0].option)) continue;
      if (repeats_any(larger, chosen_)) continue;
      rate(larger);
      if (best.action_count == 0 || larger.gain > best.gain) best = larger;
    }
    return best;
  }

  // The rival is the plausible source of the target that has moved most like the source, among those that
  // the series would set apart from it.
  void name_rival(Suggestion& suggestion) const {
    constexpr double least_probability = 0.05;
    if (suggestion.target == no_index) return;
    const auto product = [&](Index a, Index b) {
      const Course& course = response_.acting[a];
      return std::inner_product(course.begin(), course.end(), response_.acting[b].begin(),
                                sources_.product(a, b));
    };
    const Index source = suggestion.source;
    for (const Edge& edge : knowledge_.edges.into(suggestion.target)) {
      if (edge.source == source || edge.probability < least_probability) continue;
      const double coherence = sources_.coherence(source, edge.source);
      if (coherence <= suggestion.coherence) continue;
      const double expected = std::abs(product(source, edge.source)) / std::sqrt(product(source, source)) /
                              std::sqrt(product(edge.source, edge.source));
      if (!(expected < coherence)) continue;
      suggestion.rival = edge.source;
      suggestion.coherence = coherence;
      suggestion.expected_coherence = expected;
    }
  }

  const Knowledge& knowledge_;
  const Menu& menu_;
  Intervals intervals_;
  CentredSources sources_;
  std::vector<TargetQuestions> targets_;
  ResponseModel model_;
  Response response_;
  std::vector<Suggestion> singles_;
  std::vector<Suggestion> chosen_;
};

}  // namespace

std::vector<Suggestion> choose_by_steps(const Knowledge& knowledge, const Menu& menu,
                                        const std::vector<Suggestion>& options, std::size_t count,
                                        std::size_t count_to_obtain, const Workers& workers) {
  std::vector<Suggestion> suggestions;
  for (const bool to_obtain : {false, true}) {
    std::vector<Suggestion> some = options;
    std::erase_if(some, [&](const Suggestion& option) { return option.to_obtain != to_obtain; });
    if (some.empty()) continue;
    Planner planner(knowledge, menu, std::move(some));
    for (std::size_t left = to_obtain ? count_to_obtain : count; left > 0 && !workers.cancelled(); --left) {
      const Suggestion next = planner.next();
      if (next.action_count == 0) break;
      suggestions.push_back(next);
    }
  }
  return suggestions;
}

}  // namespace kinetrace
