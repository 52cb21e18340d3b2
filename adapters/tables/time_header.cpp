#include "adapters/tables/time_header.hpp"

#include <algorithm>

#include "adapters/tables/header_words.hpp"
#include "adapters/tables/table_times.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// How surely a header names the times. One called "t" or "day" may be a species or a label, and "exp_time" a
/// length of exposure.
enum class TimeName : std::uint8_t { none, in_phrase, word, outright, with_unit, chosen };

TimeName time_name(std::string_view header, bool is_beside_max, std::string_view chosen) {
  if (!chosen.empty() && folded(header) == folded(chosen)) return TimeName::chosen;
  if (header.empty() || is_digit(header[0]) || (is_beside_max && equals_ignoring_case(header, "min")))
    return TimeName::none;
  if (const auto unit = table_time_unit(header)) {
    const bool is_outright = starts_ignoring_case(header, "time") && !contains_ignoring_case(header, "stamp");
    return !is_outright ? TimeName::word : unit->empty() ? TimeName::outright : TimeName::with_unit;
  }
  const auto words = words_of(header);
  const bool says_time = !words.empty() && words.size() < 5 &&
                         (folds_to(words.back(), {"time", "timepoint", "realtime"}) ||
                          is_one_of(words[0], {"time", "timepoint", "times", "timepoints"}));
  const bool is_phrase = says_time && !has_word(header, {"to", "peak"}) && !heads_bookkeeping(header) &&
                         !heads_time_units(header) && table_time_unit(fmt::format("{} time s", header));
  return is_phrase ? TimeName::in_phrase : TimeName::none;
}

/// A row of data may hold a word like "T" or "sec" too, but no time follows it.
bool has_times_below(const Grid& grid, CellAddress head) {
  constexpr std::size_t most_rows = 5;
  std::size_t seen = 0;
  for (std::size_t row = head.row + 1; row < grid.rows() && seen < most_rows; ++row) {
    if (grid.row_is_empty(row)) continue;
    if (grid.cell(row, head.column).find_first_of("0123456789") != std::string_view::npos) return true;
    ++seen;
  }
  return seen == 0 && std::ranges::none_of(grid.row(head.row), is_number_by_any_mark);
}

std::optional<std::size_t> find_time_column(const Grid& grid, std::size_t row, std::string_view chosen) {
  std::optional<std::size_t> found;
  TimeName surest = TimeName::none;
  const auto cells = grid.row(row);
  const bool has_max =
      std::ranges::any_of(cells, [](auto cell) { return is_one_of(cell, {"max", "maximum"}); });
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const TimeName name = time_name(cells[column], has_max, chosen);
    if (name <= surest || (name < TimeName::outright && !has_times_below(grid, {row, column}))) continue;
    surest = name;
    found = column;
  }
  // Beside the time of day at which each row was read, "Hours" is the time of the experiment.
  if (!found || surest != TimeName::outright || !has_word(grid.cell(row + 1, *found), {"am", "pm"}))
    return found;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (is_one_of(cells[column], {"hours", "minutes", "seconds"}) && grid.try_number(row + 1, column))
      return column;
  }
  return found;
}

}  // namespace

std::string_view unit_in_row(const Grid& grid, CellAddress time) {
  const auto words = words_of(grid.cell(time.row, time.column));
  if (words.size() != 1 || !seconds_per(words[0])) return {};
  return std::ranges::any_of(grid.row(time.row), is_number_by_any_mark) ? "" : words[0];
}

/// A title may have the word "time" in it too, so the widest candidate above the numbers is taken.
std::optional<CellAddress> find_time_header(const Grid& grid, std::string_view chosen) {
  std::optional<CellAddress> best;
  for (std::size_t row = 0; row < std::min<std::size_t>(grid.rows(), 200); ++row) {
    if (best && (grid.try_number(row, best->column) || !unit_in_row(grid, {row, best->column}).empty()))
      break;
    if (grid.row(row).size() < 2 || (best && grid.row(row).size() < grid.row(best->row).size())) continue;
    if (const auto column = find_time_column(grid, row, chosen)) {
      if (!best || !std::ranges::equal(grid.row(row), grid.row(best->row))) best = {row, *column};
    }
  }
  return best;
}

bool is_doubtful_time_header(std::string_view header, std::string_view chosen) {
  return time_name(header, false, chosen) == TimeName::in_phrase && words_of(header).size() > 1;
}

}  // namespace kinetrace
