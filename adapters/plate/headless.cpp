// Wells against time, or a list of one read, from any instrument, without the header that would name it.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/time_header.hpp"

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
    } else if (table.wells_across && !label.empty() && !is_one_of(label, {"No.", "No", "Nr.", "#"})) {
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

/// "absorbance", "OD600" or "RFU".
bool heads_plate_readings(std::string_view header) {
  const std::string name = folded(header);
  const std::size_t digits = std::min(name.size(), name.find_first_of("0123456789"));
  std::string_view rest = std::string_view(name).substr(digits);
  const std::size_t wavelength = take_digits(rest).size();
  return (wavelength == 0 || wavelength == 3) && is_one_of(rest, {"", "nm"}) &&
         is_one_of(name.substr(0, digits),
                   {"absorbance", "abs", "od", "fluorescence", "luminescence", "rfu", "rlu"});
}

/// One read with a line for each well, beside what the wells hold.
struct WellList {
  std::size_t well = 0;
  std::vector<std::size_t> channels;
};

std::optional<WellList> find_well_list(const Grid& grid) {
  const auto header = grid.row(0);
  const auto column_of = [&](std::string_view name) -> std::size_t {
    return std::ranges::find_if(header, [&](auto cell) { return folds_to(cell, {name}); }) - header.begin();
  };
  WellList list{column_of("well")};
  if (list.well == header.size() || grid.rows() > well_limit + 1 || find_time_header(grid, "")) return {};
  // Gen5's statistics have the reads between the wells and their count.
  const std::size_t count = column_of("wellid") < list.well ? column_of("count") : header.size();
  for (std::size_t column = 0; column < header.size(); ++column) {
    const bool is_gen5s =
        column > list.well && column < count && count < header.size() && header[column] != "Conc/Dil";
    if (is_gen5s || heads_plate_readings(header[column])) list.channels.push_back(column);
  }
  if (list.channels.empty()) return {};
  WellSet listed;
  std::set<std::string_view> values;
  for (std::size_t row = filled_row_after(grid, 0); row < grid.rows(); row = filled_row_after(grid, row)) {
    const auto well = parse_well(grid.cell(row, list.well));
    if (!well || listed[well_number(*well)]) return {};
    listed[well_number(*well)] = true;
    values.insert(grid.cell(row, list.channels[0]));
  }
  // A layout may give the density at which the wells were started.
  return values.size() > 1 && 4 * values.size() > listed.count() ? std::optional(list) : std::nullopt;
}

PlateExport read_well_list(const Grid& grid, const WellList& list) {
  PlateExport plates{.segments = {{"", grid.sheet_name()}}};
  std::vector<std::string_view> names;
  for (const std::size_t column : list.channels) {
    PlateRead read{std::string(names.emplace_back(grid.cell(0, column)))};
    for (std::size_t row = 0; row < grid.rows(); ++row) {
      grid.mark_read(row);
      if (const auto well = parse_well(grid.cell(row, list.well)))
        add_reading(read, grid, {row, column}, *well);
    }
    plates.segments[0].reads.push_back(std::move(read));
  }
  if (grid.row_is_cut(grid.rows() - 1)) refuse_cut_row(grid);
  if (names.size() + 1 < grid.width(0))
    plates.notes.push_back(
        fmt::format("Only {} was read. What the wells hold belongs in a layout.", quoted_few(names)));
  return plates;
}

bool holds_timed_wells(const Grid& grid) {
  for (std::size_t row = 0; row < std::min<std::size_t>(grid.rows(), 100); ++row) {
    if (!grid.try_number(row, 0) && find_matrix(grid, row) && is_timed_matrix(grid, row)) return true;
    if (const auto table = find_well_table(grid, row, 0, std::min<std::size_t>(grid.rows(), 2000))) {
      return is_plate_table(grid, *table);
    }
  }
  return false;
}

/// A list is one read, so it is not the file's data if another sheet holds reads too.
std::optional<WellList> find_only_list(const SourceFile& file) {
  const Grid& main = main_sheet(file);
  const auto holds_more = [&](const Grid& grid) {
    return &grid != &main && (find_well_list(grid) || holds_timed_wells(grid));
  };
  auto list = find_well_list(main);
  return list && std::ranges::none_of(file.grids(), holds_more) ? list : std::nullopt;
}

bool is_well_table(const SourceFile& file) {
  return find_only_list(file) || std::ranges::any_of(file.grids(), holds_timed_wells);
}

PlateExport read_headless(const SourceFile& file, const LoadOptions& options) {
  if (const auto list = find_only_list(file)) return read_well_list(main_sheet(file), *list);
  return scan_blocks(file, options, {.bare_times = true, .counts_reads = true, .titles_end_in_times = true},
                     [](const std::vector<std::string_view>&, RunHeader&) {});
}

}  // namespace

constinit const Format well_table_format = plate_format<read_headless>("table of wells", is_well_table);

}  // namespace kinetrace
