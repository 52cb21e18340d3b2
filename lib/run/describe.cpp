#include "lib/run/describe.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "lib/design/menu.hpp"
#include "lib/design/own_options.hpp"
#include "lib/run/number_words.hpp"

namespace kinetrace {
namespace {

std::string number_text(double value, std::chars_format format, int precision) {
  std::array<char, 32> text{};
  const auto [end, error] = std::to_chars(text.begin(), text.end(), value, format, precision);
  return error == std::errc{} ? std::string(text.data(), end) : "?";
}

std::string two_decimals(double value) { return number_text(value, std::chars_format::fixed, 2); }

void join(std::string& text, const char* separator, const std::string& more) {
  if (!text.empty() && !more.empty()) text += separator;
  text += more;
}

bool is_inhibitor(Index agent, const Names& names) {
  return agent < names.species.size() || names.source(agent).starts_with("inhibit:");
}

/// Without "stim:" or "inhibit:".
std::string bare_name(Index source, const Names& names) {
  const std::string& name = names.source(source);
  return source < names.species.size() ? name : name.substr(name.find(':') + 1);
}

std::string agent_text(Index agent, const Names& names) {
  return bare_name(agent, names) + (is_inhibitor(agent, names) ? " inhibitor" : "");
}

std::string source_text(Index source, const Names& names) {
  return source < names.species.size() ? names.species[source] : agent_text(source, names);
}

std::string dosing_text(const Dosing& dosing, const Names& names) {
  std::string text = agent_text(dosing.agent, names);
  const auto unit = std::ranges::find(names.dose_units, names.source(dosing.agent), &InputUnit::input);
  if (dosing.level == 0) {
    text += " removed";
  } else if (unit != names.dose_units.end()) {
    text += " " + amount_text(dosing.level * unit->dose_per_level, 4) + " " + unit->unit;
  } else if (dosing.level != 1) {
    text += is_inhibitor(dosing.agent, names) ? " (" + amount_text(100 * dosing.level, 3) + "% block)"
                                              : " " + amount_text(dosing.level);
  }
  return text;
}

/// Rounded, but never back to the last addition before it.
std::string reading_time_text(const Suggestion& suggestion, const Names& names) {
  double since = 0;
  for (const Action& action : actions_of(suggestion))
    if (action.time <= suggestion.read_at) since = std::max(since, action.time);
  return rough_time_in_words(suggestion.read_at, names.time_unit, since);
}

/// With as many digits as tell them apart.
std::pair<std::string, std::string> outcome_texts(double one, double other) {
  int digits = 2;
  while (digits < 5 && std::abs(one - other) < 0.3 * std::pow(10.0, 2 - digits) * std::abs(one)) ++digits;
  return {amount_text(one, digits), amount_text(other, digits)};
}

/// What follows "Give EGF".
std::string question_text(const Suggestion& suggestion, const Names& names) {
  if (suggestion.source == no_index) return ": too little is known yet to say which edge it will settle";
  const std::string source = source_text(suggestion.source, names);
  if (suggestion.target == no_index)
    return ": whatever " + source + " drives will change, and the rest will not";
  const std::string& target = names.species[suggestion.target];
  std::string otherwise =
      suggestion.rival == no_index ? "not" : source_text(suggestion.rival, names) + " does";
  constexpr double much_alike = 0.8;
  if (suggestion.rival != no_index && suggestion.coherence >= much_alike)
    otherwise += " (so far the two have moved alike, with a correlation of " +
                 two_decimals(suggestion.coherence) + ")";
  if (std::isnan(suggestion.read_at)) {
    return " and watch " + target + ": it will follow " + source +
           " if that drives it, and go its own way if " + otherwise;
  }
  const auto [present, absent] = outcome_texts(suggestion.if_present, suggestion.if_absent);
  return " and read " + target + " at " + reading_time_text(suggestion, names) + ": about " + present +
         " if " + source + " drives it, about " + absent + " if " + otherwise;
}

}  // namespace

std::string describe_treatment(const Treatment& treatment, const Names& names) {
  constexpr std::size_t most_named = 6;
  Treatment ordered = treatment;
  std::ranges::stable_sort(
      ordered, {}, [&](const Dosing& one) { return std::pair(one.time, is_inhibitor(one.agent, names)); });
  std::string text;
  for (std::size_t place = 0; place < std::min(ordered.size(), most_named); ++place) {
    const double time = ordered[place].time;
    join(text, place > 0 && ordered[place - 1].time < time ? ", then " : " + ",
         dosing_text(ordered[place], names));
    if (time > 0 && (place + 1 == ordered.size() || ordered[place + 1].time > time))
      text += " at " + time_in_words(time, names.time_unit);
  }
  if (ordered.size() > most_named) text += " and " + std::to_string(ordered.size() - most_named) + " more";
  return text.empty() ? "untreated" : text;
}

std::string describe_treatment(const Suggestion& suggestion, const Names& names) {
  std::string text;
  for (const Action& action : actions_of(suggestion)) {
    if (action.kind != Action::Kind::kick) continue;
    join(text, " + ",
         names.species[action.subject] + (action.amount < 0 ? " lowered by " : " raised by ") +
             amount_text(100 * std::abs(action.amount)) + "%");
  }
  const Treatment treatment = treatment_of(suggestion, static_cast<Index>(names.species.size()));
  if (text.empty() || !treatment.empty()) join(text, " + ", describe_treatment(treatment, names));
  return text;
}

SuggestionText describe(const Suggestion& suggestion, const Names& names) {
  SuggestionText text{.treatment = describe_treatment(suggestion, names)};
  for (const Action& action : actions_of(suggestion)) {
    const Index agent = action.subject + (action.kind == Action::Kind::input ? names.species.size() : 0);
    join(text.action, " + ",
         action.kind == Action::Kind::kick ? "kick"
         : is_inhibitor(agent, names)      ? "inhibit"
                                           : "stimulate");
    join(text.target, " + ", bare_name(agent, names));
  }
  const char* verb = suggestion.to_obtain ? "If you can obtain the inhibitor, give "
                     : text.action.find("kick") != std::string::npos ? "Start with "
                                                                     : "Give ";
  text.reason = verb + text.treatment + question_text(suggestion, names) + ".";
  return text;
}

std::string describe_novelty(const Novelty& novelty, const Names& names) {
  std::string text;
  const auto say = [&](Index agent, const char* before, const char* after) {
    if (agent != no_index) join(text, " ", before + agent_text(agent, names) + after);
  };
  say(novelty.unused_input, "The run never gave ", ", so its effect is unknown.");
  say(novelty.untried_dose, "This dose of ", " lies outside those that the run tried.");
  say(novelty.untried_timing, "The run never gave ", " on this schedule.");
  say(novelty.unmodelled_inhibitor, "No rate equations fit this run, so the effect of the ",
      " is a rough guess from the likely edges and the run's own inhibitors.");
  if (novelty.after_last_reading) join(text, " ", "It goes on beyond the run's last reading.");
  return text.empty() ? text : text + " The intervals are wider for that.";
}

std::string describe_validation(const Validation& validation) {
  const std::size_t count = validation.conditions.size();
  if (count == 0) return "";
  const Validation::Score& score = validation.overall;
  const double ratio = score.error / std::max(score.look_up_error, 1e-9);
  const char* verdict = ratio < 0.9 ? "better than" : ratio < 1.1 ? "about as well as" : "worse than";
  return std::to_string(count) +
         (count == 1 ? " condition that was left out of the fit was"
                     : " conditions that were left out of the fit were") +
         " predicted " + verdict + " by copying from the most similar treatments (error " +
         two_decimals(score.error) + " against " + two_decimals(score.look_up_error) +
         " standard deviations), and the 90% intervals held " +
         std::to_string(std::lround(100 * score.covered)) + "% of the readings.";
}

}  // namespace kinetrace
