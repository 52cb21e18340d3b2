#pragma once
// The one table reader: any delimited text or xlsx file as grids of cells.
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kinetrace {

/// One sheet. Rows and columns count from 0; empty rows are kept. Cells are UTF-8 without outer white space.
/// Rows are split when they are first looked into, so only one thread at a time may use a grid and its
/// copies.
class Grid {
 public:
  struct Storage;
  explicit Grid(std::shared_ptr<const Storage> storage);

  std::size_t rows() const;
  /// Up to its last cell that is not empty.
  std::span<const std::string_view> row(std::size_t row) const;
  /// The size of row(), without splitting it.
  std::size_t width(std::size_t row) const;
  /// The width with any empty cells that a line of text has at its end.
  std::size_t fields(std::size_t row) const;
  /// Empty outside the grid.
  std::string_view cell(std::size_t row, std::size_t column) const;
  bool row_is_empty(std::size_t row) const;
  /// Whether the file ends inside this row: it has no line end, and fewer fields than the row before or a
  /// last number far shorter than those above.
  bool row_is_cut(std::size_t row) const;

  /// The cell as a finite number, by the file's decimal mark; nothing if it is not one.
  std::optional<double> try_number(std::size_t row, std::size_t column) const;
  /// no_value for an empty cell, NA, NaN and the like; throws InputError for other text.
  double number(std::size_t row, std::size_t column) const;

  /// try_number of each cell of a row, no_value where it gives nothing; several times faster than asking for
  /// each. Returns the column from which all cells are numbers or empty.
  std::size_t try_numbers(std::size_t row, std::vector<double>& numbers) const;

  /// For one pass over a long table: a row's first `count` cells, empty beyond its end, which the grid does
  /// not keep.
  void first_cells(std::size_t row, std::size_t count, std::vector<std::string_view>& cells) const;
  /// try_number of such a cell.
  std::optional<double> try_number(std::string_view cell) const;

  /// A reader says which rows it has used, so that the others can be named: see unread_numbers.hpp.
  void mark_read(std::size_t row) const;
  bool is_read(std::size_t row) const;

  /// The sheet with the text of a workbook's merged cells in each of them, except for titles, which stand
  /// alone in their row. Its marks are this grid's.
  Grid with_merged_cells_filled() const;

  /// For messages: `plate.csv line 212`, or `plate.xlsx sheet "Run 2" row 212`.
  std::string place(std::size_t row) const;
  std::string place(std::size_t row, std::size_t column) const;
  const std::string& file_name() const;
  const std::string& sheet_name() const;

 private:
  std::shared_ptr<const Storage> storage_;
};

/// Finds the encoding, separator and decimal mark. Text gives one grid, a workbook one for each sheet.
/// Throws InputError. If `bytes_stay` for as long as the grids, they need not be copied.
std::vector<Grid> parse_grids(std::string_view bytes, const std::string& file_name, bool bytes_stay = false);
std::vector<Grid> read_grids(const std::filesystem::path& path);

/// Bytes in any encoding as UTF-8, without a byte order mark.
std::string decode_text(std::string_view bytes, const std::string& file_name);

/// A table's header row, below any title rows. Names match whatever their case, spaces, dots and underscores.
class Header {
 public:
  /// The first row that has all these columns.
  static std::optional<Header> find(const Grid& grid, const std::vector<std::string_view>& required);
  /// The same, but throws an InputError that names the missing column.
  static Header require(const Grid& grid, const std::vector<std::string_view>& required);

  std::size_t row() const { return row_; }
  /// The column with the first of these names that is there.
  std::optional<std::size_t> column(const std::vector<std::string_view>& names) const;
  /// The column of a name that the header was found by.
  std::size_t at(std::string_view name) const { return column({name}).value_or(0); }

 private:
  std::size_t row_ = 0;
  std::vector<std::string> folded_names_;
};

}  // namespace kinetrace
