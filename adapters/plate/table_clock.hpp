#pragma once
// The times of a table of wells: where they stand, and how they are written.
#include <utility>

#include "adapters/plate/blocks.hpp"
#include "adapters/plate/spreadsheet_times.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {

/// Splits "Raw Data (600) 3 - 0 h 10 min" into its channel and time.
std::optional<std::pair<std::string_view, double>> split_numbered_read(std::string_view text);

class TableClock {
 public:
  /// Looks among the table's labels for times or, failing that, numbers of cycles.
  TableClock(const Grid& grid, const WellTable& table, const BlockRules& rules);

  bool is_found() const { return is_found_; }
  /// The table has no line of times or of numbers, so its records are counted.
  bool counts_records() const { return counts_records_; }
  /// Empty unless the times have no unit, and their steps and the header's interval gave one other than days.
  std::string_view inferred_unit() const { return inferred_unit_; }
  std::size_t position() const { return position_; }
  std::string_view text(std::size_t record) const {
    return counts_records_ ? std::string_view() : table_.text(grid_, record, position_);
  }
  std::string place(std::size_t record) const;

  /// Nothing if the record's cell is no time. Throws InputError if it is one that lacks a unit.
  std::optional<double> time_s(std::size_t record) const;
  /// That time as the instrument wrote it, before a spreadsheet changed it. `step_s` is the longest so far.
  /// Throws InputError if its hours are lost.
  double restored_s(std::size_t record, double time_s, double last_s, double step_s) const;

 private:
  template <class Test>
  bool find_label(const Test& test);
  bool find();
  bool has_bare_times();
  bool shows_seconds() const;
  void find_unit_by_steps();
  StretchedTimes find_stretch() const;

  const Grid& grid_;
  const WellTable& table_;
  const BlockRules& rules_;
  std::size_t position_ = 0;
  std::optional<double> unit_s_;
  std::string_view inferred_unit_;
  bool has_day_fractions_ = false;
  StretchedTimes stretch_;
  ShortClock short_clock_;
  bool counts_cycles_ = false;
  bool counts_records_ = false;
  bool is_found_;
};

}  // namespace kinetrace
