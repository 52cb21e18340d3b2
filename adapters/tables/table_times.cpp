#include "adapters/tables/table_times.hpp"

#include <algorithm>

#include "adapters/tables/clock_changes.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// "T15" and "t=15" are 15, and "Day 2" is "2 d".
std::string without_time_word(std::string_view text) {
  const std::size_t digits = text.find_first_of("0123456789");
  if (digits == 0 || digits == std::string_view::npos) return std::string(text);
  if (folds_to(text.substr(0, digits), {"t", "t="})) return std::string(text.substr(digits));
  return folds_to(text.substr(0, digits), {"day", "d"}) ? fmt::format("{} d", text.substr(digits))
                                                        : std::string(text);
}

/// The smallest unit that the durations are written in.
std::string_view written_unit(const Grid& grid, std::span<const CellAddress> cells) {
  std::string_view smallest;
  for (const CellAddress& cell : cells) {
    if (grid.try_number(cell.row, cell.column)) continue;
    const std::string text = without_time_word(grid.cell(cell.row, cell.column));
    if (grid.try_number(text)) continue;
    const std::string_view unit = canonical_time_unit(text.substr(text.find_last_of("0123456789 ") + 1));
    if (unit.empty()) return text.ends_with('\'') ? "min" : "s";
    if (smallest.empty() || seconds_per(unit) < seconds_per(smallest)) smallest = unit;
  }
  return smallest;
}

std::optional<TableTimes> read_dates(const Grid& grid, std::span<const CellAddress> cells, std::string unit) {
  std::vector<std::vector<double>> dates;
  for (const CellAddress& cell : cells) {
    if (dates.emplace_back(parse_date_time_s(grid.cell(cell.row, cell.column))).empty()) return {};
  }
  TableTimes times{*resolve_dates_s(dates), unit.empty() ? "s" : std::move(unit)};
  const double start = std::ranges::min(times.values);
  for (double& time : times.values) time = (time - start) / *seconds_per(times.unit);
  times.origin_s = start;
  return times;
}

[[noreturn]] void refuse_time(const Grid& grid, CellAddress cell) {
  const std::string_view text = grid.cell(cell.row, cell.column);
  const std::string place = grid.place(cell.row, cell.column);
  if (means_missing(text)) throw InputError("{}: the time is missing. Fill it in, or delete the row.", place);
  if (parse_duration_s(text, ShortClock::hours_minutes)) {
    throw InputError("{}: \"{}\" may be h:mm or m:ss. Head the column \"time (h:mm)\" or \"time (m:ss)\".",
                     place, text);
  }
  if (table_time_unit(text))
    throw InputError("{}: another table starts here, with other columns. Give each table a file of its own.",
                     place);
  if (is_number_by_any_mark(text)) grid.number(cell.row, cell.column);
  throw InputError("{}: \"{:.60}\" is not a time. Write it as 90, 90 min or 1:30:00.", place, text);
}

/// `course` holds positions in `times`, in the order of the file, and `day` is in their unit.
void pass_midnight(std::span<const std::size_t> course, double day, std::vector<double>& times) {
  const auto time_of = [&](std::size_t i) { return times[i]; };
  const auto morning = std::ranges::is_sorted_until(course, {}, time_of);
  if (morning == course.end() || !std::ranges::is_sorted(morning, course.end(), {}, time_of)) return;
  if (times[morning[-1]] - times[*morning] < 0.75 * day || times[course.back()] >= times[course.front()])
    return;
  // Two rows may as well be in falling order.
  if (course.size() > 2) std::for_each(morning, course.end(), [&](std::size_t i) { times[i] += day; });
}

/// Gives the date that the times then count from, or nothing if they are no times of day.
std::optional<double> add_dates(std::span<const std::size_t> course, std::span<const double> dates_s,
                                double unit_s, std::vector<double>& times) {
  const auto date_of = [&](std::size_t i) { return dates_s[i]; };
  const double first_s = date_of(std::ranges::min(course, {}, date_of));
  // A clock that starts at 0 on the first date and again on another is a stopwatch.
  const auto starts_at_zero = [&](bool on_first_date) {
    return std::ranges::any_of(
        course, [&](std::size_t i) { return times[i] == 0 && (dates_s[i] == first_s) == on_first_date; });
  };
  if (starts_at_zero(true) && starts_at_zero(false)) return {};
  for (const std::size_t i : course) times[i] += (dates_s[i] - first_s) / unit_s;
  return first_s;
}

/// Rows may come in any order, but a fall in the midst of a clock's rising times is the clock's. Read as
/// they stand, the readings after it would be averaged with earlier ones.
void check_clock(const Grid& grid, std::span<const CellAddress> cells, std::span<const std::size_t> course,
                 std::span<const double> clock_s) {
  std::vector<std::size_t> falls;
  for (std::size_t at = 1; at < clock_s.size(); ++at) {
    if (clock_s[at] < clock_s[at - 1]) falls.push_back(at);
  }
  // A clock that starts within its first hour is a stopwatch, and rows with many falls are in no order.
  if (falls.empty() || clock_s[0] < hour_s || (falls.size() > 1 && 4 * falls.size() > clock_s.size())) return;
  const auto fall = clock_s.begin() + static_cast<std::ptrdiff_t>(falls[0]);
  const CellAddress cell = cells[course[falls[0]]];
  const std::string_view text = grid.cell(cell.row, cell.column);
  if (!is_letter(text.back()) &&
      is_twelve_hour_fall(fall[-1], *fall,
                          longest_step(clock_s.first(falls.size() > 1 ? falls[1] : clock_s.size())))) {
    throw InputError(
        "{}: the clock goes back to \"{}\", as one without AM and PM does. Add AM and PM, or write the time "
        "since the "
        "start. If a replicate begins here, add a column \"replicate\".",
        grid.place(cell.row, cell.column), text);
  }
  const bool starts_again = *fall == clock_s[0] && clock_s.back() <= fall[-1];
  const bool is_short_fall = fall[-1] - *fall <= hour_s;
  if (!starts_again && is_short_fall && fall - clock_s.begin() >= 2 && clock_s.end() - fall >= 2 &&
      clock_s.back() > fall[-1]) {
    throw InputError(
        "{}: the clock goes back to \"{}\" and runs on from there, as if it had been set back. Write the "
        "time since the "
        "start. If the times are right, sort the rows by time.",
        grid.place(cell.row, cell.column), text);
  }
}

}  // namespace

