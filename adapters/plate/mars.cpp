// BMG Labtech MARS, in its table and microplate views.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

bool is_mars(const SourceFile& file) {
  return has_header_cell(file, [](std::string_view cell) {
    return starts_ignoring_case(cell, "Test ID:") || starts_ignoring_case(cell, "Test run no") ||
           starts_ignoring_case(cell, "Test name:") || starts_ignoring_case(cell, "Raw Data (");
  });
}

void read_mars_line(const std::vector<std::string_view>& cells, RunHeader& header) {
  if (const auto test = keyed_value(cells, {"Test ID", "Test run no."}))
    header.plate = fmt::format("test {}", *test);
  if (const auto date = keyed_value(cells, {"Date"})) header.date = *date;
  const auto time = keyed_value(cells, {"Time"});
  if (time && std::ranges::count(cells, "Time") == 0) header.time_of_day = *time;
}

bool is_mars_title(std::string_view text) { return contains_ignoring_case(text, "Raw Data ("); }

/// Microplate views number their grids: "1. Raw Data (600)".
std::string_view without_number(std::string_view channel) {
  std::string_view rest = channel;
  return !take_digits(rest).empty() && rest.starts_with(". ") ? rest.substr(2) : channel;
}

/// Wells down, where the user has put other columns before "Well", or before "Well Row" and "Well Col".
std::optional<WellTable> find_reordered_wells(const Grid& grid, std::size_t row) {
  constexpr std::size_t margin = 6;
  std::optional<std::size_t> letters, numbers;
  for (std::size_t column = 0; column < margin; ++column) {
    if (grid.cell(row, column) == "Well" && column > first_filled_column(grid, row))
      letters = numbers = column;
    if (grid.cell(row, column) == "Well Row") letters = column;
    if (grid.cell(row, column) == "Well Col") numbers = column;
  }
  if (!letters || !numbers || (*letters == first_filled_column(grid, row) && *numbers == *letters + 1))
    return {};
  WellTable table = wells_below(grid, row, std::max(*letters, *numbers), [&](std::size_t own) {
    if (letters == numbers) return parse_well(grid.cell(own, *letters));
    return well_in_two_cells(grid.cell(own, *letters), grid.cell(own, *numbers));
  });
  return table.wells.empty() ? std::nullopt : std::optional(std::move(table));
}

PlateExport read_mars(const SourceFile& file, const LoadOptions& options) {
  PlateExport plates =
      scan_blocks(file, options,
                  {.is_own_title = is_mars_title, .find_own_table = find_reordered_wells, .times_hold = true},
                  read_mars_line);
  // Each test run is a plate. In a workbook it goes by the name of its first sheet.
  std::map<std::string, std::string> sheet_of_test;
  std::set<std::string> sheets;
  for (PlateSegment& segment : plates.segments) {
    if (!segment.sheet.empty() && sheets.insert(segment.sheet).second)
      sheet_of_test.emplace(segment.plate, segment.sheet);
    if (sheet_of_test.contains(segment.plate)) segment.plate = sheet_of_test[segment.plate];
    for (PlateRead& read : segment.reads) read.channel = std::string(without_number(read.channel));
  }
  if (plates.segments.size() == 1) plates.segments[0].plate.clear();
  const auto channels = plates.channels();
  const auto is_raw = [](const std::string& channel) { return starts_ignoring_case(channel, "Raw Data"); };
  if (std::ranges::any_of(channels, is_raw)) {
    std::ranges::remove_copy_if(channels, std::inserter(plates.calculated, plates.calculated.end()), is_raw);
  }
  return plates;
}

}  // namespace

constinit const Format mars_format = plate_format<read_mars>("BMG MARS", is_mars);

}  // namespace kinetrace
