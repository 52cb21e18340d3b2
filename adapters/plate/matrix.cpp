// A plate-shaped grid: column numbers on top, row letters at the side, and one read in it.
#include <algorithm>
#include <cmath>

#include "adapters/plate/blocks.hpp"
#include "adapters/plate/caption.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// From left to right.
std::vector<MatrixColumns> matrices_in(const Grid& grid, std::size_t row) {
  std::vector<MatrixColumns> found;
  const auto cells = grid.row(row);
  for (std::size_t first = 1; first < cells.size(); ++first) {
    const auto number = parse_well_column(cells[first]);
    if (!number) continue;
    std::size_t end = first + 1;
    while (end < cells.size() && parse_well_column(cells[end]) == *number + (end - first)) ++end;
    const std::string_view corner = cells[first - 1];
    const bool is_grid = (end > first + 1 || corner == "<>") && !grid.try_number(row, end) &&
                         !parse_well(corner) && !parse_well_row(corner) &&
                         parse_well_row(grid.cell(filled_row_after(grid, row), first - 1));
    if (!is_grid && found.empty()) break;
    if (is_grid) {
      if (!found.empty()) found.back().caption_end = first - 1;
      found.push_back({first, end, found.empty() ? 0 : first - 1});
    }
    first = end;
  }
  return found;
}

/// A row of the plate may take several lines, each with its channel's name after the last column.
struct MatrixLine {
  std::size_t row = 0;
  unsigned plate_row = 0;
};

/// Whether what follows the last column may name channels. A number does so only as a wavelength, which has
/// no heading and returns in the plate's next row. Others are a lab's means.
bool has_side_labels(const Grid& grid, std::size_t head, const MatrixColumns& columns) {
  const std::size_t first = filled_row_after(grid, head);
  const std::string_view label = grid.cell(first, columns.end);
  if (!grid.try_number(label)) return true;
  if (std::string_view rest = label; take_digits(rest).size() != 3 || !grid.cell(head, columns.end).empty())
    return false;
  std::size_t next = filled_row_after(grid, first);
  while (next < grid.rows() && grid.cell(next, columns.first - 1).empty() &&
         !grid.cell(next, columns.end).empty())
    next = filled_row_after(grid, next);
  return !parse_well_row(grid.cell(next, columns.first - 1)) || grid.cell(next, columns.end) == label;
}

std::vector<MatrixLine> matrix_lines(const Grid& grid, std::size_t head, const MatrixColumns& columns) {
  const auto heads_wider_grid = [&](std::size_t row) {
    const auto others = matrices_in(grid, row);
    return !others.empty() && others[0].end > columns.end;
  };
  const bool is_labelled = has_side_labels(grid, head, columns);
  std::vector<MatrixLine> lines;
  for (std::size_t row = filled_row_after(grid, head); row < grid.rows(); row = filled_row_after(grid, row)) {
    const std::string_view label = grid.cell(row, columns.first - 1);
    const auto letter = parse_well_row(label);
    if (letter && (lines.empty() || *letter > lines.back().plate_row)) {
      lines.push_back({row, *letter});
    } else if (is_labelled && label.empty() && !grid.cell(row, columns.end).empty() &&
               !heads_wider_grid(row)) {
      lines.push_back({row, lines.back().plate_row});
    } else {
      break;
    }
  }
  return lines;
}

bool has_number(const Grid& grid, std::size_t row, std::size_t first_column, std::size_t end_column) {
  for (std::size_t column = first_column; column < end_column; ++column) {
    if (grid.try_number(row, column)) return true;
  }
  return false;
}

