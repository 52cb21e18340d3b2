// A plate-shaped grid: column numbers on top, row letters at the side, and one read in it.
#include <algorithm>

#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t caption_rows = 5;
/// A title and a remark.
constexpr std::size_t most_caption_titles = 2;

/// What the lines above a grid say.
struct Caption {
  std::optional<double> time_s;
  std::optional<double> read_number;
  /// The topmost line that gave either.
  std::optional<std::size_t> first_row;
  /// What stands on one line with the time.
  std::string channel;
  /// The other lines of one cell, nearest first.
  std::vector<std::size_t> titles;
};

std::string_view without_end_marks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" -:,#") + 1);
}

/// Takes "Read#3", "- Time 3" or "Cycle 3" off the end of a title. Gen5 calls a step "Read 3", so that one
/// needs its "#" or a time.
std::optional<double> take_read_number(std::string_view& title, bool has_time) {
  const std::size_t digits = title.find_last_not_of("0123456789") + 1;
  const auto number = parse_number(title.substr(digits));
  if (!number || digits == 0) return {};
  const std::string_view before = without_end_marks(title.substr(0, digits));
  for (const std::string_view word :
       {"kinetic read", "read", "time", "cycle nr.", "cycle", "interval", "zyklus"}) {
    if (before.size() < word.size() ||
        !equals_ignoring_case(before.substr(before.size() - word.size()), word))
      continue;
    if (word == "read" && !has_time && title[digits - 1] != '#') return {};
    title = without_end_marks(before.substr(0, before.size() - word.size()));
    return number;
  }
  return {};
}

/// "OD:600 - Time 3 (0:20:00)", "Cycle 3 (0 h 20 min)" or "1200s". Leaves what is not about time.
bool take_time(std::string_view& title, Caption& caption) {
  const std::size_t open = title.ends_with(')') ? title.rfind('(') : std::string_view::npos;
  const bool bracketed = open != std::string_view::npos;
  const auto time_s = parse_elapsed_s(bracketed ? title.substr(open + 1, title.size() - open - 2) : title);
  if (time_s) title = bracketed ? without_end_marks(title.substr(0, open)) : "";
  const auto number = take_read_number(title, time_s.has_value());
  if (!caption.time_s) caption.time_s = time_s;
  if (!caption.read_number) caption.read_number = number;
  return time_s || number;
}

/// "Time [s] | 1200" or "Cycle Nr. | 3".
bool read_caption_pair(const Grid& grid, std::size_t row, std::string_view key, Caption& caption) {
  const std::size_t last = grid.row(row).size() - 1;
  const auto number = grid.try_number(row, last);
  if (is_cycle_label(key) && number) {
    caption.read_number = number;
    return true;
  }
  const auto unit = time_label_unit(key);
  if (!unit || caption.time_s || key.ends_with(':') != (key.ends_with("]:"))) return false;
  // Below a date, it is the header's time of day.
  const auto above = filled_row_before(grid, row, 0);
  if (above && keyed_value(filled_cells(grid, *above), {"Date", "Datum"})) return false;
  const auto unit_s = seconds_per(*unit);
  caption.time_s = number && unit_s ? *number * *unit_s : parse_elapsed_s(grid.cell(row, last));
  return caption.time_s.has_value();
}

Caption read_caption(const Grid& grid, std::size_t head, std::size_t floor) {
  Caption caption;
  std::string_view corner = filled_cells(grid, head, 1)[0];
  if (!parse_well_column(corner)) take_time(corner, caption);
  auto row = filled_row_before(grid, head, floor);
  for (std::size_t count = 0; row && count < caption_rows;
       ++count, row = filled_row_before(grid, *row, floor)) {
    const auto cells = filled_cells(grid, *row);
    std::string_view title = cells[0];
    if (cells.size() == 2 && read_caption_pair(grid, *row, title, caption)) {
      caption.first_row = row;
    } else if (take_time(title, caption)) {
      caption.first_row = row;
      if (caption.channel.empty()) caption.channel = title;
    } else if (!is_temperature_label(title)) {
      if (cells.size() > 1 || caption.time_s || caption.titles.size() == most_caption_titles) break;
      caption.titles.push_back(*row);
    }
  }
  return caption;
}

