#pragma once
// Where a table with a column of times stands on its sheet: its header of one or more lines, and its rows.
#include "adapters/tables/table_builder.hpp"

namespace kinetrace {

struct TableOutline {
  /// The header of the times.
  CellAddress time;
  /// From a line of units or a column "time unit"; empty without one.
  std::string_view time_unit;
  /// One for each column.
  std::vector<std::string> names;
  /// What a header of several lines has above each name; empty for one line.
  std::vector<std::string> headings;
  /// Columns with the same name and heading are replicates.
  bool has_replicates = false;
  std::vector<std::size_t> rows;
  /// One for each row if several tables stand below one another, or else none.
  std::vector<std::string_view> titles;
  std::vector<std::string> notes;
};

/// `chosen` is as for find_time_header. Marks the rows as read. Throws InputError.
TableOutline outline_table(const Grid& grid, CellAddress time, std::string_view chosen);

/// Where each of several tables with one header has a title, takes those out of `rows` and gives each row its
/// own. Every table must start with the same cell in `key`'s column, which tells titles from remarks. `key`'s
/// row is the first of the header.
std::vector<std::string_view> take_titles(const Grid& grid, CellAddress key, std::vector<std::size_t>& rows);

}  // namespace kinetrace
