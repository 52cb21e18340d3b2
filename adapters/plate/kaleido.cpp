// PerkinElmer (Revvity) Kaleido, which runs the EnSight: a grid for each operation and repeat, without times.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

bool is_kaleido(const SourceFile& file) {
  const std::string_view first = main_sheet(file).cell(0, 0);
  return first.starts_with("EnSight Results from") || first.starts_with("Kaleido Results from");
}

/// What the lines since "Result for Luminescence 1" say.
struct KaleidoResult {
  std::string_view operation;
  std::string_view barcode;
  double repeat = 1;
};

/// An operation's second grid in one repeat is another wavelength or place in the well.
void add_result(const Grid& grid, std::size_t row, const KaleidoResult& result, PlateExport& plates) {
  Block block = read_matrix(grid, row, row, {.endpoint = true});
  if (block.reads.empty()) return;
  auto segment = std::ranges::find(plates.segments, result.barcode, &PlateSegment::plate);
  if (segment == plates.segments.end())
    segment = plates.segments.insert(segment, {std::string(result.barcode)});
  PlateRead read = std::move(block.reads[0]);
  read.channel = result.operation;
  read.time_s = result.repeat;
  const auto earlier =
      std::ranges::find(segment->reads.rbegin(), segment->reads.rend(), read.channel, &PlateRead::channel);
  if (earlier != segment->reads.rend() && earlier->time_s >= result.repeat) {
    throw InputError(
        "{}: \"{:.60}\" is read again in one repeat, as in a scan or a loop. Give a table of wells against "
        "time.",
        grid.place(row), read.channel);
  }
  segment->reads.push_back(std::move(read));
}

PlateExport read_kaleido(const SourceFile& file, const LoadOptions& options) {
  const Grid& grid = main_sheet(file);
  PlateExport plates;
  KaleidoResult result;
  std::vector<double> started_s;
  bool is_repeated = false;
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    const std::string_view first = grid.cell(row, 0);
    if (first == "Measurement Date") started_s = parse_date_time_s(grid.cell(row, 1));
    if (first.starts_with("Result for ")) result = {first.substr(std::string_view("Result for ").size())};
    if (first == "Barcode" && grid.cell(row, 1) == "Repeat") {
      result.barcode = grid.cell(row + 1, 0);
      result.repeat = grid.try_number(row + 1, 1).value_or(1);
      is_repeated = is_repeated || result.repeat > 1;
      grid.mark_read(row + 1);
    }
    if (!result.operation.empty() && find_matrix(grid, row)) add_result(grid, row, result, plates);
  }
  if (grid.row_is_cut(grid.rows() - 1) && grid.is_read(grid.rows() - 1)) refuse_cut_row(grid);
  for (PlateSegment& segment : plates.segments) {
    segment.started_s = started_s;
    if (plates.segments.size() == 1) segment.plate.clear();
    // So far a read's time is the number of its repeat.
    for (PlateRead& read : segment.reads)
      read.time_s = is_repeated ? time_by_interval_s(read.time_s, options, file.name()) : no_value;
  }
  return plates;
}

}  // namespace

constinit const Format kaleido_format = plate_format<read_kaleido>("Kaleido", is_kaleido);

}  // namespace kinetrace
