#include "adapters/plate/spreadsheet_times.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/plate/lines.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

constexpr double stretch = 60;

bool is_one_interval(double step_s, double interval_s) {
  return std::abs(step_s - interval_s) < interval_s / 2;
}

}  // namespace

StretchedTimes::StretchedTimes(const Grid& grid, CellAddress heading, std::span<const std::string_view> cells,
                               const LoadOptions& options) {
  const std::string_view unit = canonical_time_unit(options.time_unit);
  if (unit == "h") return;
  double last_s = no_value, step_s = no_value;
  std::string_view last_cell;
  bool are_whole_minutes = true;
  for (const std::string_view cell : cells) {
    const auto time_s = cell.find(':') == std::string_view::npos ? std::nullopt : parse_elapsed_s(cell);
    if (!time_s) break;
    // "59:00:00" is followed by "1:00:00".
    if (*time_s >= hour_s && *time_s < last_s && is_one_interval(*time_s * stretch - last_s, step_s)) {
      interval_s_ = step_s / stretch;
      return;
    }
    // "23:00" is followed by "24:00:00", as it also is if those are hours.
    if (std::ranges::count(last_cell, ':') == 1 &&
        StretchedTimes(step_s).undone_s(cell, *time_s, last_s) < *time_s) {
      if (unit != "min" && !heads_softmax_times(grid, heading)) {
        throw InputError("{}: \"{}\" may be h:mm or m:ss. Give --time-unit h or --time-unit min.",
                         grid.place(heading.row, heading.column), last_cell);
      }
      interval_s_ = step_s;
      return;
    }
    are_whole_minutes = are_whole_minutes && std::fmod(*time_s, stretch) == 0 && *time_s < stretch * hour_s &&
                        std::ranges::count(cell, ':') == 2;
    step_s = *time_s - std::exchange(last_s, *time_s);
    last_cell = cell;
  }
  // The versions of SoftMax with this heading are those that leave out the hours.
  is_throughout_ = are_whole_minutes && last_s > 0 && !grid.sheet_name().empty() &&
                   grid.cell(heading.row, heading.column) == "Time(hh:mm:ss)" &&
                   heads_softmax_times(grid, heading);
  if (!is_throughout_ || unit == "min") return;
  throw InputError(
      "{}: a spreadsheet takes SoftMax's minutes for hours, so the last time, {}, may be either. Give "
      "--time-unit min if the run took under an hour, or --time-unit h if the times are right as shown.",
      grid.place(heading.row, heading.column), last_cell);
}

double StretchedTimes::undone_s(std::string_view cell, double time_s, double last_s) const {
  const bool is_next = std::ranges::count(cell, ':') == 2 && time_s < stretch * hour_s &&
                       is_one_interval(time_s / stretch - last_s, interval_s_);
  return is_throughout_ || is_next ? std::round(time_s / stretch) : time_s;
}

bool heads_softmax_times(const Grid& grid, CellAddress heading) {
  return grid.cell(heading.row, heading.column + 1).starts_with("Temperature(") &&
         time_label_unit(grid.cell(heading.row, heading.column));
}

bool may_lack_hours(std::string_view cell) {
  return cell.size() == std::string_view("10:23.5").size() && cell[2] == ':' &&
         (cell[5] == '.' || cell[5] == ',');
}

double with_hours_s(double time_s, double last_s, double interval_s) {
  const double whole_s = time_s + hour_s * std::round((last_s + interval_s - time_s) / hour_s);
  return is_one_interval(whole_s - last_s, interval_s) ? whole_s : time_s;
}

void refuse_lost_hours(const std::string& place, std::string_view cell) {
  throw InputError(
      "{}: the time \"{}\" goes back, because a spreadsheet has cut off its hours. Save the instrument's "
      "workbook as xlsx instead.",
      place, cell);
}

}  // namespace kinetrace
