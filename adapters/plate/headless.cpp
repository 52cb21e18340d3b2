// Wells against time, from any instrument, without the header that would name it.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// Species may be called G1 or S2 as well. Wells show by filling two rows of a plate or a column of it, by
/// starting at A1, or by being written as no species is.
bool are_wells(const Grid& grid, const WellTable& table) {
  const auto [least, most] = std::ranges::minmax(table.wells, {}, &WellTable::Entry::well);
  if (table.wells.size() < 2 || (most.well.row >= 16 && table.wells.size() <= 384)) return false;
  const std::string_view name = table.text(grid, table.head, least.position);
  const auto is_in_column = [first = least.well](const WellTable::Entry& entry) {
    return entry.well.column == first.column;
  };
  const bool has_rows = least.well.row != most.well.row;
  const bool has_repeats =
      std::ranges::any_of(table.wells, [](const auto& entry) { return entry.repeat > 0; });
  if (has_rows && table.wells.size() >= 6) return true;
  if (has_repeats || name.size() < 2 || !is_letter(name[0])) return false;
  return name.size() > 3 || name[1] == '0' ||
         (table.wells.size() >= 3 &&
          (least.well == Well{} || (std::ranges::all_of(table.wells, is_in_column) &&
                                    most.well.row - least.well.row + 1 == table.wells.size())));
}

bool is_plate_table(const Grid& grid, const WellTable& table) {
  const auto text = [&](std::size_t offset, std::size_t position) {
    return table.text(grid, table.head + offset, position);
  };
  const auto is_time = [&](std::string_view cell) { return grid.try_number(cell) || parse_elapsed_s(cell); };
  bool timed = false;
  bool instrument = table.is_single_well && !table.wells_across;
  bool has_heading = false;
  for (const std::size_t position : table.labels) {
    const std::string_view label = text(0, position);
    has_heading = has_heading || !text(1, position).empty();
    if (time_label_unit(label) || parse_elapsed_s(text(1, position))) {
      // Series called a, b and c, beside a column of times, look like wells as well.
      timed = table.wells_across || is_time(text(1, position));
    } else if (is_temperature_label(label) || is_cycle_label(label)) {
      instrument = true;
    } else if (table.wells_across && !label.empty()) {
      return false;
    } else if (!table.wells_across && (label.empty() ? is_time(text(1, position))
                                                     : time_label_unit(text(1, position)).has_value())) {
      timed = timed || is_time(text(2, position));
    }
  }
  const bool has_other_columns =
      table.wells_across && table.wells.back().position + 1 != grid.row(table.head).size();
  if (has_other_columns && !instrument && table.wells.size() < 24) return false;
  const std::size_t first = table.wells[0].position;
  const bool has_only_readings =
      !has_heading && grid.try_number(text(1, first)) && grid.try_number(text(2, first));
  return timed ? instrument || are_wells(grid, table) : has_only_readings && are_wells(grid, table);
}

bool is_well_table(const SourceFile& file) {
  return std::ranges::any_of(file.grids(), [](const Grid& grid) {
    for (std::size_t row = 0; row < std::min<std::size_t>(grid.rows(), 100); ++row) {
      if (grid.width(row) <= 2 * Well::column_limit && !grid.try_number(row, 0) && find_matrix(grid, row) &&
          is_timed_matrix(grid, row))
        return true;
      if (const auto table = find_well_table(grid, row, 0, std::min<std::size_t>(grid.rows(), 2000))) {
        return is_plate_table(grid, *table);
      }
    }
    return false;
  });
}

PlateExport read_headless(const SourceFile& file, const LoadOptions& options) {
  return scan_blocks(file, options, {.bare_times = true, .counts_reads = true},
                     [](const std::vector<std::string_view>&, RunHeader&) {});
}

}  // namespace

constinit const Format well_table_format = plate_format<read_headless>("table of wells", is_well_table);

}  // namespace kinetrace