/// The lines from `first` on that are equally long and hold only readings, if they are a whole plate.
std::optional<PlateRead> read_equal_lines(const Grid& grid, CellAddress first,
                                          std::size_t (Grid::*length_of)(std::size_t) const) {
  const std::size_t length = (grid.*length_of)(first.row);
  const auto is_plate_row = [&](std::size_t row) {
    return (grid.*length_of)(row) == length && std::ranges::all_of(grid.row(row), [](std::string_view cell) {
             return cell.empty() || is_reading(cell);
           });
  };
  if (length <= first.column + 2 || (first.row > 0 && is_plate_row(first.row - 1))) return {};
  unsigned rows = 0;
  std::size_t end_column = 0;
  for (; is_plate_row(first.row + rows); ++rows)
    end_column = std::max(end_column, grid.width(first.row + rows));
  // A separator may follow the last cell too.
  std::size_t columns = length - first.column;
  if (end_column < length && !is_whole_plate_row(columns, rows - 1)) --columns;
  if (end_column == 0 || !is_whole_plate_row(columns, rows - 1) || is_whole_plate_row(columns, rows))
    return {};
  PlateRead read;
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned column = 0; column < columns; ++column)
      add_reading(read, grid, {first.row + row, first.column + column}, {row, column});
  }
  return read;
}

/// The lines by the name after their last column, in the file's order. An instrument gives every row the same
/// names, so any others are remarks.
std::vector<std::pair<std::string_view, std::vector<MatrixLine>>> lines_by_label(
    const Grid& grid, const std::vector<MatrixLine>& lines, std::size_t label_column) {
  std::vector<std::pair<std::string_view, std::vector<MatrixLine>>> groups;
  for (const MatrixLine& line : lines) {
    const std::string_view label = grid.cell(line.row, label_column);
    auto group = std::ranges::find_if(groups, [&](const auto& known) { return known.first == label; });
    if (group == groups.end()) group = groups.insert(group, {label, {}});
    group->second.push_back(line);
  }
  const bool has_one_line_each = std::ranges::adjacent_find(lines, {}, &MatrixLine::plate_row) == lines.end();
  if (has_one_line_each && groups.size() > 1) return {{"", lines}};
  return groups;
}

/// Gives the first column past those that were used.
std::size_t add_matrix_reads(const Grid& grid, std::size_t row, const MatrixColumns& columns,
                             const Caption& caption, const BlockRules& rules, Block& block) {
  double time_s = caption.time_s.value_or(no_value);
  if (!caption.time_s && caption.read_number)
    time_s = time_by_interval_s(*caption.read_number, *rules.options, grid.place(row));
  const auto lines = matrix_lines(grid, row, columns);
  block.end_row = std::max(block.end_row, lines.back().row + 1);
  // The next grid's row letters may follow at once.
  const bool is_labelled = columns.end < columns.caption_end && has_side_labels(grid, row, columns);
  const auto groups = lines_by_label(grid, lines, is_labelled ? columns.end : no_index);
  for (auto [label, own] : groups) {
    const auto numeric = [&](const MatrixLine& line) {
      return has_number(grid, line.row, columns.first, columns.end);
    };
    if (rules.endpoint && std::ranges::none_of(own, numeric)) continue;
    take_read_number(label, false);
    BlockRead read{{label.empty() ? caption.channel : std::string(label), time_s}};
    for (const MatrixLine& line : own) {
      for (std::size_t column = columns.first; column < columns.end; ++column)
        add_reading(read, grid, {line.row, column},
                    {line.plate_row, *parse_well_column(grid.cell(row, column))});
    }
    block.reads.push_back(std::move(read));
  }
  return columns.end + (groups[0].first.empty() ? 0 : 1);
}

