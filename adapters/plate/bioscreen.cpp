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

/// "Time, Well 101, Well 102" or "Time, Blank, 1, 2".
std::optional<std::size_t> bioscreen_header(const Grid& grid) {
  for (std::size_t row = 0; row < std::min<std::size_t>(grid.rows(), 10); ++row) {
    if (!equals_ignoring_case(grid.cell(row, 0), "Time") || grid.width(row) < 3) continue;
    const auto cells = grid.row(row);
    const bool is_marked =
        cells[1] == "Blank" || (cells[1].starts_with("Well") && !bioscreen_well(cells[1]).empty());
    if (is_marked && std::ranges::none_of(cells.subspan(2), &std::string_view::empty, bioscreen_well) &&
        !grid.try_number(row + 1, 0))
      return row;
  }
  return {};
}

bool is_bioscreen(const SourceFile& file) { return bioscreen_header(file.grids()[0]).has_value(); }

Dataset read_bioscreen(const SourceFile& file, const LoadOptions& /*options*/) {
  const Grid& grid = file.grids()[0];
  const std::size_t head = bioscreen_header(grid).value_or(0);
  SampleReadings readings;
  std::vector<std::pair<std::size_t, std::string>> samples;
  for (std::size_t column = 1; column < grid.width(head); ++column) {
    const std::string_view well = bioscreen_well(grid.cell(head, column));
    if (well.empty())
      readings.dataset.provenance.notes.emplace_back("Column \"Blank\" is no well and was left out.");
    if (!well.empty()) samples.emplace_back(column, well);
  }
  readings.add_columns(grid, {head, 0}, "s", "signal", samples);
  return std::move(readings).finish(grid);
}

}  // namespace

constinit const Format bioscreen_format = dataset_format<read_bioscreen>("Bioscreen", is_bioscreen);

}  // namespace kinetrace
