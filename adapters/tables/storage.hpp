#pragma once
// What a Grid holds, for the code that fills one.
#include <algorithm>
#include <array>
#include <deque>

#include "adapters/tables/grid.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {

inline constexpr std::size_t grid_row_limit = 20'000'000;
inline constexpr std::size_t grid_column_limit = 1'000'000;

inline constexpr std::size_t sheet_row_limit = 1'048'576;
inline constexpr std::size_t sheet_column_limit = 16'384;
inline constexpr std::size_t sheet_limit = 2'000;
/// Empty and merged cells take memory but no room in the file, so a workbook may have only so many.
inline constexpr std::int64_t padding_limit = 8'000'000;

struct Grid::Storage {
  struct Row {
    /// A line that take_cell can split, up to its last cell that is not empty. It waits here until it is
    /// split.
    std::string_view line;
    std::uint32_t width = 0;
    /// With the empty ones at its end, if it is a line of text.
    std::uint32_t fields = 0;
    mutable const std::string_view* cells = nullptr;
  };

  /// From 0, with its last row and column.
  struct Merge {
    std::size_t row = 0, column = 0, last_row = 0, last_column = 0;
  };

  std::string file_name;
  /// Empty for text.
  std::string sheet_name;
  /// What the cells point into. The sheets of a workbook share it.
  std::shared_ptr<std::deque<std::string>> texts = std::make_shared<std::deque<std::string>>();
  std::vector<Row> rows;
  char separator = ',';
  /// The row of each line end that stands inside quotes.
  std::vector<std::size_t> quoted_line_ends;
  /// '.' or ',', or 0 if the file leaves it open.
  char decimal_mark = '.';
  bool last_row_is_cut = false;
  std::vector<Merge> merges;
  /// By row; it grows with the first mark.
  std::shared_ptr<std::vector<bool>> is_read = std::make_shared<std::vector<bool>>();

  /// Adds a row that is already split, and empties `cells`.
  void add_row(std::vector<std::string_view>& cells);
  std::span<const std::string_view> split(const Row& row) const;
  std::string_view* take_cells(std::size_t count) const;

  mutable std::vector<std::vector<std::string_view>> cell_blocks;
};

/// Puts a workbook's cells into a sheet, in their order and within limits. Rows and columns count from 1.
class SheetFiller {
 public:
  /// Each real cell adds some to `padding_left`, which the sheets share.
  SheetFiller(Grid::Storage& storage, std::int64_t& padding_left)
      : storage_(storage), padding_left_(padding_left) {}

  void place(std::size_t row, std::size_t column, std::string_view text);
  void finish(bool has_fractions);
  [[noreturn]] void refuse(std::size_t row, std::string_view cause,
                           std::string_view remedy = "Save the sheet as CSV.") const;

 private:
  Grid::Storage& storage_;
  std::int64_t& padding_left_;
  std::vector<std::string_view> cells_;
};

/// A copy that stays where it is.
inline std::string_view keep_text(std::deque<std::string>& texts, std::string_view text) {
  if (texts.empty() || texts.back().size() + text.size() > texts.back().capacity()) {
    texts.emplace_back().reserve(std::max<std::size_t>(text.size(), 1U << 16U));
  }
  const std::size_t start = texts.back().size();
  return std::string_view(texts.back().append(text)).substr(start);
}

inline bool starts_like_formula(std::string_view text) {
  return !text.empty() && (text[0] == '=' || text[0] == '+' || text[0] == '-' || text[0] == '@');
}

/// Without outer white space, or the apostrophe that keeps a spreadsheet from running it.
inline std::string_view clean_cell(std::string_view cell) {
  const auto is_plain = [](char c) { return static_cast<signed char>(c) > '\''; };
  if (cell.empty() || (is_plain(cell.front()) && is_plain(cell.back()))) return cell;
  cell = trimmed(cell);
  return cell.starts_with('\'') && starts_like_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

/// Cuts the first cell off a line in which no quotes hold a separator, a line end or a quote.
[[gnu::always_inline]] inline std::string_view take_cell(std::string_view& line, char separator) {
  // Labels and times are mostly so short that calling memchr takes longer than finding their end.
  constexpr std::size_t short_cell = 8;
  std::size_t size = 0;
  while (size < std::min(line.size(), short_cell) && line[size] != separator) ++size;
  if (size == short_cell) size = std::min(line.size(), line.find(separator, size));
  const std::string_view cell(line.data(), size);
  line.remove_prefix(std::min(line.size(), size + 1));
  return clean_cell(size > 1 && cell.front() == '"' ? cell.substr(1, size - 2) : cell);
}

/// How many bytes pass the test. Blocks of a fixed size make the compiler use vector instructions.
template <std::size_t block = 64, class Test>
std::size_t count_bytes(std::string_view text, const Test& test) {
  std::size_t count = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    unsigned char in_block = 0;
    for (std::size_t i = 0; i < block; ++i) in_block += test(text[i]) ? 1 : 0;
    count += in_block;
  }
  if constexpr (block > 16) return count + count_bytes<16>(text, test);
  return count + std::ranges::count_if(text, test);
}

/// The mark that most numbers use, or 0 if they all look like 1,234. If they all look like 1.234,
/// `if_points`.
char find_decimal_mark(const Grid::Storage& storage, char if_points);

/// Such bytes need no decode_text.
bool is_plain_ascii(std::string_view bytes);

Grid parse_delimited(std::string_view bytes, const std::string& file_name, bool bytes_stay);
std::vector<Grid> parse_workbook(std::string_view bytes, const std::string& file_name);
/// Excel 2003's workbook in one XML document.
bool is_xml_workbook(std::string_view bytes);
std::vector<Grid> parse_xml_workbook(std::string_view bytes, const std::string& file_name);

}  // namespace kinetrace
