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

std::optional<Header> biolector_header(const Grid& grid) {
  return Header::find(grid, {"READING", "WELLNUM", "FILTERSET"});
}

bool is_biolector(const SourceFile& file) { return biolector_header(main_sheet(file)).has_value(); }

/// The names of the filter sets by their numbers. Two with one name differ in gain.
std::map<std::optional<double>, std::string> filter_names(const Grid& grid) {
  std::map<std::optional<double>, std::string> names;
  std::map<std::string_view, int> uses;
  const auto found = Header::find(grid, {"FILTERSET", "FILTERNAME"});
  if (!found) return names;
  const Header& header = *found;
  const std::size_t number = header.at("FILTERSET"), named = header.at("FILTERNAME"),
                    first = header.row() + 1;
  const auto gain = header.column({"GAIN"});
  for (std::size_t row = first; grid.try_number(row, number); ++row) ++uses[grid.cell(row, named)];
  for (std::size_t row = first; grid.try_number(row, number); ++row) {
    grid.mark_read(row);
    std::string& name = names[grid.try_number(row, number)] = grid.cell(row, named);
    if (uses[grid.cell(row, named)] > 1)
      name += fmt::format(" {} {}", gain ? "gain" : "filter set", grid.cell(row, gain.value_or(number)));
  }
  return names;
}

Dataset read_biolector(const SourceFile& file, const LoadOptions& /*options*/) {
  const Grid& grid = main_sheet(file);
  const Header header = Header::require(grid, {"READING", "WELLNUM", "FILTERSET", "TIME [h]", "AMPLITUDE"});
  const std::size_t kind = header.at("READING"), well = header.at("WELLNUM"), filter = header.at("FILTERSET"),
                    time = header.at("TIME [h]"), amplitude = header.at("AMPLITUDE");
  const auto names = filter_names(grid);
  SampleReadings readings;
  std::set<std::string_view> by_phase;
  std::vector<std::string_view> cells;
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    grid.mark_read(row);
    if (grid.row_is_cut(row)) refuse_cut_row(grid);
    grid.first_cells(row, std::max({kind, well, filter, time, amplitude}) + 1, cells);
    // Rows "C1", "C2"... are a cycle's readings. "R" are references, and "K" remarks.
    if (row <= header.row() || !cells[kind].starts_with('C')) continue;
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
  return std::move(readings).finish(grid.file_name());
}

std::optional<Header> biolection_header(const Grid& grid) {
  const auto header = Header::find(grid, {"Well", "Content", "Channel"});
  return header ? header : Header::find(grid, {"Well No.", "Content", "Channel"});
}

/// A long table may have these columns too, but has no row of times below them.
bool is_biolection(const SourceFile& file) {
  constexpr std::size_t most_rows_between = 8;
  const Grid& grid = main_sheet(file);
  const auto header = biolection_header(grid);
  for (std::size_t below = 1; header && below <= most_rows_between; ++below) {
    if (starts_ignoring_case(grid.cell(header->row() + below, header->at("Channel")), "Time")) return true;
  }
  return false;
}

/// A row for each well and channel, below a row of hours.
Dataset read_biolection(const SourceFile& file, const LoadOptions& /*options*/) {
  const Grid& grid = main_sheet(file);
  const Header header = biolection_header(grid).value_or(Header{});
  const std::size_t well = header.column({"Well", "Well No."}).value_or(0), label = header.at("Channel");
  // The first model's channels go by the numbers of the filter sets above.
  const auto filters = filter_names(grid);
  const std::size_t first_time =
      1 + std::max({well, label, header.at("Content"), header.column({"Description"}).value_or(0)});
  SampleReadings readings;
  std::vector<double> hours, numbers;
  for (std::size_t row = header.row() + 1; row < grid.rows(); ++row) {
    const std::string_view name = grid.cell(row, label);
    if (grid.row_is_cut(row)) refuse_cut_row(grid);
    if (grid.cell(row, well).empty() && starts_ignoring_case(name, "Time")) grid.try_numbers(row, hours);
    if (is_cycle_label(name) || starts_ignoring_case(name, "Time")) grid.mark_read(row);
    if (!parse_well(grid.cell(row, well))) continue;
    const auto filter = filters.find(grid.try_number(name));
    grid.mark_read(row);
    grid.try_numbers(row, numbers);
    const Index sample = readings.sample(grid.cell(row, well));
    const Index channel = readings.channel(filter == filters.end() ? name : filter->second);
    for (std::size_t column = first_time; column < numbers.size(); ++column) {
      if (column >= hours.size() || std::isnan(hours[column]))
        throw InputError("{}: a reading without a time above it. Export the file again.",
                         grid.place(row, column));
      readings.add(sample, channel, hour_s * hours[column], read_value(grid, row, column, numbers));
    }
  }
  return std::move(readings).finish(grid.file_name());
}

}  // namespace

constinit const Format biolector_format = dataset_format<read_biolector>("BioLector", is_biolector);
constinit const Format biolection_format = dataset_format<read_biolection>("BioLection", is_biolection);

}  // namespace kinetrace
