// The text reports of SkanIt for the Multiskan: a grid without row letters for each reading, or a list whose
// columns are lined up by spaces.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// The segment of this name, which is added if it is new.
PlateSegment& plate_named(PlateExport& plates, const std::string& name) {
  const auto known = std::ranges::find(plates.segments, name, &PlateSegment::plate);
  return known != plates.segments.end() ? *known : plates.segments.emplace_back(PlateSegment{name});
}

bool is_skanit_grids(const SourceFile& file) {
  return has_header_cell(file, [](std::string_view cell) { return cell.starts_with("Results of "); }) &&
         has_header_cell(file, [](std::string_view cell) {
           return cell.starts_with("Reading: ") || cell.starts_with("Iteration: ");
         });
}

/// "Plate: Plate 1 - Wavelength: 600", and then "Reading: 1" above each grid.
PlateExport read_skanit_grids(const SourceFile& file, const LoadOptions& options) {
  constexpr std::string_view between = " - Wavelength:";
  const Grid& grid = file.grids()[0];
  PlateExport plates;
  std::string plate, channel = "signal";
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    const auto cells = filled_cells(grid, row, 1);
    if (const auto title = keyed_value(cells, {"Plate"})) {
      plate = title->substr(0, title->find(between));
      if (plate.size() < title->size()) channel = trimmed(title->substr(plate.size() + between.size()));
    }
    const auto number = parse_number(keyed_value(cells, {"Reading", "Iteration"}).value_or(""));
    if (!number) continue;
    PlateRead read{channel, time_by_interval_s(*number, options, grid.place(row))};
    const std::size_t first = first_filled_column(grid, row), width = grid.width(filled_row_after(grid, row));
    for (unsigned plate_row = 0; is_reading(grid.cell(filled_row_after(grid, row), first)); ++plate_row) {
      row = filled_row_after(grid, row);
      if (grid.row_is_cut(row)) refuse_cut_row(grid);
      if (grid.width(row) != width || !is_whole_plate_row(width - first, plate_row))
        throw InputError("{}: these readings are no whole row of a plate. Export them as a list.",
                         grid.place(row));
      for (unsigned column = 0; first + column < width; ++column)
        add_reading(read, grid, {row, first + column}, {plate_row, column});
    }
    plate_named(plates, plate).reads.push_back(std::move(read));
  }
  return plates;
}

/// Spaces part the words of its header as they do its columns.
std::optional<Header> skanit_list_header(const Grid& grid) {
  return Header::find(grid, {"Well", "Wavelength", "Reading", "Meas.", "Time", "[s]"});
}

bool is_skanit_list(const SourceFile& file) { return skanit_list_header(file.grids()[0]).has_value(); }

/// Names of plates and samples hold any number of spaces, so the numbers are counted from the line's end.
PlateExport read_skanit_list(const SourceFile& file, const LoadOptions& /*options*/) {
  const Grid& grid = file.grids()[0];
  const Header header = skanit_list_header(grid).value_or(Header());
  if (grid.width(header.row()) != header.at("Wavelength") + 6 ||
      header.at("Reading") != header.at("Wavelength") + 1)
    throw InputError("{}: the columns of this list cannot be told apart. Export it with tabs, or as xlsx.",
                     grid.place(header.row()));
  PlateExport plates;
  for (std::size_t row = filled_row_after(grid, header.row()); row < grid.rows();
       row = filled_row_after(grid, row)) {
    const auto cells = grid.row(row);
    if (std::ranges::equal(cells, grid.row(header.row()))) continue;
    const auto well = std::ranges::find_if(
        cells, [](std::string_view cell) { return cell.size() == 3 && parse_well(cell); });
    const auto time_s = grid.try_number(cells.back());
    if (cells.end() - well < 5 || !time_s || !grid.try_number(row, cells.size() - 4)) {
      if (row + 1 == grid.rows()) refuse_cut_row(grid);
      throw InputError(
          "{}: expected a well, and then a wavelength, reading, value and time. Export the file again.",
          grid.place(row));
    }
    PlateRead read{std::string(cells[cells.size() - 4]), *time_s};
    add_reading(read, grid, {row, cells.size() - 2}, parse_well(*well).value_or(Well{}));
    plate_named(plates, fmt::format("{}", fmt::join(cells.begin(), well, " ")))
        .reads.push_back(std::move(read));
  }
  return plates;
}

}  // namespace

constinit const Format skanit_grids_format =
    plate_format<read_skanit_grids>("Thermo SkanIt grids", is_skanit_grids);
constinit const Format skanit_list_format =
    plate_format<read_skanit_list>("Thermo SkanIt list", is_skanit_list);

}  // namespace kinetrace
