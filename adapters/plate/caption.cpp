#include "adapters/plate/caption.hpp"

#include <algorithm>

#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t caption_rows = 5;
/// A title and a remark.
constexpr std::size_t most_caption_titles = 2;

std::vector<std::string_view> caption_cells(const Grid& grid, std::size_t row, const MatrixColumns& columns) {
  std::vector<std::string_view> cells;
  for (std::size_t column = columns.caption_first; column < std::min(columns.caption_end, grid.width(row));
       ++column) {
    if (!grid.cell(row, column).empty()) cells.push_back(grid.cell(row, column));
  }
  return cells;
}

std::string_view without_end_marks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" -:,#=@") + 1);
}

/// Takes a time with its unit off the end of "t = 10 min", or with `any_title` of "OD600 10 min" and "Day 2".
std::optional<double> take_last_time(std::string_view& title, bool any_title, Caption& caption) {
  if (const auto days = starts_ignoring_case(title, "day ") ? parse_number(title.substr(4)) : std::nullopt;
      days && any_title) {
    caption.is_doubtful = true;
    title = "";
    return *days * day_s;
  }
  if (title.empty() || !is_letter(title.back())) return {};
  for (std::size_t at = 1; at < title.size(); ++at) {
    if (!is_digit(title[at]) || std::string_view(" =:").find(title[at - 1]) == std::string_view::npos)
      continue;
    const auto time_s = parse_duration_s(title.substr(at));
    const std::string_view before = without_end_marks(title.substr(0, at));
    const bool is_label = time_label_unit(before) || before == "t" || before == "T";
    if (!time_s || !(is_label || any_title)) continue;
    caption.is_doubtful = !is_label;
    title = is_label ? "" : before;
    return time_s;
  }
  return {};
}

/// "OD:600 - Time 3 (0:20:00)", "Cycle 3 (0 h 20 min)", "Cycle 1 (0 min - Inj. only)" or "1200s". Leaves what
/// is not about time.
bool take_time(std::string_view& title, bool any_title, Caption& caption) {
  const std::size_t open = title.ends_with(')') ? title.rfind('(') : std::string_view::npos;
  const bool bracketed = open != std::string_view::npos;
  const std::string_view inner = bracketed ? title.substr(open + 1, title.size() - open - 2) : title;
  auto time_s = parse_elapsed_s(bracketed ? trimmed(inner.substr(0, inner.find(" - "))) : title);
  if (time_s) {
    title = bracketed ? without_end_marks(title.substr(0, open)) : "";
  } else if (!caption.time_s) {
    time_s = take_last_time(title, any_title, caption);
  }
  const auto number = take_read_number(title, time_s.has_value());
  if (!caption.time_s) caption.time_s = time_s;
  if (!caption.read_number) caption.read_number = number;
  return time_s || number;
}

/// "Time [s] | 1200" or "Cycle Nr. | 3".
bool read_caption_pair(const Grid& grid, std::size_t row, std::string_view key, std::string_view value,
                       Caption& caption) {
  const auto number = grid.try_number(value);
  if (is_cycle_label(key) && number) {
    caption.read_number = number;
    return true;
  }
  const auto unit = time_label_unit(key);
  if (!unit || caption.time_s || key.ends_with(':') != (key.ends_with("]:"))) return false;
  // Below a date, it is the header's time of day.
  const auto above = filled_row_before(grid, row, 0);
  if (above && keyed_value(filled_cells(grid, *above), {"Date", "Datum"})) return false;
  const auto unit_s = seconds_per(*unit);
  caption.time_s = number && unit_s ? *number * *unit_s : parse_elapsed_s(value);
  return caption.time_s.has_value();
}

Caption read_lines_above(const Grid& grid, std::size_t head, const MatrixColumns& columns, std::size_t floor,
                         bool any_title) {
  Caption caption;
  std::string_view corner = caption_cells(grid, head, columns)[0];
  if (!parse_well_column(corner)) take_time(corner, false, caption);
  auto row = filled_row_before(grid, head, floor);
  for (std::size_t count = 0; row && count < caption_rows;
       ++count, row = filled_row_before(grid, *row, floor)) {
    const auto cells = caption_cells(grid, *row, columns);
    if (cells.empty()) continue;
    std::string_view title = cells[0];
    if (cells.size() == 2 && read_caption_pair(grid, *row, title, cells[1], caption)) {
      caption.first_row = row;
    } else if (take_time(title, any_title && count == 0, caption)) {
      caption.first_row = row;
      if (caption.channel.empty()) caption.channel = title;
    } else if (!is_temperature_label(title)) {
      if (cells.size() > 1 || caption.time_s || caption.titles.size() == most_caption_titles) break;
      if (caption.titles.empty()) caption.nearest_title = title;
      caption.titles.push_back(*row);
    }
  }
  return caption;
}

}  // namespace

std::optional<double> take_read_number(std::string_view& title, bool has_time) {
  const std::size_t digits = title.find_last_not_of("0123456789") + 1;
  const auto number = parse_number(title.substr(digits));
  if (!number || digits == 0) return {};
  const std::string_view before = without_end_marks(title.substr(0, digits));
  for (const std::string_view word :
       {"kinetic read", "read", "time", "cycle nr.", "cycle", "interval", "zyklus"}) {
    if (before.size() < word.size() ||
        !equals_ignoring_case(before.substr(before.size() - word.size()), word))
      continue;
    if (word == "read" && !has_time && title[digits - 1] != '#') return {};
    title = without_end_marks(before.substr(0, before.size() - word.size()));
    return number;
  }
  return {};
}

Caption read_caption(const Grid& grid, std::size_t head, const MatrixColumns& columns, std::size_t floor,
                     bool any_title) {
  Caption plain = read_lines_above(grid, head, columns, floor, false);
  return plain.time_s || !any_title ? plain : read_lines_above(grid, head, columns, floor, true);
}

}  // namespace kinetrace
