#include "adapters/layout/run_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "adapters/layout/meanings.hpp"
#include "adapters/layout/spelling.hpp"
#include "adapters/tables/baselines.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

std::string_view run_stem(std::string_view name) {
  // A slash is a folder's unless the name is a SILAC ratio's, such as "H/L".
  const std::size_t slash = name.find_last_of("/\\");
  const bool is_ratio = slash != name.npos && slash > 0 && (slash == 1 || name[slash - 2] == ' ') &&
                        is_one_of(name.substr(slash - 1, 3), {"H/L", "M/L", "H/M"});
  if (!is_ratio) name.remove_prefix(slash + 1);
  for (std::size_t dot = name.rfind('.'); dot != name.npos; dot = name.rfind('.')) {
    if (!folds_to(name.substr(dot),
                  {"raw", "d", "mzml", "mzxml", "wiff", "wiff2", "dia", "htrms", "lcd", "gz"}))
      break;
    name.remove_suffix(name.size() - dot);
  }
  return name;
}

/// A name's one word that is a time, and its other words.
struct TimedName {
  std::string time;
  std::vector<std::string> others;
  /// It had no time, and stands for time 0.
  bool is_control = false;
};

std::vector<std::string> name_parts(std::string_view name) {
  std::vector<std::string> words;
  for (std::size_t from = 0; from < name.size();) {
    const std::size_t to = std::min(name.find_first_of("_ -", from), name.size());
    const std::string_view word = name.substr(from, to - from);
    if (word.size() > 1 && seconds_per(word) && !words.empty() && parse_number(words.back())) {
      words.back() += word;
    } else if (!word.empty()) {
      words.emplace_back(word);
    }
    from = to + 1;
  }
  return words;
}

bool is_time_word(std::string_view word) {
  if (starts_ignoring_case(word, "t"))
    return parse_number(word.substr(1)) || parse_duration_s(word.substr(1));
  return parse_duration_s(word).has_value();
}

bool is_time_zero(std::string_view word) {
  return is_time_word(word) && word.find_first_of("123456789") == word.npos;
}

/// A word that all names share, such as the length of the gradient, is not the time.
std::optional<std::vector<TimedName>> split_times(const std::vector<std::string_view>& names,
                                                  bool bare_numbers) {
  std::vector<std::vector<std::string>> all_words;
  std::map<std::string, std::size_t> names_with;
  for (const std::string_view name : names) {
    const auto& words = all_words.emplace_back(name_parts(name));
    for (const std::string& word : std::set(words.begin(), words.end())) ++names_with[word];
  }
  const std::vector<bool> controls = find_starting_controls(names);
  std::vector<TimedName> split;
  for (std::size_t at = 0; at < names.size(); ++at) {
    TimedName& timed = split.emplace_back();
    if (bare_numbers && parse_number(names[at])) {
      timed.time = names[at];
      continue;
    }
    for (const std::string& word : all_words[at]) {
      const bool is_time = is_time_word(word) && names_with[word] < names.size();
      if (is_time && !timed.time.empty()) return std::nullopt;
      (is_time ? timed.time : timed.others.emplace_back()) = word;
    }
    timed.is_control = controls[at];
    if (timed.is_control) timed.time = "0";
    if (timed.time.empty()) return std::nullopt;
  }
  return split;
}

void add_sheet_column(Layout& sheet, const std::string& header) {
  sheet.columns.push_back(header);
  for (Layout::Row& row : sheet.rows) row.values.emplace_back();
}

/// The other words become labels, counted from the end of the name if names differ in length.
void add_name_labels(Layout& sheet, const std::vector<std::size_t>& rows,
                     const std::vector<TimedName>& names) {
  constexpr std::size_t most_words = 32;
  std::size_t fewest = most_words;
  for (const TimedName& name : names) fewest = std::min(fewest, name.others.size());
  for (std::size_t word = 0; word < std::max<std::size_t>(fewest, 1); ++word) {
    add_sheet_column(sheet, fmt::format("part {}{}", word + 1, name_part_ending));
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const auto& others = names[at].others;
      const auto end = others.end() - (fewest == 0 ? 0 : fewest - 1 - word);
      sheet.rows[rows[at]].values.back() =
          fmt::format("{}", fmt::join(word == 0 ? others.begin() : end - 1, end, "_"));
    }
  }
}

}  // namespace

