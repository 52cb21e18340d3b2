#include "adapters/tables/column_cells.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <tuple>

#include "adapters/tables/derived_values.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/units.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {
namespace {

/// How surely a word of a sample's name gives its time: "15min" or "T15" rather than "15", which may be a
/// dose, and that rather than another duration, which may have been rounded.
int likeness_to_time(std::string_view word, std::string_view next, double time) {
  const bool has_t = starts_ignoring_case(word, "t");
  word.remove_prefix(has_t ? 1 : 0);
  if (const auto duration_s = parse_duration_s(word)) {
    const auto is_its_unit = [&](std::string_view unit) {
      return time * seconds_per(unit).value_or(0) == *duration_s;
    };
    return std::ranges::any_of(std::array{"s", "min", "h"}, is_its_unit) ? 3 : 1;
  }
  if (parse_number(word) != time) return 0;
  return has_t || (next.size() > 1 && seconds_per(next)) ? 3 : dose_unit(next) ? 0 : 2;
}

/// Without the word that most surely gives this time, and its unit.
std::string without_own_time(std::string_view name, double time) {
  std::vector<std::string_view> words;
  for (std::size_t from = 0; from < name.size(); from += words.back().size() + 1)
    words.push_back(name.substr(from, name.find_first_of("_ -", from) - from));
  words.emplace_back();
  std::size_t own = 0;
  int surest = 0;
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    if (const int likeness = likeness_to_time(words[at], words[at + 1], time); likeness >= surest)
      std::tie(own, surest) = std::pair(at, likeness);
  }
  if (surest > 0) words[own] = "";
  if (surest > 0 && seconds_per(words[own + 1])) words[own + 1] = "";
  return std::accumulate(words.begin(), words.end(), std::string(), spaced);
}

}  // namespace

template <class Names>
bool ColumnCells::has_name_with_two_times(const Names& name_of) const {
  std::map<std::string_view, double> first_times;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (first_times.try_emplace(name_of(i), times_[i]).first->second != times_[i]) return true;
  }
  return false;
}

template <class Names>
bool ColumnCells::differs_in_replicates(const Names& name_of, Columns labels) const {
  std::map<std::pair<double, std::string>, std::string_view> first_names;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const std::string_view name = name_of(i);
    if (first_names.try_emplace({times_[i], series_key(i, labels)}, name).first->second != name) return true;
  }
  return false;
}

std::set<std::string_view> ColumnCells::distinct(std::size_t column) const {
  std::set<std::string_view> cells;
  for (const std::size_t row : rows_) cells.insert(grid_.cell(row, column));
  return cells;
}

bool ColumnCells::is_empty(std::size_t column) const {
  return !any(column, [](std::string_view cell) { return !cell.empty(); });
}

bool ColumnCells::repeats(std::size_t column) const {
  std::set<std::string_view> seen;
  return any(column, [&](std::string_view cell) { return !seen.insert(cell).second; });
}

bool ColumnCells::has_numbers(std::size_t column) const {
  return any(column, [](std::string_view cell) { return is_number_by_any_mark(cell); });
}

bool ColumnCells::counts_reads(std::size_t column) const {
  double last = 0;
  const bool strays = any(column, [&](std::string_view cell) {
    const double number = grid_.try_number(cell).value_or(-1);
    const double step = number - std::exchange(last, number);
    return number < 1 || (number != 1 && step != 0 && step != 1);
  });
  return !strays && last > 1;
}

bool ColumnCells::is_a_clock(std::size_t column) const {
  constexpr std::size_t least_times = 6;
  if (rows_.size() < least_times) return false;
  const auto number = [&](std::size_t i) { return grid_.try_number(rows_[i], column).value_or(no_value); };
  const auto holds_throughout = [&](const auto& test) {
    std::size_t changes = 0;
    for (std::size_t i = 1; i < rows_.size(); ++i) {
      if (!test(i)) return false;
      changes += times_[i] != times_[i - 1] ? 1 : 0;
    }
    return changes + 1 >= least_times;
  };
  const auto counts_on = [&](std::size_t i) {
    return number(i) == number(i - 1) + 1 || (times_[i] <= times_[i - 1] && number(i) == number(0));
  };
  if ((number(0) == 0 || number(0) == 1) && holds_throughout(counts_on)) return true;
  return std::ranges::any_of(
      std::array{60.0, 1 / 60.0, 3600.0, 1 / 3600.0, 24.0, 1 / 24.0, 1e3, 1e-3}, [&](double factor) {
        return holds_throughout([&](std::size_t i) {
          return std::abs(number(i) - factor * times_[i]) <= 0.05 * std::abs(number(i));
        });
      });
}

