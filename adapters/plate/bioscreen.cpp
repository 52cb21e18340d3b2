// Bioscreen C: a column for each well of its honeycomb plates, which have numbers for names.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/sample_readings.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// "101" from "Well 101"; empty for anything but a number.
std::string_view bioscreen_well(std::string_view header) {
  if (starts_ignoring_case(header, "well")) header = trimmed(header.substr(4));
  return std::ranges::all_of(header, is_digit) ? header : std::string_view();
}

/// The header of the times in "Time, Well 101, Well 102", "Time, Blank, 1, 2" or "Time, 1, 2".
std::optional<CellAddress> bioscreen_header(const Grid& grid) {
  const auto is_named_well = [](std::string_view cell) {
    return starts_ignoring_case(cell, "well") && !bioscreen_well(cell).empty();
  };
  for (std::size_t row = 0; row < std::min<std::size_t>(grid.rows(), 10); ++row) {
    if (grid.try_number(row, 0)) continue;
    const auto cells = grid.row(row);
    const bool has_numbered_wells =
        is_one_of(grid.cell(row, 1), {"Blank", "1", "101"}) && cells.size() > 2 &&
        parse_elapsed_s(grid.cell(row + 1, 0)) &&
        std::ranges::none_of(cells.subspan(2), &std::string_view::empty, bioscreen_well);
    if (!has_numbered_wells && std::ranges::count_if(cells, is_named_well) < 2) continue;
    const auto time =
        std::ranges::find_if(cells, [](std::string_view cell) { return time_label_unit(cell).has_value(); });
    if (time != cells.end()) return CellAddress{row, static_cast<std::size_t>(time - cells.begin())};
  }
  return {};
}

bool is_bioscreen(const SourceFile& file) { return bioscreen_header(main_sheet(file)).has_value(); }

Dataset read_bioscreen(const SourceFile& file, const LoadOptions& options) {
  const Grid& grid = main_sheet(file);
  const CellAddress time = bioscreen_header(grid).value_or(CellAddress{});
  std::vector<std::pair<std::size_t, std::string>> samples;
  for (std::size_t column = 0; column < grid.width(time.row); ++column) {
    if (const std::string_view well = bioscreen_well(grid.cell(time.row, column)); !well.empty())
      samples.emplace_back(column, well);
  }
  const std::string_view unit = time_label_unit(grid.cell(time.row, time.column)).value_or("");
  SampleReadings readings;
  readings.add_columns(grid, time, unit.empty() ? std::string_view(options.time_unit) : unit, "signal",
                       samples);
  return std::move(readings).finish(grid.file_name());
}

}  // namespace

constinit const Format bioscreen_format = dataset_format<read_bioscreen>("Bioscreen", is_bioscreen);

}  // namespace kinetrace
