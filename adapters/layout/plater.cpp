#include <algorithm>
#include <map>
#include <set>

#include "adapters/layout/readers.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {
namespace {

struct PlaterHeader {
  /// The column of the property's name and the row letters.
  std::size_t corner = 0;
  std::vector<unsigned> well_columns;
};

/// A name, then rising column numbers and nothing else, above a row letter.
std::optional<PlaterHeader> plater_header(const Grid& grid, std::size_t row) {
  std::size_t below = row + 1;
  while (below < grid.rows() && grid.row_is_empty(below)) ++below;
  if (below >= grid.rows()) return std::nullopt;
  PlaterHeader header;
  while (grid.cell(below, header.corner).empty()) ++header.corner;
  if (!parse_well_row(grid.cell(below, header.corner))) return std::nullopt;
  for (std::size_t column = header.corner + 1; column < grid.row(row).size(); ++column) {
    if (grid.cell(row, column).empty()) continue;
    const auto number = parse_well_column(grid.cell(row, column));
    if (!number || column != header.corner + 1 + header.well_columns.size()) return std::nullopt;
    if (!header.well_columns.empty() && *number != header.well_columns.back() + 1) return std::nullopt;
    header.well_columns.push_back(*number);
  }
  if (header.well_columns.size() < 2) return std::nullopt;
  return header;
}

/// The corner cell, or else a title alone on the row above.
std::string property_name(const Grid& grid, std::size_t row, std::size_t corner) {
  if (!grid.cell(row, corner).empty()) return std::string(grid.cell(row, corner));
  if (row > 0 && !grid.cell(row - 1, corner).empty() && grid.cell(row - 1, corner + 1).empty()) {
    return std::string(grid.cell(row - 1, corner));
  }
  return "condition";
}

bool is_remark_inside(const Grid& grid, std::size_t row, const PlaterHeader& header, unsigned last_letter) {
  return parse_well_row(grid.cell(row + 1, header.corner)) == last_letter + 1 && !plater_header(grid, row) &&
         grid.width(row) <= header.corner + 2;
}

/// A row letter with several values after it.
bool is_grid_row(const Grid& grid, std::size_t row) {
  const auto cells = grid.row(row);
  const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
  return cells.end() - first > 2 && parse_well_row(*first);
}

/// Reads the rows of one grid as the last of `properties`, and returns the row after it.
std::size_t read_plater_grid(const Grid& grid, std::size_t row, const PlaterHeader& header,
                             std::size_t properties, std::map<Well, Layout::Row>& wells) {
  std::set<unsigned> letters;
  for (; row < grid.rows(); ++row) {
    if (grid.row_is_empty(row)) continue;
    const auto letter = parse_well_row(grid.cell(row, header.corner));
    // A property may be called "T" or "AB", like a row.
    const bool follows = letter && (letters.empty() || *letter == *letters.rbegin() + 1);
    if (!letter && !letters.empty() && is_remark_inside(grid, row, header, *letters.rbegin())) continue;
    if (!letter || (!follows && plater_header(grid, row))) break;
    if (!letters.insert(*letter).second) {
      throw InputError("{}: row {} is given twice in this grid.", grid.place(row),
                       grid.cell(row, header.corner));
    }
    for (std::size_t at = 0; header.corner + 1 + at < grid.row(row).size() || at < header.well_columns.size();
         ++at) {
      std::string value = layout_value(grid, row, header.corner + 1 + at);
      if (at >= header.well_columns.size()) {
        if (value.empty()) continue;
        throw InputError("{}: \"{}\" is beyond the grid's last column.", grid.place(row), value);
      }
      const Well well{*letter, header.well_columns[at]};
      Layout::Row& entry = wells[well];
      if (entry.sample.empty())
        entry = {well_name(well), "", {}, grid.file_name() + ", well " + well_name(well)};
      entry.values.resize(properties);
      entry.values.back() = std::move(value);
    }
  }
  return row;
}

}  // namespace

std::optional<Layout> read_plater(const Grid& grid, bool strict) {
  constexpr std::size_t most_title_rows = 8;
  Layout layout{grid.file_name()};
  std::map<Well, Layout::Row> wells;
  std::size_t other_rows = 0;
  std::optional<std::size_t> stray_row;
  for (std::size_t row = 0; row < grid.rows();) {
    const auto header = grid.row_is_empty(row) ? std::nullopt : plater_header(grid, row);
    if (!header) {
      if (!stray_row && is_grid_row(grid, row)) stray_row = row;
      other_rows += grid.row_is_empty(row++) ? 0 : 1;
      if (other_rows > most_title_rows + layout.columns.size() && (strict || wells.empty()))
        return std::nullopt;
      continue;
    }
    const std::string name = property_name(grid, row, header->corner);
    const bool repeated = std::ranges::find(layout.columns, name) != layout.columns.end();
    if (strict && (repeated || words_of(grid.cell(row, header->corner)).empty())) return std::nullopt;
    if (repeated)
      throw InputError("{}: a second grid of \"{}\". Name each in its corner.", grid.place(row), name);
    if (layout.columns.size() == layout_column_limit) {
      throw InputError("{}: more than {} grids.", grid.place(row), layout_column_limit);
    }
    layout.columns.push_back(name);
    row = read_plater_grid(grid, row + 1, *header, layout.columns.size(), wells);
  }
  if (wells.empty()) return std::nullopt;
  if (stray_row) {
    throw InputError(
        "{}: this row belongs to no grid. Head each grid with its name and column numbers, and nothing else.",
        grid.place(*stray_row));
  }
  for (auto& [well, entry] : wells) {
    entry.values.resize(layout.columns.size());
    layout.rows.push_back(std::move(entry));
  }
  return layout;
}

}  // namespace kinetrace