/// The captions of the first grid and of those to its right that have a time of their own, or a title beside
/// the first one's. Any others are a lab's calculations.
std::vector<Caption> read_captions(const Grid& grid, std::size_t row, const std::vector<MatrixColumns>& grids,
                                   std::size_t floor, const BlockRules& rules) {
  std::vector<Caption> captions{read_caption(grid, row, grids[0], floor, rules.titles_end_in_times)};
  while (captions[0].time_s && captions.size() < grids.size()) {
    Caption next = read_caption(grid, row, grids[captions.size()], floor, rules.titles_end_in_times);
    const bool has_own_time = next.time_s && next.time_s != captions.back().time_s;
    if (next.channel.empty()) next.channel = next.nearest_title;
    if (!next.channel.empty() && captions[0].channel.empty()) captions[0].channel = captions[0].nearest_title;
    if (!has_own_time && (next.channel.empty() || captions[0].channel.empty())) break;
    if (!next.time_s) next.time_s = captions.back().time_s;
    if (next.channel.empty()) next.channel = captions.back().channel;
    captions.push_back(std::move(next));
  }
  return captions;
}

}  // namespace

std::optional<std::size_t> find_matrix(const Grid& grid, std::size_t row) {
  const auto grids = matrices_in(grid, row);
  return grids.empty() ? std::nullopt : std::optional(grids[0].first);
}

std::optional<PlateRead> read_bare_grid(const Grid& grid, CellAddress first) {
  if (auto read = read_equal_lines(grid, first, &Grid::fields)) return read;
  // A spreadsheet pads all lines alike, or none. Empty lines above may then be rows that were not read.
  const bool may_start_above =
      first.row > 1 && grid.row_is_empty(first.row - 1) && grid.row_is_empty(first.row - 2);
  if (may_start_above || grid.cell(first.row, first.column).empty()) return {};
  return read_equal_lines(grid, first, &Grid::width);
}

bool is_timed_matrix(const Grid& grid, std::size_t row) {
  const auto grids = matrices_in(grid, row);
  const Caption caption = read_caption(grid, row, grids[0], 0, true);
  if (!caption.is_doubtful) return caption.time_s || caption.read_number;
  // A layout may be headed "EGF 10 min", but then no grid follows with the same title and another time.
  for (std::size_t other = row; other < grid.rows(); ++other) {
    for (const MatrixColumns& columns : matrices_in(grid, other)) {
      const Caption next = read_caption(grid, other, columns, 0, true);
      if (next.channel == caption.channel && next.time_s > caption.time_s) return true;
    }
  }
  return false;
}

Block read_matrix(const Grid& grid, std::size_t row, std::size_t floor, const BlockRules& rules,
                  double held_s) {
  const auto grids = matrices_in(grid, row);
  const auto lines = matrix_lines(grid, row, grids[0]);
  auto captions = read_captions(grid, row, grids, floor, rules);
  Caption& caption = captions[0];
  grid.mark_read(row);
  std::string_view side_label = grid.cell(lines[0].row, grids[0].end);
  if (!caption.read_number) caption.read_number = take_read_number(side_label, false);
  if (rules.times_hold && !caption.time_s && !std::isnan(held_s) && rules.is_own_title(caption.nearest_title))
    caption.time_s = held_s;
  Block block{caption.first_row.value_or(row), lines.back().row + 1, caption.time_s || caption.read_number};
  block.time_s = caption.time_s.value_or(no_value);
  if (block.has_times == rules.endpoint || is_one_of(caption.nearest_title, {"Layout", "Plate layout"}))
    return block;
  std::ranges::copy_if(caption.titles, std::back_inserter(block.caption_titles),
                       [&](std::size_t title) { return title > block.first_row; });
  block.is_later_cycle = caption.read_number > 1;
  std::size_t unused = 0;
  for (std::size_t at = 0; at < captions.size(); ++at)
    unused = add_matrix_reads(grid, row, grids[at], captions[at], rules, block);
  const auto has_unused = [&](const MatrixLine& line) {
    return has_number(grid, line.row, unused, grid.width(line.row));
  };
  if (!block.reads.empty() && std::ranges::any_of(lines, has_unused))
    block.notes.push_back(
        fmt::format("{}: the numbers to the right of this grid were left out.", grid.place(row)));
  return block;
}

}  // namespace kinetrace
