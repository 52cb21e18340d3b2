// Tecan Magellan. Channels are stacked without titles; their names are listed after "Well positions".
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/plate/titles.hpp"
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

bool is_well_positions(std::string_view cell) {
  return is_one_of(cell, {"Well positions", "Well-Positionen", "Wellpositionen"});
}

bool is_measurement_date(std::string_view cell) {
  return starts_ignoring_case(cell, "Date of measurement") || starts_ignoring_case(cell, "Datum der Messung");
}

bool is_magellan(const SourceFile& file) {
  return has_header_cell(file, is_well_positions) || has_header_cell(file, is_measurement_date, true);
}

/// "Date of measurement: 2020-06-21/Time of measurement: 11:55:44"
void read_measurement_date(std::string_view cell, RunHeader& header) {
  const std::string_view rest = trimmed(cell.substr(cell.find(':') + 1));
  const std::size_t colon = rest.find(": ");
  header.date = colon == std::string_view::npos ? rest : rest.substr(0, rest.rfind('/', colon));
  header.time_of_day = colon == std::string_view::npos ? "" : rest.substr(colon + 2);
}

bool describes_wells(std::string_view heading) {
  return is_one_of(heading, {"Layout", "Replicate Info", "Dilution factors"});
}

/// One read with a line for each well, whose columns stand in the order that the user chose.
struct EndpointList {
  std::size_t first_row = 0;
  std::size_t well = 0;
  std::vector<std::pair<std::size_t, std::string_view>> channels;
};

/// None if it is an ordinary table, headed and with the wells first, or may hold several reads.
std::optional<EndpointList> find_endpoint_list(const Grid& grid) {
  const std::size_t top = grid.row_is_empty(0) ? filled_row_after(grid, 0) : 0;
  const auto cells = grid.row(top);
  const auto heading = std::ranges::find_if(cells, is_well_positions);
  const bool has_header = heading != cells.end();
  const auto well = has_header
                        ? heading
                        : std::ranges::find_if(cells, [](auto cell) { return parse_well(cell).has_value(); });
  EndpointList list{has_header ? filled_row_after(grid, top) : top,
                    static_cast<std::size_t>(well - cells.begin())};
  if (!parse_well(grid.cell(list.first_row, list.well))) return {};
  for (std::size_t column = 0; column < grid.width(list.first_row); ++column) {
    const std::string_view name = has_header ? grid.cell(top, column) : "signal";
    if (!is_reading(grid.cell(list.first_row, column)) || describes_wells(name)) continue;
    if (name.empty() || parse_elapsed_s(name) || is_number_by_any_mark(name)) return {};
    list.channels.emplace_back(column, name);
  }
  if (list.channels.empty() || (!has_header && list.channels.size() > 1)) return {};
  const bool is_usual = has_header && list.well == 0;
  return is_usual ? std::nullopt : std::optional(list);
}

PlateSegment read_endpoint_list(const Grid& grid, const EndpointList& list) {
  PlateSegment segment{"", grid.sheet_name()};
  for (const auto& [column, name] : list.channels) segment.reads.push_back({std::string(name), no_value});
  RunHeader header;
  WellSet listed;
  for (std::size_t row = list.first_row; row < grid.rows(); row = filled_row_after(grid, row)) {
    if (is_measurement_date(grid.cell(row, 0))) read_measurement_date(grid.cell(row, 0), header);
    const auto well = parse_well(grid.cell(row, list.well));
    if (!well) continue;
    if (listed[well_number(*well)])
      throw InputError("{}: this well is listed again. Export each read to a file of its own.",
                       grid.place(row));
    listed[well_number(*well)] = true;
    for (std::size_t at = 0; at < list.channels.size(); ++at)
      add_reading(segment.reads[at], grid, {row, list.channels[at].first}, *well);
  }
  segment.started_s = parse_date_time_s(trimmed(header.date + " " + header.time_of_day));
  return segment;
}

PlateExport read_magellan(const SourceFile& file, const LoadOptions& options) {
  PlateExport lists;
  for (const Grid& grid : file.grids()) {
    if (const auto list = find_endpoint_list(grid)) lists.segments.push_back(read_endpoint_list(grid, *list));
  }
  if (!lists.segments.empty()) return lists;
  bool names_follow = false;
  const auto read_line = [&](const std::vector<std::string_view>& cells, RunHeader& header) {
    const bool starts_names = is_well_positions(cells[0]);
    if (starts_names) header.stacked.clear();
    if (is_measurement_date(cells[0])) read_measurement_date(cells[0], header);
    const bool has_remark = !starts_names && cells.size() == 2 && is_letter(cells[1][0]);
    names_follow =
        starts_names || (names_follow && (cells.size() == 1 || has_remark) && !is_measurement_date(cells[0]));
    for (std::size_t i = starts_names ? 1 : 0; names_follow && i < (has_remark ? 1 : cells.size()); ++i) {
      if (parse_elapsed_s(cells[i]) || describes_wells(cells[i])) continue;
      const bool is_doubtful = has_remark || is_prose(cells[i]);
      header.stacked.push_back({std::string(cells[i]), is_doubtful});
    }
  };
  return scan_blocks(file, options, {.stacked = true, .counts_reads = true}, read_line);
}

}  // namespace

constinit const Format magellan_format = plate_format<read_magellan>("Tecan Magellan", is_magellan);

}  // namespace kinetrace
