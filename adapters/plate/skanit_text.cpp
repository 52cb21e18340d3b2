// The text reports of SkanIt for the Multiskan: a grid without row letters for each reading, or a list whose
// columns are lined up by spaces.
#include <algorithm>
#include <unordered_map>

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

PlateRead read_grid_below(const Grid& grid, std::size_t row) {
  const std::size_t first = first_filled_column(grid, row), last = filled_row_after(grid, row);
  for (std::size_t top = row + 1; top <= last; ++top) {
    auto read = read_bare_grid(grid, {top, first});
    if (!read) continue;
    if (grid.row_is_cut(grid.rows() - 1) && grid.is_read(grid.rows() - 1)) refuse_cut_row(grid);
    return *std::move(read);
  }
  std::size_t end = last;
  while (is_reading(grid.cell(end, first))) end = filled_row_after(grid, end);
  if (end == grid.rows()) refuse_cut_row(grid);
  throw InputError(
      "{}: these readings are no whole plate, so their wells are unknown. Export them as a list.",
      grid.place(last));
}

/// "Plate: Plate 1 - Wavelength: 600", and then "Reading: 1" above each grid.
PlateExport read_skanit_grids(const SourceFile& file, const LoadOptions& options) {
  constexpr std::string_view between = " - Wavelength:";
  const Grid& grid = main_sheet(file);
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
    const double time_s = time_by_interval_s(*number, options, grid.place(row));
    PlateRead read = read_grid_below(grid, row);
    read.channel = channel;
    read.time_s = time_s;
    plate_named(plates, plate).reads.push_back(std::move(read));
  }
  return plates;
}

/// Spaces part the words of its header as they do its columns.
std::optional<Header> skanit_list_header(const Grid& grid) {
  return Header::find(grid, {"Well", "Wavelength", "Reading", "Meas.", "Time", "[s]"});
}

bool is_skanit_list(const SourceFile& file) { return skanit_list_header(main_sheet(file)).has_value(); }

/// Gathers a list's lines into reads, each of one plate, wavelength and number.
class SkanitReads {
 public:
  PlateExport plates;

  /// The read that a line belongs to. `rest` are its wavelength, its number, its value and its time.
  PlateRead& read_of(std::span<const std::string_view> plate, Well well,
                     std::span<const std::string_view> rest, double time_s) {
    if (plates.segments.empty() || !std::ranges::equal(plate, plate_)) {
      plate_ = plate;
      segment_ = &plate_named(plates, fmt::format("{}", fmt::join(plate, " "))) - plates.segments.data();
      positions_.resize(plates.segments.size());
    }
    std::vector<PlateRead>& reads = plates.segments[segment_].reads;
    std::vector<std::size_t>& positions = positions_[segment_][rest[1]];
    const auto known = std::ranges::find_if(positions, [&](std::size_t at) {
      return reads[at].channel == rest[0] && !reads[at].wells[well_number(well)] &&
             std::abs(time_s - reads[at].time_s) < day_s;
    });
    if (known != positions.end()) return reads[*known];
    std::erase_if(positions, [&](std::size_t at) { return reads[at].channel == rest[0]; });
    positions.push_back(reads.size());
    return reads.emplace_back(PlateRead{std::string(rest[0]), time_s});
  }

 private:
  std::span<const std::string_view> plate_;
  std::size_t segment_ = 0;
  /// For each segment, the latest read of each wavelength, by the reads' number.
  std::vector<std::unordered_map<std::string_view, std::vector<std::size_t>>> positions_;
};

/// Names of plates and samples hold any number of spaces, so the numbers are counted from the line's end.
PlateExport read_skanit_list(const SourceFile& file, const LoadOptions& /*options*/) {
  const Grid& grid = main_sheet(file);
  const Header header = skanit_list_header(grid).value_or(Header());
  if (grid.width(header.row()) != header.at("Wavelength") + 6 ||
      header.at("Reading") != header.at("Wavelength") + 1)
    throw InputError("{}: the columns of this list cannot be told apart. Export it with tabs, or as xlsx.",
                     grid.place(header.row()));
  SkanitReads reads;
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
    const Well place = parse_well(*well).value_or(Well{});
    PlateRead& read = reads.read_of({cells.begin(), well}, place, cells.last(4), *time_s);
    read.add(place, read_value(grid, row, cells.size() - 2), *time_s - read.time_s);
    grid.mark_read(row);
  }
  return std::move(reads.plates);
}

}  // namespace

constinit const Format skanit_grids_format =
    plate_format<read_skanit_grids>("Thermo SkanIt grids", is_skanit_grids);
constinit const Format skanit_list_format =
    plate_format<read_skanit_list>("Thermo SkanIt list", is_skanit_list);

}  // namespace kinetrace