bool names_a_raw_file(std::string_view name) { return run_stem(name).end() != name.end(); }

std::string run_key(std::string_view name) {
  std::string key = plain_spelling(run_stem(trimmed(name)));
  std::ranges::transform(key, key.begin(), lower_case);
  return key;
}

std::string labelled_run(std::string_view run, std::string_view label) {
  return fmt::format("{} {}", run_stem(run), label);
}

bool names_a_time(std::string_view name) {
  return std::ranges::any_of(name_parts(run_stem(name)), is_time_word);
}

std::vector<bool> find_starting_controls(std::span<const std::string_view> names) {
  std::set<std::string> times, timed_words;
  for (const std::string_view name : names) {
    if (!names_a_time(name)) continue;
    std::ranges::copy_if(name_parts(run_stem(name)), std::inserter(times, times.end()), is_time_word);
    for (const std::string_view word : words_of(run_stem(name))) timed_words.insert(folded(word));
  }
  std::vector<bool> controls(names.size());
  if (times.size() < 2 || std::ranges::any_of(times, is_time_zero)) return controls;
  // An "IgG control" or a "pooled control" has a word that is neither a replicate's nor a timed sample's.
  const auto is_usual = [&](std::string_view word) {
    return word.size() == 1 || is_digit(word.back()) || timed_words.contains(folded(word)) ||
           is_one_of(word, {"no", "non", "without", "cells", "sample", "rep"});
  };
  for (std::size_t at = 0; at < names.size(); ++at) {
    const auto others = words_beside_control(run_stem(names[at]));
    controls[at] = others && !names_a_time(names[at]) && std::ranges::all_of(*others, is_usual) &&
                   has_word(names[at], {"control", "ctrl", "untreated", "unstimulated", "unstim", "basal"});
  }
  return controls;
}

bool ensure_times(Layout& sheet, const LoadOptions& options, std::vector<std::string>& notes) {
  std::vector<std::string> repeated_later;
  const Meanings meanings = meanings_of(sheet, options, repeated_later);
  if (column_meaning(meanings, Meaning::time)) return true;
  const auto condition = column_meaning(meanings, Meaning::condition);
  const std::vector<Sample::Role> roles = roles_of(sheet, meanings, repeated_later);
  std::vector<std::size_t> rows;
  std::vector<std::string_view> conditions;
  std::vector<std::string_view> runs;
  for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
    if (roles[row] == Sample::Role::unused || roles[row] == Sample::Role::blank) continue;
    rows.push_back(row);
    conditions.push_back(condition ? std::string_view(sheet.rows[row].values[*condition]) : "");
    runs.push_back(run_stem(sheet.rows[row].sample));
  }
  auto names = split_times(conditions, true);
  const bool from_conditions = names.has_value();
  if (!names) names = split_times(runs, false);
  if (!names || rows.empty()) return false;

  add_sheet_column(sheet, "time");
  for (std::size_t at = 0; at < rows.size(); ++at) {
    std::vector<std::string>& values = sheet.rows[rows[at]].values;
    values.back() = (*names)[at].time;
    if (from_conditions && condition)
      values[*condition] = fmt::format("{}", fmt::join((*names)[at].others, "_"));
  }
  const bool has_design = condition || column_meaning(meanings, Meaning::series);
  if (!has_design) add_name_labels(sheet, rows, *names);
  notes.push_back(fmt::format(
      "Times were taken from the {}: \"{}\" for run {}. A sample sheet (--samples) sets them.",
      from_conditions ? "conditions" : "runs' names", names->back().time, sheet.rows[rows.back()].sample));
  if (const auto control = std::ranges::find_if(*names, &TimedName::is_control); control != names->end()) {
    notes.push_back(fmt::format("Controls without a time, such as run {}, were taken as time 0.",
                                sheet.rows[rows[control - names->begin()]].sample));
  }
  return true;
}

}  // namespace kinetrace