bool ColumnCells::follows_times(std::size_t column) const {
  const auto number = [&](std::size_t i) { return grid_.try_number(rows_[i], column).value_or(no_value); };
  for (std::size_t i = 1; i < rows_.size(); ++i) {
    if (!((number(i) - number(i - 1)) * (times_[i] - times_[i - 1]) >= 0)) return false;
  }
  return true;
}

bool ColumnCells::copies(std::size_t column, std::size_t other) const {
  return std::ranges::all_of(rows_, [&](std::size_t row) {
    const auto number = grid_.try_number(row, column);
    return grid_.cell(row, column).empty() || grid_.cell(row, column) == grid_.cell(row, other) ||
           (number && number == grid_.try_number(row, other));
  });
}

bool ColumnCells::averages(std::size_t column, Columns others) const {
  constexpr std::size_t most_rows = 20;
  const auto rows = rows_.first(std::min(rows_.size(), most_rows));
  std::vector<double> sums(rows.size()), counts(rows.size());
  for (std::size_t taken = 1; taken <= others.size(); ++taken) {
    bool fits = taken > 1;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto number = grid_.try_number(rows[i], others[others.size() - taken]);
      sums[i] += number.value_or(0);
      counts[i] += number ? 1 : 0;
      const auto mean = grid_.try_number(rows[i], column);
      // Means are often rounded to two or three digits.
      fits = fits && (!mean || std::abs(*mean - sums[i] / counts[i]) <= 0.02 * std::abs(*mean) + 0.006);
    }
    if (fits) return true;
  }
  return false;
}

bool ColumnCells::divides(std::size_t column, std::size_t dividend, std::size_t divisor) const {
  constexpr std::size_t most_rows = 20;
  Triples triples;
  for (const std::size_t row : rows_.first(std::min(rows_.size(), most_rows))) {
    const auto number = [&](std::size_t at) { return grid_.try_number(row, at).value_or(0); };
    const std::array values{number(column), number(dividend), number(divisor)};
    if (std::ranges::count(values, 0.0) == 0) triples.push_back(values);
  }
  // A microscope's software averages the ratios of pixels, which is only nearly the ratio of their averages.
  const auto is_near = [](const auto& values) {
    constexpr double least_brightness = 10;
    return values[2] > least_brightness && std::abs(values[0] * values[2] / values[1] - 1) < 0.1;
  };
  return is_ratio(triples) || (triples.size() > 3 && std::ranges::all_of(triples, is_near));
}

bool ColumnCells::recurs_like_label(std::size_t column, const std::set<double>& all_times) const {
  constexpr std::size_t rows_to_judge = 200;
  const bool numeric =
      std::ranges::all_of(rows_.first(std::min(rows_.size(), rows_to_judge)), [&](std::size_t row) {
        return grid_.try_number(row, column) || means_missing(grid_.cell(row, column));
      });
  // The first time is left out, since it is often measured once for all.
  const std::size_t later_times = all_times.size() - 1;
  const std::size_t least_times = std::max<std::size_t>(2, (later_times + 1) / 2);
  std::map<std::string_view, std::map<double, std::size_t>> counts;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (numeric && times_[i] == *all_times.begin()) continue;
    ++counts[grid_.cell(rows_[i], column)][times_[i]];
    if (numeric && counts.size() * least_times > rows_.size()) return false;
  }
  const auto recurring = std::ranges::count_if(counts, [&](const auto& label) {
    const auto& by_time = label.second;
    if (!numeric) return by_time.size() > 1 || by_time.contains(*all_times.begin());
    return by_time.size() >= least_times &&
           std::ranges::all_of(by_time, [&](const auto& at) { return at.second == by_time.begin()->second; });
  });
  return numeric ? recurring == std::ssize(counts) && recurring > 0 : 3 * recurring >= 2 * std::ssize(counts);
}

