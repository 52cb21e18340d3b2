// Sartorius Incucyte: one metric, with a column for each well, image or group of wells, or a grid for each
// scan.
#include <algorithm>
#include <cmath>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/sample_readings.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// Empty if the lines above the table were cut off.
std::string incucyte_metric(const SourceFile& file) {
  constexpr std::size_t most_rows_above = 100;
  const Grid& grid = main_sheet(file);
  for (std::size_t row = 0; row < std::min(grid.rows(), most_rows_above); ++row) {
    const auto cells = line_cells(grid, row);
    if (!cells.empty() && starts_ignoring_case(cells[0], "Metric:"))
      return std::string(keyed_value(cells, {"Metric"}).value_or(""));
  }
  return {};
}

/// "B2" from "B2, Image 1" and from "HeLa: B2". A group of wells keeps its name.
std::string incucyte_sample(std::string_view header) {
  header = header.substr(0, header.rfind(", Image "));
  const auto well = well_in_label(trimmed(header.substr(header.rfind(':') + 1)));
  return well ? well_name(*well) : std::string(header);
}

/// Where "Elapsed" stands. Other tables have such a column too, in other units, so more must speak for an
/// Incucyte.
std::optional<CellAddress> incucyte_header(const SourceFile& file) {
  const Grid& grid = main_sheet(file);
  const auto header = Header::find(grid, {"Elapsed"});
  if (!header) return {};
  const auto date = header->column({"Date Time"});
  const auto names_well = [](std::string_view cell) { return parse_well(incucyte_sample(cell)).has_value(); };
  const std::size_t elapsed = header->at("Elapsed");
  const bool is_own =
      !incucyte_metric(file).empty() ||
      (date && (std::max(*date, elapsed) == 1 || std::ranges::any_of(grid.row(header->row()), names_well)));
  return is_own ? std::optional(CellAddress{header->row(), elapsed}) : std::nullopt;
}

bool is_incucyte(const SourceFile& file) {
  return incucyte_header(file) ||
         (has_header_cell(file, [](std::string_view cell) { return cell == "Time Stamp:"; }) &&
          has_header_cell(file, [](std::string_view cell) { return cell == "Elapsed:"; }));
}

bool is_incucyte_spread(std::string_view label) {
  return contains_ignoring_case(label, "Std Err") || contains_ignoring_case(label, "Std Dev");
}

/// After "Time Stamp: | 4/3/2024 11:00 | Elapsed: | 2 | hours" comes a grid, or one for each image.
void add_incucyte_grids(const Grid& grid, std::string_view metric, SampleReadings& readings) {
  const Index channel = readings.channel(metric);
  double time_s = no_value;
  bool is_spread = false;
  for (std::size_t row = 0; row < grid.rows(); row = filled_row_after(grid, row)) {
    const auto first_column = find_matrix(grid, row);
    if (grid.cell(row, 2) == "Elapsed:")
      time_s = read_time_s(grid, {row, 3}, seconds_per(grid.cell(row, 4)).value_or(hour_s));
    if (!first_column) is_spread = is_incucyte_spread(grid.cell(row, 0));
    if (!first_column || is_spread || std::isnan(time_s)) continue;
    const Block block = read_matrix(grid, row, row, {.endpoint = true});
    for (const BlockRead& read : block.reads) {
      for (const WellValue& value : read.readings)
        readings.add(readings.sample(well_name(numbered_well(value.well))), channel, time_s,
                     {value.value, value.flag});
    }
    row = block.end_row - 1;
  }
  if (grid.row_is_cut(grid.rows() - 1)) refuse_cut_row(grid);
}

void add_incucyte_columns(const Grid& grid, CellAddress elapsed, std::string_view metric,
                          SampleReadings& readings) {
  const auto header = grid.row(elapsed.row);
  std::vector<std::pair<std::size_t, std::string>> samples;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (column == elapsed.column || folds_to(header[column], {"datetime"}) ||
        is_incucyte_spread(header[column]))
      continue;
    const std::string name = incucyte_sample(header[column]);
    const std::string_view first = grid.cell(filled_row_after(grid, elapsed.row), column);
    if (!name.empty() && (parse_well(name) || first.empty() || is_reading(first)))
      samples.emplace_back(column, name);
  }
  readings.add_columns(grid, elapsed, "h", metric, samples);
}

Dataset read_incucyte(const SourceFile& file, const LoadOptions& /*options*/) {
  const Grid& grid = main_sheet(file);
  std::string metric = incucyte_metric(file);
  if (metric.empty()) metric = "signal";
  SampleReadings readings;
  if (const auto elapsed = incucyte_header(file)) {
    add_incucyte_columns(grid, *elapsed, metric, readings);
  } else {
    add_incucyte_grids(grid, metric, readings);
  }
  return std::move(readings).finish(grid.file_name());
}

}  // namespace

constinit const Format incucyte_format = dataset_format<read_incucyte>("Incucyte", is_incucyte);

}  // namespace kinetrace
