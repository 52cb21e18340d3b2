#include "lib/design/suggest.hpp"

#include <numeric>
#include <set>

#include "lib/design/information.hpp"

namespace kinetrace {
namespace {

/// How many options are simulated, and how many of the best are tried as partners in a combination.
constexpr std::size_t most_tried_options = 256;
constexpr std::size_t most_partners = 64;

std::set<Index> options_in(const Suggestion& suggestion) {
  std::set<Index> options;
  for (const Action& action : actions_of(suggestion)) options.insert(action.option);
  return options;
}

class Planner {
 public:
  Planner(const Knowledge& knowledge, const Menu& menu)
      : knowledge_(knowledge),
        menu_(menu),
        intervals_(knowledge.history, knowledge.inputs, 0.5),
        sources_(intervals_),
        targets_(open_questions(knowledge.edges, intervals_, sources_, knowledge.levels)),
        model_(knowledge.edges, {knowledge.history.species(), 1, knowledge.inputs}, menu, knowledge.levels,
               intervals_.median_duration(), knowledge.decay) {
    shortlist_options();
  }

  /// Without actions when nothing is left to suggest.
  Suggestion next() {
    Suggestion best = best_single();
    for (Index combined = 1; combined < menu_.most_combined() && best.action_count > 0; ++combined) {
      const Suggestion larger = best_extension(best);
      const bool done_before = std::ranges::count(chosen_, options_in(best)) > 0;
      if (larger.action_count == 0 || (information(larger) <= information(best) && !done_before)) break;
      best = larger;
    }
    if (best.action_count == 0 || std::ranges::count(chosen_, options_in(best)) > 0) return {};
    chosen_.push_back(options_in(best));
    std::erase_if(singles_, [&](const Suggestion& single) { return options_in(single) == chosen_.back(); });
    model_.predict(best, response_);
    name_rival(best);
    take_as_answered(targets_, response_);
    return best;
  }

 private:
  static double information(const Suggestion& suggestion) { return suggestion.gain * Menu::cost(suggestion); }

  void rate(Suggestion& suggestion) {
    model_.predict(suggestion, response_);
    const Information found = expected_information(targets_, response_);
    suggestion.gain = found.bits > 0 ? found.bits / Menu::cost(suggestion) : 0;
    suggestion.target = found.target;
    suggestion.source = found.source;
  }

  // Stimuli are always tried. Other options go by the doubt about the edges of the species that they move.
  void shortlist_options() {
    std::vector<double> doubts(intervals_.sources());
    for (const TargetQuestions& target : targets_)
      for (const Question& question : target.questions) doubts[question.source] += question.chance;
    std::fill(doubts.begin() + intervals_.species(), doubts.end(), static_cast<double>(targets_.size()));
    std::vector<std::pair<double, Index>> options;
    for (Index option = 0; option < menu_.options(); ++option) {
      bool known = false;
      double doubt = 0;
      for (const Action& action : menu_.option(option)) {
        menu_.for_each_source(action, [&](Index source) {
          known = known || knowledge_.levels.known(source);
          doubt += doubts[source];
        });
      }
      if (known) options.emplace_back(-doubt, option);
    }
    std::ranges::sort(options);
    options.resize(std::min(options.size(), most_tried_options));
    for (const auto& [doubt, option] : options) {
      Suggestion single;
      if (!menu_.combine(single, option)) continue;
      rate(single);
      singles_.push_back(single);
    }
  }

  // Answers only lower gains, so an option need not be rated again while its old gain trails the best new
  // one.
  Suggestion best_single() {
    std::ranges::stable_sort(singles_, std::greater<>(), &Suggestion::gain);
    Suggestion best;
    for (Suggestion& single : singles_) {
      if (best.action_count > 0 && single.gain <= best.gain) break;
      if (!chosen_.empty()) rate(single);
      if (best.action_count == 0 || single.gain > best.gain) best = single;
    }
    return best;
  }

  Suggestion best_extension(const Suggestion& start) {
    Suggestion best;
    for (const Suggestion& single : std::span(singles_).first(std::min(singles_.size(), most_partners))) {
      Suggestion larger = start;
      if (!menu_.combine(larger, single.actions[0].option)) continue;
      if (std::ranges::count(chosen_, options_in(larger)) > 0) continue;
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
  std::vector<std::set<Index>> chosen_;
};

}  // namespace

std::vector<Suggestion> suggest(const Knowledge& knowledge, const Menu& menu, std::size_t count,
                                const Workers& workers) {
  std::vector<Suggestion> suggestions;
  if (count == 0) return suggestions;
  Planner planner(knowledge, menu);
  while (suggestions.size() < count && !workers.cancelled()) {
    const Suggestion next = planner.next();
    if (next.action_count == 0) break;
    suggestions.push_back(next);
  }
  return suggestions;
}

}  // namespace kinetrace
