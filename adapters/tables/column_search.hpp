#pragma once
// What the steps that work out a table's columns share. Each step takes the columns that it can explain.
#include "adapters/tables/column_cells.hpp"
#include "adapters/tables/table_columns.hpp"

namespace kinetrace {

inline constexpr std::string_view input_advice = " If it is an input, head it stim:NAME or inhibit:NAME.";

struct ColumnSearch {
  const Grid& grid;
  const TableOutline& table;
  /// One for each of the table's rows.
  std::span<const double> times;
  const LoadOptions& options;
  std::span<const std::string> header = table.names;
  ColumnCells cells{grid, table, times};
  std::vector<bool> taken = std::vector<bool>(header.size());
  TableColumns found;
  /// Labels that no header announced as such, and columns that name each time's samples.
  std::vector<std::size_t> guessed_labels, sample_names;
  /// The column whose samples' names gave `found.courses`.
  OptionalColumn courses_column;
  bool is_channel_guessed = false;

  std::vector<std::size_t> columns_left() const;
  /// Among those left, by their folded headers.
  OptionalColumn first_named(std::initializer_list<std::string_view> names) const;
  std::size_t take(std::size_t column);
  OptionalColumn take_named(std::initializer_list<std::string_view> names);

  /// Rows that agree in these are of one series.
  std::vector<std::size_t> series_labels() const;
  /// Rows that agree in these and in their time are replicates.
  std::vector<std::size_t> reading_labels() const;
  bool parts_replicates(std::size_t column) const;
  /// A concentration that was measured changes from row to row. One that was given has few levels in each
  /// series.
  bool holds_steady(std::size_t column) const;
};

}  // namespace kinetrace
