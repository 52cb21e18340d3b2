#include "adapters/tables/storage.hpp"

#include "adapters/common/error.hpp"

namespace kinetrace {

std::string_view* Grid::Storage::take_cells(std::size_t count) const {
  if (cell_blocks.empty() || cell_blocks.back().size() + count > cell_blocks.back().capacity()) {
    cell_blocks.emplace_back().reserve(std::max<std::size_t>(count, 4096));
  }
  auto& block = cell_blocks.back();
  block.resize(block.size() + count);
  return block.data() + block.size() - count;
}

void Grid::Storage::add_row(std::vector<std::string_view>& cells) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  std::string_view* kept = take_cells(cells.size());
  std::ranges::copy(cells, kept);
  rows.push_back({.width = static_cast<std::uint32_t>(cells.size()), .cells = kept});
  cells.clear();
}

std::span<const std::string_view> Grid::Storage::split(const Row& row) const {
  if (row.cells == nullptr) {
    std::string_view* cells = take_cells(row.width);
    std::string_view line = row.line;
    for (std::size_t column = 0; column < row.width; ++column) cells[column] = take_cell(line, separator);
    row.cells = cells;
  }
  return {row.cells, row.width};
}

void SheetFiller::place(std::size_t row, std::size_t column, std::string_view text) {
  if (row > sheet_row_limit || column > sheet_column_limit) refuse(row, "a cell lies outside the sheet");
  if (row <= storage_.rows.size()) refuse(row, "its rows are out of order");
  for (; storage_.rows.size() + 1 < row; padding_left_ -= 2) storage_.add_row(cells_);
  if (column <= cells_.size()) refuse(row, "its cells are out of order");
  padding_left_ += 16 - static_cast<std::int64_t>(column - cells_.size());
  if (padding_left_ < 0) refuse(row, "its cells are spread over too large an area");
  cells_.resize(column);
  cells_.back() = text;
}

void SheetFiller::finish(bool has_fractions) {
  storage_.add_row(cells_);
  if (!has_fractions) storage_.decimal_mark = find_decimal_mark(storage_, '.');
}

void SheetFiller::refuse(std::size_t row, std::string_view cause, std::string_view remedy) const {
  throw InputError("{} sheet \"{}\" row {}: {}. {}", storage_.file_name, storage_.sheet_name, row, cause,
                   remedy);
}

char find_decimal_mark(const Grid::Storage& storage, char if_points) {
  constexpr std::size_t enough_votes = 200;
  // For the point, and for the comma.
  std::array<std::size_t, 2> votes{};
  std::array<std::size_t, 2> open{};
  const auto is_mark = [&](char c) { return c == '.' || c == ','; };
  const auto vote = [&](std::string_view cell) {
    const auto mark = std::ranges::find_if(cell, is_mark);
    if (mark == cell.end()) return;
    const bool by_point = parse_number(cell, '.').has_value();
    const bool by_comma = parse_number(cell, ',').has_value();
    if (by_point && by_comma) ++open[*mark == ',' ? 1 : 0];
    if (by_point != by_comma) ++votes[by_comma ? 1 : 0];
  };
  for (const Grid::Storage::Row& row : storage.rows) {
    if (std::ranges::max(votes) >= enough_votes) break;
    if (row.cells != nullptr) std::for_each_n(row.cells, row.width, vote);
    const auto has_mark = [&](std::string_view line) {
      return line.find('.') != std::string_view::npos ||
             (storage.separator != ',' && line.find(',') != std::string_view::npos);
    };
    std::string_view line = row.line;
    for (std::size_t column = 0; !line.empty() && (column % 16 != 0 || column > 256 || has_mark(line));
         ++column) {
      vote(take_cell(line, storage.separator));
    }
  }
  if (votes[0] + votes[1] > 0) return votes[0] >= votes[1] ? '.' : ',';
  if (open[1] > open[0]) return '\0';
  return open[0] > 0 ? if_points : '.';
}

}  // namespace kinetrace
