// Sartorius Incucyte: one metric, with a column for each well, image or group of wells, or a grid for each
// scan.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/sample_readings.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

std::optional<std::size_t> incucyte_header(const Grid& grid) {
  return row_starting(grid, "Date Time", "Elapsed");
}

bool is_incucyte(const SourceFile& file) {
  return incucyte_header(file.grids()[0]) ||
         (has_header_cell(file, [](std::string_view cell) { return cell.starts_with("Vessel Name:"); }) &&
          has_header_cell(file, [](std::string_view cell) { return cell == "Time Stamp:"; }));
}

std::string incucyte_metric(const SourceFile& file) {
  std::string metric = "signal";
  has_header_cell(file, [&](std::string_view cell) {
    if (const auto value = keyed_value({cell}, {"Metric"})) metric = *value;
    return false;
  });
  return metric;
}

/// "B2" from "B2, Image 1" and from "HeLa: B2". A group of wells keeps its name.
std::string incucyte_sample(std::string_view header) {
  header = header.substr(0, header.rfind(", Image "));
  const auto well = well_in_label(trimmed(header.substr(header.rfind(':') + 1)));
  return well ? well_name(*well) : std::string(header);
}

Dataset read_incucyte_grids(const SourceFile& file, const LoadOptions& options) {
  if (has_header_cell(file, [](std::string_view cell) { return cell == "Image 1"; })) {
    throw InputError(
        "{}: has a grid for each image. Export each scan as a row, or without breaking the wells down into "
        "images.",
        file.name());
  }
  PlateExport plates = require_readings(scan_blocks(file, options, {}, [](const auto&, RunHeader&) {}), file);
  if (plates.channels().size() == 1) plates.joined_names[plates.channels()[0]] = incucyte_metric(file);
  return plate_dataset(std::move(plates));
}

Dataset read_incucyte(const SourceFile& file, const LoadOptions& options) {
  const Grid& grid = file.grids()[0];
  const auto head = incucyte_header(grid);
  if (!head) return read_incucyte_grids(file, options);
  const auto header = grid.row(*head);
  std::vector<std::pair<std::size_t, std::string>> samples;
  for (std::size_t column = 2; column < header.size(); ++column) {
    const std::string name = incucyte_sample(header[column]);
    const std::string_view first = grid.cell(*head + 1, column);
    const bool is_spread = contains_ignoring_case(header[column], "Std Err") ||
                           contains_ignoring_case(header[column], "Std Dev");
    if (!name.empty() && !is_spread && (parse_well(name) || first.empty() || is_reading(first)))
      samples.emplace_back(column, name);
  }
  SampleReadings readings;
  readings.add_columns(grid, {*head, 1}, "h", incucyte_metric(file), samples);
  return std::move(readings).finish(grid);
}

}  // namespace

constinit const Format incucyte_format = dataset_format<read_incucyte>("Incucyte", is_incucyte);

}  // namespace kinetrace
