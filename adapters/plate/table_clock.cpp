#include "adapters/plate/table_clock.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// Rows such as "Content" and "Group" may stand between the wells and their first readings.
constexpr std::size_t preamble_records = 8;

}  // namespace

std::optional<std::pair<std::string_view, double>> split_numbered_read(std::string_view text) {
  const std::size_t dash = text.rfind(" - ");
  if (dash == std::string_view::npos) return {};
  const auto time_s = parse_elapsed_s(text.substr(dash + 3));
  if (!time_s) return {};
  text = text.substr(0, dash);
  return std::pair(trimmed(text.substr(0, text.find_last_not_of("0123456789") + 1)), *time_s);
}

std::string TableClock::place(std::size_t record) const {
  const CellAddress cell = table_.at(record, position_);
  return grid_.place(cell.row, cell.column);
}

template <class Test>
bool TableClock::find_label(const Test& test) {
  const std::size_t first = table_.wells_across ? table_.head : 0;
  const std::size_t end =
      std::min(table_.head + preamble_records, std::max(table_.end_record, table_.head + 2));
  for (const std::size_t position : table_.labels) {
    // A line of the file's header, such as "Time 12:30:01", is much shorter than the table.
    if (!table_.wells_across && 2 * grid_.row(position).size() < table_.end_record) continue;
    position_ = position;
    for (std::size_t record = first; record < end; ++record) {
      // Spark ends a list of single readings with a column of each well's own time.
      if (!table_.wells_across && record > table_.head + 1 && record + 1 == grid_.width(position) &&
          time_label_unit(table_.text(grid_, record, position)))
        continue;
      if (test(table_.text(grid_, record, position))) return true;
    }
  }
  return false;
}

bool TableClock::find() {
  const auto heads_times = [&](std::string_view cell) {
    const auto unit = time_label_unit(cell);
    if (unit) {
      unit_s_ = seconds_per(unit->empty() ? rules_.options->time_unit : *unit);
      short_clock_ =
          short_clock_of(cell, unit->empty() ? canonical_time_unit(rules_.options->time_unit) : *unit);
    }
    return unit.has_value();
  };
  // A column of hours that was added beside the instrument's own is usually rounded.
  const auto heads_own_times = [&](std::string_view cell) {
    return cell == "Time" && parse_elapsed_s(text(table_.head + 1)) && heads_times(cell);
  };
  if ((rules_.day_fractions && find_label(heads_own_times)) || find_label(heads_times)) return true;
  if (find_label([](std::string_view cell) { return parse_elapsed_s(cell) || split_numbered_read(cell); }))
    return true;
  counts_cycles_ = find_label(is_cycle_label);
  if (counts_cycles_ || (rules_.bare_times && has_bare_times())) return true;
  const auto is_filled = [&](std::size_t position) {
    return table_.wells_across ? !table_.text(grid_, table_.head + 1, position).empty()
                               : grid_.width(position) > table_.head + 1;
  };
  counts_records_ = rules_.counts_reads && std::ranges::none_of(table_.labels, is_filled) &&
                    table_.end_record > table_.head + 2;
  if (counts_records_) position_ = table_.wells[0].position;
  return counts_records_;
}

bool TableClock::has_bare_times() {
  if (table_.wells_across || table_.labels.empty()) return false;
  position_ = table_.labels.back();
  unit_s_ = seconds_per(rules_.options->time_unit);
  if (rules_.find_own_table != nullptr) return true;
  std::vector<double> numbers;
  return grid_.try_numbers(position_, numbers) <= table_.head + 1 && numbers.size() > table_.head + 2 &&
         std::is_sorted(numbers.begin() + table_.head + 1, numbers.end()) &&
         numbers.back() > numbers[table_.head + 1];
}

/// "59:30" is minutes and seconds if "1:00:00" follows, and so is "0:41.3".
bool TableClock::shows_seconds() const {
  for (std::size_t record = table_.head + 1; record < table_.end_record; ++record) {
    const std::string_view cell = text(record);
    if (cell.find_first_of(":.,", std::min(cell.find(':'), cell.size()) + 1) != std::string_view::npos)
      return true;
  }
  return false;
}

