// PerkinElmer (Revvity) EnVision and EnSpire: a grid for each label and repeat of the plate. The "Plate
// information" that goes with each grid, above or below it, says when it was read.
#include <fmt/format.h>

#include <algorithm>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

bool heads_plate_information(const Grid& grid, std::size_t row) {
  return grid.cell(row, 0) == "Plate" && grid.cell(row, 1) == "Repeat" && grid.cell(row, 2) == "Barcode";
}

bool is_envision(const SourceFile& file) {
  const Grid& grid = main_sheet(file);
  if (!has_header_cell(file, [](std::string_view cell) { return cell == "Plate information"; }, true))
    return false;
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    if (heads_plate_information(grid, row)) return true;
  }
  return false;
}

struct PlateInformation {
  std::size_t row = 0;
  std::string_view plate;
  std::string_view label;
  /// In place of a label, if the grid was calculated.
  std::string_view formula;
  std::vector<double> date_s;
};

/// `row` holds the names, and the next their values.
PlateInformation read_plate_information(const Grid& grid, std::size_t row) {
  const auto value = [&](std::string_view name) {
    const auto names = grid.row(row);
    return grid.cell(row + 1, std::ranges::find(names, name) - names.begin());
  };
  if (row + 1 == grid.rows() || grid.row_is_cut(row + 1)) refuse_cut_row(grid);
  PlateInformation information{row, value("Plate"), value("Label"), value("Formula"),
                               parse_date_time_s(value("Measurement date"))};
  if (information.date_s.empty()) {
    throw InputError("{}: the measurement's date is missing. Export the file again.", grid.place(row + 1));
  }
  grid.mark_read(row + 1);
  return information;
}

struct LabelledGrid {
  std::size_t row = 0;
  std::string_view title;
  PlateRead read;
};

/// The maps of the plate hold no numbers, and give nothing.
std::optional<LabelledGrid> read_labelled_grid(const Grid& grid, std::size_t row) {
  std::optional<PlateRead> read;
  if (!find_matrix(grid, row)) {
    read = grid.is_read(row) ? std::nullopt : read_bare_grid(grid, {row, 0});
  } else if (Block block = read_matrix(grid, row, row, {.endpoint = true}); !block.reads.empty()) {
    read = std::move(block.reads[0]);
  }
  if (!read) return {};
  const std::string_view above = row > 0 ? grid.cell(row - 1, 0) : "";
  const bool is_title = above.starts_with("Results for ") || above.starts_with("Calculated results");
  return LabelledGrid{row, is_title ? above : "", *std::move(read)};
}

std::string envision_channel(const LabelledGrid& found, const PlateInformation& information) {
  std::string_view name = found.title.empty() ? information.label : found.title;
  if (name.empty()) name = information.formula.substr(0, information.formula.find(" = "));
  if (name.starts_with("Results for ")) name.remove_prefix(std::string_view("Results for ").size());
  if (name.starts_with("Calculated results: ")) name = name.substr(0, name.find(" = "));
  return std::string(name.empty() ? "signal" : name);
}

/// The EnSpire's list has a row for each well and read, a column for each label, and no times. Empty if there
/// is no list, or if it is of several plates or wavelengths.
std::vector<PlateRead> read_enspire_list(const Grid& grid, const LoadOptions& options) {
  const auto header = Header::find(grid, {"Well", "Sample"});
  if (!header || header->column({"Plate", "Barcode"})) return {};
  const auto names = grid.row(header->row());
  if (std::ranges::any_of(names, [](std::string_view name) { return name.find(":Wavelength") != name.npos; }))
    return {};
  std::map<std::pair<std::size_t, std::size_t>, PlateRead> by_read_and_column;
  std::map<Index, std::size_t> reads_of_well;
  for (std::size_t row = header->row() + 1; row < grid.rows(); ++row) {
    const auto well = parse_well(grid.cell(row, header->at("Well")));
    if (!well) continue;
    if (grid.row_is_cut(row)) refuse_cut_row(grid);
    const std::size_t number = ++reads_of_well[well_number(*well)];
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (names[column].ends_with(":Result"))
        add_reading(by_read_and_column[{number, column}], grid, {row, column}, *well);
    }
  }
  std::vector<PlateRead> reads;
  for (auto& [key, read] : by_read_and_column) {
    read.channel = names[key.second].substr(0, names[key.second].rfind(':'));
    if (by_read_and_column.rbegin()->first.first > 1)
      read.time_s = time_by_interval_s(static_cast<double>(key.first), options, grid.place(header->row()));
    reads.push_back(std::move(read));
  }
  return reads;
}

