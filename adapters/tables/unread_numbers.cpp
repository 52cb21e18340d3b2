#include "adapters/tables/unread_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "adapters/tables/text.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {
namespace {

/// The nearest words above the block, or else its own first.
std::string_view block_title(const Grid& grid, std::size_t first_row) {
  constexpr std::size_t most_rows_above = 3;
  const auto words_in = [&](std::size_t row) {
    const auto cells = grid.row(row);
    const auto text = std::ranges::find_if_not(cells, &std::string_view::empty);
    return text != cells.end() && text->size() > 2 && is_letter(text->front()) ? *text : std::string_view();
  };
  const bool has_own = !words_in(first_row).empty() && !parse_well(words_in(first_row));
  for (std::size_t above = 1; !has_own && above <= std::min(first_row, most_rows_above); ++above) {
    if (!words_in(first_row - above).empty()) return words_in(first_row - above);
  }
  return words_in(first_row);
}

std::string describe_block(const Grid& grid, std::size_t first_row, std::size_t last_row) {
  const auto number_of = [&](std::size_t row) {
    const std::string place = grid.place(row);
    return place.substr(place.rfind(' ') + 1);
  };
  std::string text = grid.place(first_row).substr(grid.file_name().size() + 1);
  if (last_row > first_row) text += fmt::format(" to {}", number_of(last_row));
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
    for (std::size_t row = 0; row < grid.rows(); ++row) {
      const std::size_t numbers = grid.is_read(row) ? 0 : count_numbers(grid, row);
      if (numbers < 2) continue;
      const std::size_t first_row = row;
      // Rows of words, such as a grid's "?????", do not end a block.
      for (std::size_t next = row + 1; !grid.row_is_empty(next) && !grid.is_read(next); ++next) {
        if (count_numbers(grid, next) >= 2) row = next;
      }
      if (numbers < 3 && row == first_row) continue;
      if (++blocks <= most_named) named.push_back(describe_block(grid, first_row, row));
    }
  }
  if (blocks == 0) return;
  if (blocks > most_named) named.push_back(fmt::format("and {} more blocks", blocks - most_named));
  notes.push_back(fmt::format("These numbers were not taken as readings: {}.", fmt::join(named, "; ")));
}

}  // namespace kinetrace