/// Bare numbers in place of the instrument's 1:30:00 are a spreadsheet's days, or a lab's hours or minutes.
void TableClock::find_unit_by_steps() {
  constexpr double most_mismatch = 3, longest_likely_step_s = 2 * hour_s;
  std::vector<double> times;
  for (std::size_t record = table_.head + 1; record < table_.end_record && times.size() < 2; ++record) {
    const auto time = grid_.try_number(text(record));
    if (time && (times.empty() || *time > times[0])) times.push_back(*time);
  }
  if (times.empty()) return;
  const double step = times.back() - (times.size() > 1 ? times[0] : 0);
  if (counts_cycles_ && step >= 1) return;
  has_day_fractions_ = std::isnan(rules_.stated_interval_s) && step * day_s <= longest_likely_step_s;
  for (const std::string_view unit : {"s", "min", "h", "d"}) {
    const double intervals = step * seconds_per(unit).value_or(0) / rules_.stated_interval_s;
    // A run's first time is shorter than its interval.
    if (unit == "d" && intervals < most_mismatch) {
      has_day_fractions_ = true;
    } else if (times.size() > 1 && intervals < most_mismatch && intervals > 1 / most_mismatch) {
      unit_s_ = seconds_per(inferred_unit_ = unit);
    }
  }
  counts_cycles_ = counts_cycles_ && !has_day_fractions_;
}

StretchedTimes TableClock::find_stretch() const {
  if (rules_.minutes_first) return StretchedTimes(rules_.stated_interval_s);
  if (short_clock_ == ShortClock::hours_minutes) return {};
  std::vector<std::string_view> cells;
  for (std::size_t record = table_.head + 1; record < table_.end_record; ++record)
    cells.push_back(text(record));
  return {grid_, table_.at(table_.head, position_), cells, *rules_.options};
}

double TableClock::restored_s(std::size_t record, double time_s, double last_s, double step_s) const {
  const std::string_view cell = text(record);
  time_s = stretch_.undone_s(cell, time_s, last_s);
  if (rules_.stacked || cell.find(':') == std::string_view::npos) return time_s;
  if (may_lack_hours(cell)) {
    time_s = with_hours_s(time_s, last_s, rules_.stated_interval_s);
    // Well before the hour, it is another channel that starts the clock again.
    if (time_s <= last_s && (step_s == 0 || time_s + hour_s < last_s + 2 * step_s))
      refuse_lost_hours(place(record), cell);
  }
  const double unwrapped = unwrapped_s(time_s, last_s);
  return unwrapped - last_s <= 10 * step_s && unwrapped >= last_s ? unwrapped : time_s;
}

std::optional<double> TableClock::time_s(std::size_t record) const {
  if (counts_records_ && !rules_.options->interval_s) {
    throw InputError(
        "{}: the reads have no times. If a well's numbers are reads one after another, give --interval. If "
        "they are channels of one read, put a line above them, such as \"well,RFU520,RFU665\".",
        place(record));
  }
  if (counts_records_) return time_by_interval_s(record - table_.head, *rules_.options, place(record));
  const std::string_view cell = text(record);
  if (const auto bare = grid_.try_number(cell)) {
    if (counts_cycles_) return time_by_interval_s(*bare, *rules_.options, place(record));
    if (unit_s_ || *bare == 0) return *bare * unit_s_.value_or(1);
    if (has_day_fractions_) return std::round(*bare * day_s);
    throw InputError("{}: the time \"{}\" has no unit. Give one with --time-unit.", place(record), cell);
  }
  if (std::ranges::count(cell, ':') == 1 && parse_duration_s(cell, ShortClock::hours_minutes)) {
    if (const auto seconds = parse_duration_s(cell, short_clock_)) return seconds;
    throw InputError("{}: \"{}\" may be h:mm or m:ss. Give --time-unit h or --time-unit min.", place(record),
                     cell);
  }
  if (const auto seconds = parse_elapsed_s(cell)) return seconds;
  const auto numbered = split_numbered_read(cell);
  return numbered ? std::optional(numbered->second) : std::nullopt;
}

TableClock::TableClock(const Grid& grid, const WellTable& table, const BlockRules& rules)
    : grid_(grid),
      table_(table),
      rules_(rules),
      short_clock_(short_clock_of("", canonical_time_unit(rules.options->time_unit))),
      is_found_(find()) {
  if (is_found_ && (rules.minutes_first || (short_clock_ == ShortClock::refused && shows_seconds())))
    short_clock_ = ShortClock::minutes_seconds;
  if (is_found_ && rules.day_fractions && !unit_s_) find_unit_by_steps();
  if (is_found_) stretch_ = find_stretch();
}

}  // namespace kinetrace