bool ColumnCells::names_samples(std::size_t column) const {
  return !has_name_with_two_times([&](std::size_t i) { return grid_.cell(rows_[i], column); }) &&
         !has_one_time();
}

bool ColumnCells::describes_courses(std::size_t column) const {
  constexpr std::size_t least_steps_in_course = 3;
  std::size_t courses = 1, steps = 0;
  for (std::size_t i = 1; i < rows_.size(); ++i) {
    if (times_[i] < times_[i - 1]) {
      ++courses;
    } else if (grid_.cell(rows_[i], column) != grid_.cell(rows_[i - 1], column)) {
      return false;
    }
    steps += times_[i] > times_[i - 1] ? 1 : 0;
  }
  return steps >= least_steps_in_course * courses;
}

bool ColumnCells::moves_in_steps(std::size_t column) const {
  constexpr std::size_t most_levels = 3, least_rows_in_step = 8;
  std::set<std::string_view> levels;
  std::size_t steps = 0;
  std::string_view last;
  const bool strays = any(column, [&](std::string_view cell) {
    levels.insert(cell);
    steps += std::exchange(last, cell) != cell ? 1 : 0;
    return levels.size() > most_levels || !grid_.try_number(cell);
  });
  return !strays && levels.size() > 1 && least_rows_in_step * steps <= rows_.size();
}

std::optional<std::size_t> ColumnCells::row_without_label(std::size_t column) const {
  std::set<double> labelled_times;
  std::optional<std::size_t> empty_row;
  for (std::size_t i = 0; i < rows_.size() && labelled_times.size() < 2; ++i) {
    if (!grid_.cell(rows_[i], column).empty()) {
      labelled_times.insert(times_[i]);
    } else if (!empty_row && !labelled_times.empty() && times_[i] > *labelled_times.begin()) {
      empty_row = rows_[i];
    }
  }
  return labelled_times.size() == 1 ? empty_row : std::nullopt;
}

std::string ColumnCells::series_key(std::size_t i, Columns labels) const {
  std::string key(titles_.empty() ? "" : titles_[i]);
  for (const std::size_t label : labels) (key += '\n').append(grid_.cell(rows_[i], label));
  return key;
}

bool ColumnCells::holds_steady(std::size_t column, Columns labels, std::size_t most_levels) const {
  std::map<std::string, std::set<double>> levels;
  std::set<std::pair<std::string, double>> points;
  std::size_t all_levels = 0;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const auto level = grid_.try_number(rows_[i], column);
    if (!level && grid_.cell(rows_[i], column).empty()) continue;
    const std::string series = series_key(i, labels);
    if (!level || *level < 0) return false;
    all_levels += levels[series].insert(*level).second ? 1 : 0;
    if (levels[series].size() > most_levels) return false;
    points.emplace(series, times_[i]);
  }
  return !points.empty() && points.size() >= 2 * all_levels;
}

bool ColumnCells::parts_replicates(std::size_t column, Columns labels) const {
  return differs_in_replicates([&](std::size_t i) { return grid_.cell(rows_[i], column); }, labels);
}

bool ColumnCells::follows_from(std::size_t column, Columns labels) const {
  std::map<std::string, std::string_view> first_cells;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const std::string_view cell = grid_.cell(rows_[i], column);
    if (first_cells.try_emplace(series_key(i, labels), cell).first->second != cell) return false;
  }
  return true;
}

std::vector<std::string> ColumnCells::courses_in_names(std::size_t column, Columns labels) const {
  if (!any(column, [](std::string_view name) { return !parse_well(name); })) return {};
  std::vector<std::string> courses(rows_.size());
  for (std::size_t i = 0; i < rows_.size(); ++i)
    courses[i] = without_own_time(grid_.cell(rows_[i], column), times_[i]);
  const auto course_of = [&](std::size_t i) { return std::string_view(courses[i]); };
  const auto have_two_rows_each = [&] {
    return 2 * std::set(courses.begin(), courses.end()).size() <= rows_.size();
  };
  const auto recur = [&] { return have_two_rows_each() && has_name_with_two_times(course_of); };
  if (!recur()) {
    for (std::string& course : courses) course.resize(without_number(course).size());
  }
  if (!recur() || !differs_in_replicates(course_of, labels)) return {};
  return courses;
}

}  // namespace kinetrace
