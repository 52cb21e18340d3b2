#include "adapters/plate/lines.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {

std::vector<std::string_view> filled_cells(const Grid& grid, std::size_t row, std::size_t most) {
  std::vector<std::string_view> filled;
  for (const std::string_view cell : grid.row(row)) {
    if (!cell.empty()) filled.push_back(cell);
    if (filled.size() == most) break;
  }
  return filled;
}

std::size_t first_filled_column(const Grid& grid, std::size_t row) {
  std::size_t column = 0;
  while (column < margin_columns && grid.cell(row, column).empty()) ++column;
  return column;
}

std::size_t filled_row_after(const Grid& grid, std::size_t row) {
  while (++row < grid.rows() && grid.row_is_empty(row)) {
  }
  return std::min(row, grid.rows());
}

std::optional<std::size_t> filled_row_before(const Grid& grid, std::size_t row, std::size_t floor) {
  while (row > floor) {
    if (!grid.row_is_empty(--row)) return row;
  }
  return {};
}

std::optional<std::string_view> time_label_unit(std::string_view label) {
  if (label.size() < 2) return {};
  if (label.ends_with(':')) label.remove_suffix(1);
  if (const auto unit = time_header_unit(label)) return unit;
  const std::size_t open = label.rfind('[');
  if (open == std::string_view::npos || !label.ends_with(']')) return {};
  const std::string_view unit = label.substr(open + 1, label.size() - open - 2);
  return seconds_per(unit) ? std::optional(unit) : std::nullopt;
}

bool is_temperature_label(std::string_view label) {
  // The degree sign comes in many encodings, so any character outside ASCII will do.
  const bool degrees =
      label.size() > 1 && lower_case(label[0]) == 't' && static_cast<signed char>(label[1]) < 0;
  return (degrees || starts_ignoring_case(label, "temp") || label.ends_with("C]")) && !time_label_unit(label);
}

std::string_view channel_in_temperature_label(std::string_view label) {
  // The second is what a Mac makes of the degree sign.
  return label.starts_with("T° ") || label.starts_with("T∞ ") ? label.substr(label.find(' ') + 1) : "";
}

bool is_cycle_label(std::string_view label) {
  return starts_ignoring_case(label, "cycle") || starts_ignoring_case(label, "zykl") ||
         is_one_of(label, {"kinetic read", "reading"});
}

std::optional<double> parse_elapsed_s(std::string_view text) {
  if (const auto seconds = parse_clock_or_duration_s(text, ShortClock::minutes_seconds)) return seconds;
  if (text.find("1900") == std::string_view::npos && !text.starts_with("1899-12-31")) return {};
  const auto dates = parse_date_time_s(text);
  constexpr double day_zero_s = -25568 * day_s;
  return dates.empty() ? std::nullopt : std::optional(std::ranges::min(dates) - day_zero_s);
}

double unwrapped_s(double time_s, double last_s) {
  if (!(time_s < day_s && last_s - time_s > day_s / 2)) return time_s;
  return time_s + day_s * std::round((last_s - time_s) / day_s);
}

bool is_whole_plate_row(std::size_t values, unsigned plate_row) {
  // Plates are two wells high for every three wide.
  return std::ranges::count(std::array{3U, 4U, 6U, 8U, 12U, 24U, 48U}, values) > 0 &&
         plate_row < (2 * values + 2) / 3;
}

}  // namespace kinetrace
