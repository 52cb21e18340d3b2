// m2p-labs (Beckman) BioLector: the first model's own file, which lists each reading, and the table that
// BioLection exports for any model.
#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/sample_readings.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// The later models' own files hold uncalibrated signals by the wells' numbers.
bool is_later_model(const SourceFile& file) { return file.grids()[0].cell(0, 0).starts_with("=====process"); }

bool is_biolector(const SourceFile& file) {
  return is_later_model(file) || row_starting(file.grids()[0], "READING", "WELLNUM").has_value();
}

/// The names of the filter sets by their numbers. Two with one name differ in gain.
std::map<std::optional<double>, std::string> filter_names(const Grid& grid) {
  std::map<std::optional<double>, std::string> names;
  std::map<std::string_view, int> uses;
  const std::size_t first = row_starting(grid, "FILTERSET", "FILTERNAME").value_or(grid.rows()) + 1;
  for (std::size_t row = first; grid.try_number(row, 0); ++row) ++uses[grid.cell(row, 1)];
  for (std::size_t row = first; grid.try_number(row, 0); ++row) {
    const std::string_view name = grid.cell(row, 1);
    names[grid.try_number(row, 0)] =
        uses[name] == 1 ? std::string(name) : fmt::format("{} gain {}", name, grid.cell(row, 6));
  }
  return names;
}

Dataset read_biolector(const SourceFile& file, const LoadOptions& /*options*/) {
  const Grid& grid = file.grids()[0];
  if (is_later_model(file))
    throw InputError(
        "{}: the raw file of a BioLector II, Pro or XT is not read. Export it from BioLection as a table.",
        file.name());
  const Header header = Header::require(grid, {"WELLNUM", "FILTERSET", "TIME [h]", "AMPLITUDE"});
  const auto column = [&](std::string_view name) { return header.column({name}).value_or(0); };
  const std::size_t well = column("WELLNUM"), filter = column("FILTERSET"), time = column("TIME [h]"),
                    amplitude = column("AMPLITUDE");
  const auto names = filter_names(grid);
  SampleReadings readings;
  std::set<std::string_view> by_phase;
  std::vector<std::string_view> cells;
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    grid.mark_read(row);
    if (grid.row_is_cut(row)) refuse_cut_row(grid);
    grid.first_cells(row, std::max({well, filter, time, amplitude}) + 1, cells);
    // Rows "C1", "C2"... are a cycle's readings. "R" are references, and "K" remarks.
    if (row <= header.row() || !cells[0].starts_with('C')) continue;
    const auto name = names.find(grid.try_number(cells[filter]));
    if (name == names.end())
      throw InputError("{}: filter set \"{:.40}\" is not listed above. Export the file again.",
                       grid.place(row), cells[filter]);
    if (name->second.starts_with("pH") || name->second.starts_with("pO2") || name->second.starts_with("DO")) {
      by_phase.insert(name->second);
      continue;
    }
    const auto value = grid.try_number(cells[amplitude]);
    readings.add(readings.sample(cells[well]), readings.channel(name->second),
                 read_time_s(grid, {row, time}, hour_s),
                 value ? CellValue{*value, Flag::ok} : read_value(grid, row, amplitude));
  }
  std::vector<std::string>& notes = readings.dataset.provenance.notes;
  notes.emplace_back("The amplitudes were used as they are, without the reference readings and the phases.");
  for (const std::string_view name : by_phase)
    notes.push_back(
        fmt::format("\"{}\" needs its calibration and was left out. BioLection's export has it.", name));
  return std::move(readings).finish(grid);
}

bool is_biolection(const SourceFile& file) {
  const Grid& grid = file.grids()[0];
  const auto head = row_starting(grid, "Well", "Content");
  return head && equals_ignoring_case(grid.cell(*head, 3), "Channel") && grid.cell(*head + 1, 0).empty();
}

/// A row for each well and channel, below a row of hours.
Dataset read_biolection(const SourceFile& file, const LoadOptions& /*options*/) {
  constexpr std::size_t label = 3;
  const Grid& grid = file.grids()[0];
  SampleReadings readings;
  std::vector<double> hours, numbers;
  for (std::size_t row = row_starting(grid, "Well", "Content").value_or(0) + 1; row < grid.rows(); ++row) {
    const std::string_view name = grid.cell(row, label);
    if (grid.row_is_cut(row)) refuse_cut_row(grid);
    if (grid.cell(row, 0).empty() && starts_ignoring_case(name, "Time")) grid.try_numbers(row, hours);
    if (is_cycle_label(name) || starts_ignoring_case(name, "Time")) grid.mark_read(row);
    if (!parse_well(grid.cell(row, 0))) continue;
    grid.mark_read(row);
    grid.try_numbers(row, numbers);
    const Index sample = readings.sample(grid.cell(row, 0));
    const Index channel = readings.channel(name);
    for (std::size_t column = label + 1; column < numbers.size(); ++column) {
      if (column >= hours.size() || std::isnan(hours[column]))
        throw InputError("{}: a reading without a time above it. Export the file again.",
                         grid.place(row, column));
      readings.add(sample, channel, hour_s * hours[column], read_value(grid, row, column, numbers));
    }
  }
  return std::move(readings).finish(grid);
}

}  // namespace

constinit const Format biolector_format = dataset_format<read_biolector>("BioLector", is_biolector);
constinit const Format biolection_format = dataset_format<read_biolection>("BioLection", is_biolection);

}  // namespace kinetrace