[[noreturn]] void refuse_without_grids(const SourceFile& file) {
  if (has_header_cell(file, [](std::string_view cell) { return cell.ends_with(":WavelengthEms"); })) {
    throw InputError("{}: an EnSpire's list of spectra, not a time course. Export repeated reads as plates.",
                     file.name());
  }
  throw UnfinishedInput(
      "{}: an EnVision or EnSpire export without a grid that has row letters and column numbers, such as a "
      "list. Export it in a plate format that has them, such as Plate2.",
      file.name());
}

/// Each read in the segment of its plate. Its time counts from the plate's first read.
void add_timed_read(const Grid& grid, LabelledGrid found, std::string_view plate, double date_s,
                    PlateExport& plates) {
  const std::string name = fmt::format("Plate {}", plate);
  auto segment = std::ranges::find(plates.segments, name, &PlateSegment::plate);
  if (segment == plates.segments.end()) segment = plates.segments.insert(segment, {name, "", {date_s}});
  found.read.time_s = date_s - segment->started_s[0];
  const auto earlier =
      std::ranges::find_if(segment->reads.rbegin(), segment->reads.rend(), [&](const PlateRead& read) {
        return read.channel == found.read.channel && (read.wells & found.read.wells).any();
      });
  if (earlier != segment->reads.rend() && earlier->time_s >= found.read.time_s) {
    throw InputError(
        "{}: \"{:.60}\" is read again with no later date, as in a kinetic or a scan within the well. Only "
        "repeats of the plate have their times in this export. Give a table of wells against time.",
        grid.place(found.row), found.read.channel);
  }
  segment->reads.push_back(std::move(found.read));
}

PlateExport read_envision(const SourceFile& file, const LoadOptions& options) {
  const Grid& grid = main_sheet(file);
  std::vector<PlateInformation> information;
  std::vector<LabelledGrid> grids;
  bool is_background = false;
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    is_background =
        grid.cell(row, 0) == "Background information" || (is_background && !grid.row_is_empty(row));
    if (is_background) {
      grid.mark_read(row);
    } else if (heads_plate_information(grid, row)) {
      information.push_back(read_plate_information(grid, row));
    } else if (auto found = read_labelled_grid(grid, row)) {
      grids.push_back(*std::move(found));
    }
  }
  if (grids.empty()) {
    std::vector<PlateRead> listed = read_enspire_list(grid, options);
    if (listed.empty() || information.empty()) refuse_without_grids(file);
    return {.segments = {{.started_s = information[0].date_s, .reads = std::move(listed)}}};
  }
  if (grid.row_is_cut(grid.rows() - 1) && grid.is_read(grid.rows() - 1)) refuse_cut_row(grid);

  std::vector<std::vector<double>> dates(information.size());
  std::ranges::transform(information, dates.begin(), &PlateInformation::date_s);
  const std::vector<double> dates_s = resolve_dates_s(dates).value_or(std::vector<double>());
  const bool stands_below = grids[0].row < information[0].row;
  PlateExport plates;
  for (LabelledGrid& found : grids) {
    const auto next = std::ranges::upper_bound(information, found.row, {}, &PlateInformation::row);
    if (stands_below && next == information.end()) refuse_cut_row(grid);
    const std::size_t own = next - information.begin() - (stands_below ? 0 : 1);
    found.read.channel = envision_channel(found, information[own]);
    if (found.title.starts_with("Calculated") || !information[own].formula.empty())
      plates.calculated.insert(found.read.channel);
    add_timed_read(grid, std::move(found), information[own].plate, dates_s.at(own), plates);
  }
  if (plates.calculated.size() == plates.channels().size()) plates.calculated.clear();
  if (plates.segments.size() == 1) plates.segments[0].plate.clear();
  return plates;
}

}  // namespace

constinit const Format envision_format = plate_format<read_envision>("EnVision or EnSpire", is_envision);

}  // namespace kinetrace
