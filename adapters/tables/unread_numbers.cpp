#include "adapters/tables/unread_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kinetrace {
namespace {

/// The text that starts the block, or else the nearest line above it.
std::string_view block_title(const Grid& grid, std::size_t first_row) {
  constexpr std::size_t most_rows_above = 3;
  for (std::size_t above = 0; above <= std::min(first_row, most_rows_above); ++above) {
    const auto cells = grid.row(first_row - above);
    const auto text = std::ranges::find_if_not(cells, &std::string_view::empty);
    if (text != cells.end() && !grid.try_number(*text) && (above > 0 || text->size() > 2)) return *text;
  }
  return {};
}

std::string describe_block(const Grid& grid, std::size_t first_row, std::size_t last_row) {
  std::string text = grid.place(first_row).substr(grid.file_name().size() + 1);
  if (last_row > first_row) text += fmt::format(" and the next {}", last_row - first_row);
  const std::string_view title = block_title(grid, first_row);
  return title.empty() ? text : fmt::format("{} (\"{:.30}\")", text, title);
}

}  // namespace

std::size_t count_numbers(const Grid& grid, std::size_t row) {
  std::vector<double> numbers;
  grid.try_numbers(row, numbers);
  return std::ranges::count_if(numbers, [](double number) { return !std::isnan(number); });
}

void note_unread_numbers(const SourceFile& file, std::vector<std::string>& notes) {
  constexpr std::size_t most_named = 20;
  if (!file.has_grids()) return;
  std::vector<std::string> named;
  std::size_t blocks = 0;
  for (const Grid& grid : file.grids()) {
    const auto unread_numbers = [&](std::size_t row) {
      return grid.is_read(row) ? 0 : count_numbers(grid, row);
    };
    for (std::size_t row = 0; row < grid.rows(); ++row) {
      const std::size_t numbers = unread_numbers(row);
      if (numbers < 2) continue;
      const std::size_t first_row = row;
      // One row of words, such as a grid's "?????", does not end a block.
      while (unread_numbers(row + 1) >= 2 ||
             (!grid.row_is_empty(row + 1) && !grid.is_read(row + 1) && unread_numbers(row + 2) >= 2))
        ++row;
      if (numbers < 3 && row == first_row) continue;
      if (++blocks <= most_named) named.push_back(describe_block(grid, first_row, row));
    }
  }
  if (blocks == 0) return;
  if (blocks > most_named) named.push_back(fmt::format("and {} more blocks", blocks - most_named));
  notes.push_back(fmt::format("These numbers were not taken as readings: {}.", fmt::join(named, "; ")));
}

}  // namespace kinetrace