TableTimes read_times(const Grid& grid, std::span<const CellAddress> cells, std::string_view header,
                      const LoadOptions& options) {
  std::string_view declared = table_time_unit(header).value_or("");
  if (declared.empty()) declared = canonical_time_unit(options.time_unit);
  const double scale = declared == "ms" ? 1e-3 : 1;
  if (declared == "ms") declared = "s";
  if (cells.empty()) return {{}, std::string(declared)};
  if (auto dates = read_dates(grid, cells, std::string(declared))) return *std::move(dates);

  TableTimes times{{}, std::string(declared.empty() ? written_unit(grid, cells) : declared)};
  const ShortClock short_clock = short_clock_of(header, declared);
  std::optional<CellAddress> without_unit;
  times.values.reserve(cells.size());
  std::string_view last_written;
  for (const CellAddress& cell : cells) {
    const std::string_view written = grid.cell(cell.row, cell.column);
    if (std::exchange(last_written, written) == written && !times.values.empty()) {
      times.values.push_back(times.values.back());
      continue;
    }
    auto number = grid.try_number(written);
    const std::string text = number ? "" : without_time_word(written);
    if (!number) number = grid.try_number(text);
    if (number) {
      if (*number != 0 && !without_unit) without_unit = cell;
      times.values.push_back(*number * scale + 0.0);
    } else if (const auto seconds = parse_clock_or_duration_s(text, short_clock)) {
      times.values.push_back(*seconds / *seconds_per(times.unit));
    } else {
      refuse_time(grid, cell);
    }
  }
  if (without_unit && declared.empty() && !times.unit.empty()) {
    throw InputError(
        "{}: this time has no unit, but others have. Give each a unit, or name it in the header.",
        grid.place(without_unit->row, without_unit->column));
  }
  return times;
}

std::optional<std::string_view> table_time_unit(std::string_view header) {
  if (const auto unit = time_header_unit(header)) return unit;
  const auto words = words_of(header);
  if (words.size() == 1 && is_one_of(words[0], {"min", "sec", "hr"})) return canonical_time_unit(words[0]);
  if (words.size() > 6 || has_word(header, {"retention", "doubling", "lag", "integration", "interval"}))
    return {};
  const auto unit = std::ranges::find_if(
      words, [](std::string_view word) { return word.size() > 1 && !canonical_time_unit(word).empty(); });
  if (has_word(header, {"time", "timepoint", "kinetic", "elapsed", "incubation", "stimulation"}) &&
      !canonical_time_unit(words.back()).empty())
    return canonical_time_unit(words.back());
  if (unit != words.end() && has_word(header, {"after", "post", "since"})) return canonical_time_unit(*unit);
  return {};
}

void follow_clock(const Grid& grid, std::span<const CellAddress> cells, std::span<const Index> series,
                  std::optional<std::size_t> date_column, TableTimes& times,
                  std::vector<std::string>& notes) {
  const double unit_s = seconds_per(times.unit).value_or(1);
  std::map<Index, std::vector<std::size_t>> courses;
  std::vector<std::vector<double>> dates;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string_view text = grid.cell(cells[i].row, cells[i].column);
    if (!times.origin_s && (text.find(':') == std::string_view::npos || !parse_time_of_day_s(text) ||
                            times.values[i] * unit_s >= day_s))
      return;
    courses[series[i]].push_back(i);
    dates.push_back(
        parse_date_time_s(date_column && !times.origin_s ? grid.cell(cells[i].row, *date_column) : ""));
  }
  const auto dates_s = resolve_dates_s(dates);
  bool has_changed = false;
  for (const auto& [index, course] : courses) {
    const auto origin_s = dates_s ? add_dates(course, *dates_s, unit_s, times.values) : times.origin_s;
    if (!dates_s && !origin_s) pass_midnight(course, day_s / unit_s, times.values);
    std::vector<double> clock_s;
    for (const std::size_t i : course) clock_s.push_back(origin_s.value_or(0) + times.values[i] * unit_s);
    if (origin_s && undo_summer_time(clock_s)) {
      has_changed = true;
      for (std::size_t at = 0; at < course.size(); ++at)
        times.values[course[at]] = (clock_s[at] - *origin_s) / unit_s;
    }
    check_clock(grid, cells, course, clock_s);
  }
  if (!has_changed) return;
  notes.emplace_back(summer_time_note);
  const double start = times.origin_s ? std::ranges::min(times.values) : 0;
  for (double& time : times.values) time -= start;
}

}  // namespace kinetrace