/// A row of the plate may take several lines, each with its channel's name after the last column.
struct MatrixLine {
  std::size_t row = 0;
  unsigned plate_row = 0;
};

std::vector<MatrixLine> matrix_lines(const Grid& grid, std::size_t head, std::size_t first_column) {
  std::vector<MatrixLine> lines;
  for (std::size_t row = filled_row_after(grid, head); row < grid.rows(); row = filled_row_after(grid, row)) {
    const std::string_view label = grid.cell(row, first_column - 1);
    const auto letter = parse_well_row(label);
    if (letter && (lines.empty() || *letter > lines.back().plate_row)) {
      lines.push_back({row, *letter});
    } else if (label.empty() && !grid.cell(row, grid.row(head).size()).empty() && !find_matrix(grid, row)) {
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

}  // namespace

std::optional<std::size_t> find_matrix(const Grid& grid, std::size_t row) {
  const auto cells = grid.row(row);
  if (cells.size() < 2 || cells.size() > 2 * Well::column_limit || !parse_well_column(cells.back()))
    return {};
  std::size_t first = cells.size() - 1;
  while (first > 1 &&
         parse_well_column(cells[first - 1]).value_or(no_index - 1) + 1 == parse_well_column(cells[first])) {
    --first;
  }
  if (first + 1 == cells.size() && cells[first - 1] != "<>") return {};
  if (parse_well(cells[first - 1]) || parse_well_row(cells[first - 1]) ||
      !parse_well_row(grid.cell(filled_row_after(grid, row), first - 1)))
    return {};
  return first;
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
  const Caption caption = read_caption(grid, row, 0);
  return caption.time_s || caption.read_number;
}

Block read_matrix(const Grid& grid, std::size_t row, std::size_t floor, const BlockRules& rules) {
  const std::size_t first_column = *find_matrix(grid, row);
  const std::size_t end_column = grid.row(row).size();
  const auto lines = matrix_lines(grid, row, first_column);
  Caption caption = read_caption(grid, row, floor);
  grid.mark_read(row);
  std::string_view side_label = grid.cell(lines[0].row, end_column);
  if (!caption.read_number) caption.read_number = take_read_number(side_label, false);
  Block block{caption.first_row.value_or(row), lines.back().row + 1, caption.time_s || caption.read_number};
  const auto heads_layout = [&](std::size_t title) {
    return is_one_of(filled_cells(grid, title, 1)[0], {"Layout", "Plate layout"});
  };
  if (block.has_times == rules.endpoint || (!caption.titles.empty() && heads_layout(caption.titles[0])))
    return block;
  std::ranges::copy_if(caption.titles, std::back_inserter(block.caption_titles),
                       [&](std::size_t title) { return title > block.first_row; });
  block.is_later_cycle = caption.read_number > 1;
  if (block.has_times && !caption.time_s) {
    caption.time_s = time_by_interval_s(*caption.read_number, *rules.options, grid.place(row));
  }

  std::map<std::string_view, std::vector<MatrixLine>> by_label;
  std::vector<std::string_view> labels;
  for (const MatrixLine& line : lines) {
    const std::string_view label = grid.cell(line.row, end_column);
    if (by_label[label].empty()) labels.push_back(label);
    by_label[label].push_back(line);
  }
  for (std::string_view label : labels) {
    const std::vector<MatrixLine>& own = by_label[label];
    const auto numeric = [&](const MatrixLine& line) {
      return has_number(grid, line.row, first_column, end_column);
    };
    if (rules.endpoint && std::ranges::none_of(own, numeric)) continue;
    take_read_number(label, false);
    BlockRead read{{label.empty() ? caption.channel : std::string(label), caption.time_s.value_or(no_value)}};
    for (const MatrixLine& line : own) {
      for (std::size_t column = first_column; column < end_column; ++column) {
        add_reading(read, grid, {line.row, column},
                    {line.plate_row, *parse_well_column(grid.cell(row, column))});
      }
    }
    block.reads.push_back(std::move(read));
  }
  return block;
}

}  // namespace kinetrace
