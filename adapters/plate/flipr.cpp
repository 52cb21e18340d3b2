// Molecular Devices FLIPR, as ScreenWorks exports a time sequence: wells down, with settings in a column of
// their own to the left, and seconds across.
#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

std::optional<std::size_t> flipr_well_column(const Grid& grid, std::size_t row) {
  if (!grid.cell(row, 0).starts_with("File = ")) return {};
  for (std::size_t column = 1; column < margin_columns; ++column) {
    if (grid.cell(row, column) == "Well") return column;
  }
  return {};
}

bool is_flipr(const SourceFile& file) {
  return has_header_cell(file, [](std::string_view cell) { return cell.starts_with("File = "); }) &&
         has_header_cell(file, [](std::string_view cell) { return cell == "Well"; });
}

std::optional<WellTable> find_flipr_table(const Grid& grid, std::size_t row) {
  const auto column = flipr_well_column(grid, row);
  if (!column) return {};
  WellTable table =
      wells_below(grid, row, *column, [&](std::size_t own) { return parse_well(grid.cell(own, *column)); });
  return table.wells.empty() ? std::nullopt : std::optional(std::move(table));
}

PlateExport read_flipr(const SourceFile& file, const LoadOptions& options) {
  LoadOptions in_seconds = options;
  in_seconds.time_unit = std::string("s");
  PlateExport plates = scan_blocks(file, in_seconds, {.find_own_table = find_flipr_table, .bare_times = true},
                                   [](const std::vector<std::string_view>&, RunHeader& header) {
                                     header.kinetic = true;
                                     // No line above the table is its title.
                                     header.names = {"signal"};
                                     header.names_replace_titles = true;
                                   });
  note_additions(options, plates.notes);
  return plates;
}

}  // namespace

constinit const Format flipr_format = plate_format<read_flipr>("FLIPR", is_flipr);

}  // namespace kinetrace
