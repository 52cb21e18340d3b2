#pragma once
// What the cells of a table's column show of its meaning, whatever its header says.
#include <algorithm>
#include <set>

#include "adapters/tables/table_outline.hpp"

namespace kinetrace {

class ColumnCells {
 public:
  using Columns = std::span<const std::size_t>;

  /// `times` has one for each of the table's rows.
  ColumnCells(const Grid& grid, const TableOutline& table, std::span<const double> times)
      : grid_(grid), rows_(table.rows), titles_(table.titles), times_(times) {}

  template <class Test>
  bool any(std::size_t column, const Test& test) const {
    return std::ranges::any_of(rows_, [&](std::size_t row) { return test(grid_.cell(row, column)); });
  }
  std::set<std::string_view> distinct(std::size_t column) const;
  bool is_empty(std::size_t column) const;
  bool repeats(std::size_t column) const;
  bool has_numbers(std::size_t column) const;
  /// Whether the column starts at 1, and from row to row stays, goes up by one or starts again.
  bool counts_reads(std::size_t column) const;
  /// Whether it numbers the times, or gives them again in another unit.
  bool is_a_clock(std::size_t column) const;
  /// Whether it rises and falls with the times.
  bool follows_times(std::size_t column) const;
  bool has_one_time() const { return std::ranges::min(times_) == std::ranges::max(times_); }
  /// Whether each row has the same number as in the other column, or none.
  bool copies(std::size_t column, std::size_t other) const;
  /// Whether it is the mean of two or more of the last of `others`.
  bool averages(std::size_t column, Columns others) const;
  /// Whether it is one column divided by another.
  bool divides(std::size_t column, std::size_t dividend, std::size_t divisor) const;
  /// A label comes back at later times. A number must do so equally often at each, as no reading would.
  bool recurs_like_label(std::size_t column, const std::set<double>& all_times) const;
  /// Whether, of several times, each of its names has only one: it names samples, and not time courses.
  bool names_samples(std::size_t column) const;
  /// Whether the rows are time courses, one after another, in each of which it keeps one value.
  bool describes_courses(std::size_t column) const;
  /// Whether it has a few levels, and only now and then goes from one to another.
  bool moves_in_steps(std::size_t column) const;
  /// A label in merged cells stands only in the first row of its series. Gives a row that then lacks it.
  std::optional<std::size_t> row_without_label(std::size_t column) const;

  // In these, the rows that agree in all of `labels` are a series.

  /// Whether it has at most so many levels in each series, none negative, which mostly last several times.
  bool holds_steady(std::size_t column, Columns labels, std::size_t most_levels) const;
  /// Whether it has one value in each series.
  bool follows_from(std::size_t column, Columns labels) const;
  /// Whether it differs between rows that would otherwise be replicates.
  bool parts_replicates(std::size_t column, Columns labels) const;
  /// For each row, the time course in its sample's name: "WT" from "WT_15min" or "WT3". Empty unless those
  /// tell apart rows that would otherwise be replicates.
  std::vector<std::string> courses_in_names(std::size_t column, Columns labels) const;

 private:
  /// `name_of` takes a position among the rows.
  template <class Names>
  bool has_name_with_two_times(const Names& name_of) const;
  template <class Names>
  bool differs_in_replicates(const Names& name_of, Columns labels) const;
  std::string series_key(std::size_t i, Columns labels) const;

  const Grid& grid_;
  std::span<const std::size_t> rows_;
  std::span<const std::string_view> titles_;
  std::span<const double> times_;
};

}  // namespace kinetrace
