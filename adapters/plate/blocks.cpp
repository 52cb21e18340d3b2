#include "adapters/plate/blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/unread_numbers.hpp"
#include "lib/core/quantile.hpp"

namespace kinetrace {
namespace {

/// Labels stand within a few lines of the wells.
constexpr std::size_t label_rows = 8;
constexpr std::size_t repeat_limit = 16;

class WellCollector {
 public:
  explicit WellCollector(WellTable& table) : table_(table) {}

  bool add(std::size_t position, Well well) {
    std::uint8_t& seen = seen_[well_number(well)];
    if (seen == repeat_limit) return false;
    table_.wells.push_back({position, well, seen++});
    return true;
  }

  bool has(Well well) const { return seen_[well_number(well)] > 0; }

 private:
  WellTable& table_;
  std::array<std::uint8_t, well_limit> seen_{};
};

bool starts_with_digit(const Grid& grid, std::size_t row) {
  const std::string_view first = grid.cell(row, first_filled_column(grid, row));
  return !first.empty() && is_digit(first[0]);
}

/// The well that a row starts with, perhaps after a sample's name, and the column in which its name ends.
std::optional<std::pair<Well, std::size_t>> leading_well(const Grid& grid, std::size_t row) {
  const std::size_t column = first_filled_column(grid, row);
  if (column >= margin_columns) return {};
  if (const auto well = parse_well(grid.cell(row, column))) return std::pair(*well, column);
  const auto well = well_in_two_cells(grid.cell(row, column), grid.cell(row, column + 1));
  if (well) return std::pair(*well, column + 1);
  const auto second = parse_well(grid.cell(row, column + 1));
  const bool has_values = second && grid.width(row) > column + 4 && is_reading(grid.cell(row, column + 2)) &&
                          is_reading(grid.cell(row, column + 4));
  return has_values ? std::optional(std::pair(*second, column + 1)) : std::nullopt;
}

/// Gen5 does not quote "T° GFP:485,528" between commas. Takes the surplus cells off the labels' end.
std::size_t join_split_channel(std::span<const std::string_view> cells, WellTable& table) {
  const auto heading = std::ranges::find_if(
      table.labels, [&](std::size_t label) { return !channel_in_temperature_label(cells[label]).empty(); });
  if (heading == table.labels.end() || *heading == table.labels.back()) return 0;
  const auto parts = cells.subspan(*heading + 1, table.labels.back() - *heading);
  if (!std::ranges::all_of(parts, [](std::string_view part) { return part.size() > 2 && is_digit(part[0]); }))
    return 0;
  table.split_channel =
      fmt::format("{},{}", channel_in_temperature_label(cells[*heading]), fmt::join(parts, ","));
  table.labels.erase(heading + 1, table.labels.end());
  return parts.size();
}

std::size_t longest_row(const Grid& grid, const WellTable& table) {
  std::size_t longest = 0;
  for (const auto& entry : table.wells) longest = std::max(longest, grid.width(entry.position));
  return longest;
}

/// The next row that starts another block.
std::size_t next_block_row(const Grid& grid, std::size_t row, std::size_t ceiling) {
  while (++row < ceiling) {
    if (grid.row_is_empty(row)) continue;
    // Of two rows in a run that start with a digit, the first is a row of readings, and need not be split.
    if (starts_with_digit(grid, row) && starts_with_digit(grid, filled_row_after(grid, row))) continue;
    if (leading_well(grid, row) || find_wells_across(grid, {row, 0}) || find_matrix(grid, row)) break;
  }
  return row;
}

/// A block for one well, as when it is read at several spots: times, temperatures, and then the mean.
std::optional<WellTable> single_well(const Grid& grid, std::size_t row, Well well, std::size_t column) {
  if (time_label_unit(grid.cell(row, column + 1))) {
    const std::size_t mean = column + (is_temperature_label(grid.cell(row, column + 2)) ? 3 : 2);
    return WellTable{true, row, {{mean, well}}, {column, column + 1}};
  }
  const std::size_t times = filled_row_after(grid, row);
  if (!time_label_unit(grid.cell(times, column)) || grid.cell(row, column + 1) != "1") return {};
  std::size_t mean = filled_row_after(grid, times);
  if (is_temperature_label(grid.cell(mean, column))) mean = filled_row_after(grid, mean);
  if (mean == grid.rows()) refuse_cut_row(grid);
  return WellTable{false, column, {{mean, well}}, {row, times}, grid.row(mean).size()};
}

bool is_garbled_well(const Grid& grid, std::size_t row, std::size_t well_row) {
  const std::string_view name = grid.cell(row, first_filled_column(grid, well_row));
  const bool like_well = parse_well_row(name) || (name.size() > 1 && is_letter(name[0]) && is_digit(name[1]));
  return like_well && !leading_well(grid, row) && grid.width(row) == grid.width(well_row) &&
         grid.width(row) >= 4 && grid.try_number(row, grid.width(row) - 1);
}

/// The width of the middle one of the rows that have readings.
std::size_t usual_width(const Grid& grid, const WellTable& table) {
  std::vector<std::size_t> widths;
  for (const auto& entry : table.wells) {
    if (grid.width(entry.position) > table.head + 1) widths.push_back(grid.width(entry.position));
  }
  return widths.empty() ? 0 : select_rank(widths, widths.size() / 2);
}

/// The lines above the wells. A remark may stand below any of them that the table needs: its times, or MARS's
/// first line.
void find_label_rows(const Grid& grid, std::size_t floor, WellTable& table) {
  const std::size_t first_row = table.wells[0].position;
  const std::size_t width = usual_width(grid, table);
  const auto is_remark = [&](std::size_t row) {
    const auto cells = filled_cells(grid, row);
    return grid.width(row) <= table.head + 1 ||
           (cells.size() < 3 && grid.width(row) < width && std::ranges::none_of(cells, is_reading) &&
            !parse_elapsed_s(cells.back()));
  };
  const auto is_needed = [&](std::size_t row) {
    const auto cells = filled_cells(grid, row);
    if (cells.size() < 3 || grid.width(row) < width) return false;
    return starts_ignoring_case(cells[0], "well") || time_label_unit(cells[0]) || is_cycle_label(cells[0]) ||
           is_temperature_label(cells[0]) || parse_elapsed_s(cells[2]);
  };
  for (auto row = filled_row_before(grid, first_row, floor); row && table.labels.size() < label_rows;
       row = filled_row_before(grid, *row, floor)) {
    if (is_remark(*row)) {
      const auto above = filled_row_before(grid, *row, floor);
      if (above && is_needed(*above)) continue;
      if (grid.width(*row) <= table.head + 1) break;
    }
    if (table.labels.empty() && is_garbled_well(grid, *row, first_row)) table.garbled_row = row;
    table.labels.insert(table.labels.begin(), *row);
  }
}

/// The well of a row in a table whose wells end in column `head`, whatever was typed to their left.
std::optional<Well> well_ending_in(const Grid& grid, std::size_t row, std::size_t head) {
  const auto leading = leading_well(grid, row);
  if (leading && leading->second == head) return leading->first;
  return parse_well(grid.cell(row, head));
}

/// A line such as the mean of the wells above it.
bool is_summary(const Grid& grid, std::size_t row) {
  const std::string_view name = grid.cell(row, first_filled_column(grid, row));
  return count_numbers(grid, row) > 2 && !time_label_unit(name) && !is_cycle_label(name) &&
         !is_temperature_label(name) && !leading_well(grid, row);
}

WellTable wells_down(const Grid& grid, std::size_t first_row, std::size_t head, std::size_t floor,
                     std::size_t ceiling) {
  WellTable table{.head = head};
  WellCollector collector(table);
  for (std::size_t row = first_row; row < ceiling;) {
    const auto well = well_ending_in(grid, row, head);
    std::size_t next = filled_row_after(grid, row);
    if (!well || !collector.add(row, *well)) {
      if (is_garbled_well(grid, row, first_row)) table.garbled_row = row;
      // A stray line between two wells, such as a remark or a well's own times, does not end the table. Nor
      // do a few summaries.
      while (next < row + label_rows && is_summary(grid, row) && is_summary(grid, next) &&
             !well_ending_in(grid, next, head) && !is_garbled_well(grid, next, first_row))
        next = filled_row_after(grid, next);
      const auto resumed = well_ending_in(grid, next, head);
      if (well || leading_well(grid, row) || !resumed || collector.has(*resumed)) break;
    }
    row = next;
  }
  table.end_record = longest_row(grid, table);
  find_label_rows(grid, floor, table);
  return table;
}

}  // namespace

/// A row of well names after a few labels, or a row of letters above a row of numbers.
std::optional<WellTable> find_wells_across(const Grid& grid, CellAddress first) {
  const std::size_t row = first.row;
  if (grid.try_number(row, first.column)) return {};
  const auto cells = grid.row(row);
  const bool in_two_rows =
      cells.size() > 2 && parse_well_row(cells.back()) && parse_well_row(cells[cells.size() - 2]);
  const std::size_t head = in_two_rows ? filled_row_after(grid, row) : row;
  const auto well_at = [&](std::size_t column) {
    return in_two_rows ? well_in_two_cells(cells[column], grid.cell(head, column))
                       : well_in_label(cells[column]);
  };
  WellTable table{.wells_across = true, .head = head};
  std::size_t column = first.column;
  for (std::size_t filled = 0; column < cells.size() && !well_at(column); ++column) {
    if (!cells[column].empty() && ++filled > margin_columns) return {};
    if (column < first.column + margin_columns) table.labels.push_back(column);
  }
  const std::size_t shift = join_split_channel(cells, table);
  if (std::ranges::any_of(table.labels,
                          [&](std::size_t label) { return grid.try_number(row, label).has_value(); }))
    return {};
  // Samples may be called S01, S02 and so on.
  const auto heads_names = [&](std::size_t label) {
    return folds_to(cells[label], {"sampleid", "sampleids", "content", "group", "groups", "layout"});
  };
  if (column == cells.size() || (column > 0 && heads_names(0) && !time_label_unit(grid.cell(row, 1))))
    return {};
  WellCollector collector(table);
  std::size_t others = 0;
  for (; column < cells.size() && table.next_column == 0; ++column) {
    if (const auto well = well_at(column);
        (well && collector.add(column - shift, *well)) || cells[column].empty())
      continue;
    const bool has_wells_after = (column + 1 < cells.size() && well_at(column + 1)) ||
                                 (column + 2 < cells.size() && well_at(column + 2));
    if (time_label_unit(cells[column]) && has_wells_after && shift == 0) {
      table.next_column = column;
    } else {
      ++others;
    }
  }
  const bool timed = std::ranges::any_of(
      table.labels, [&](std::size_t label) { return time_label_unit(cells[label]).has_value(); });
  if (others > table.wells.size() || (table.wells.size() < 2 && !timed)) return {};
  if (table.labels.empty() && (others > 0 || table.wells.size() < 3)) return {};
  return table;
}

std::optional<WellTable> find_well_table(const Grid& grid, std::size_t row, std::size_t floor,
                                         std::size_t ceiling) {
  auto table = find_wells_across(grid, {row, 0});
  if (!table) {
    const auto well = leading_well(grid, row);
    if (!well) {
      // Any number of columns may have been typed to the left of wells that stand below the instrument's
      // label.
      const std::size_t head = row > floor ? first_filled_column(grid, row - 1) : 0;
      const bool is_labelled = head > 0 && is_temperature_label(grid.cell(row - 1, head));
      if (!is_labelled || !parse_well(grid.cell(row, head))) return {};
      return wells_down(grid, row, head, floor, ceiling);
    }
    table = single_well(grid, row, well->first, well->second);
    if (!table) return wells_down(grid, row, well->second, floor, ceiling);
    table->is_single_well = true;
  }
  if (table->wells_across) table->end_record = next_block_row(grid, table->head, ceiling);
  return table;
}

std::optional<Well> well_in_two_cells(std::string_view letter, std::string_view number) {
  const auto row = parse_well_row(letter);
  const auto column = row ? parse_well_column(number) : std::nullopt;
  return column ? std::optional(Well{*row, *column}) : std::nullopt;
}

WellTable wells_below(const Grid& grid, std::size_t head_row, std::size_t head,
                      const std::function<std::optional<Well>(std::size_t row)>& well_of) {
  WellTable table{.head = head, .labels = {head_row}};
  WellCollector collector(table);
  for (std::size_t row = filled_row_after(grid, head_row); row < grid.rows();
       row = filled_row_after(grid, row)) {
    const auto well = well_of(row);
    if (!well && table.wells.empty() && table.labels.size() < label_rows) {
      table.labels.push_back(row);
    } else if (!well || !collector.add(row, *well)) {
      break;
    }
  }
  table.end_record = longest_row(grid, table);
  return table;
}

void add_reading(PlateRead& read, const Grid& grid, CellAddress cell, Well well) {
  const std::string_view text = grid.cell(cell.row, cell.column);
  if (text.empty() || is_one_of(text, {"empty", "unused"})) return;
  grid.mark_read(cell.row);
  read.add(well, read_value(grid, cell.row, cell.column));
}

double time_by_interval_s(double number, const LoadOptions& options, const std::string& place) {
  if (options.interval_s) return (number - 1) * *options.interval_s;
  throw InputError("{}: the reads have no times. Export them with their times, or give --interval.", place);
}

}  // namespace kinetrace
