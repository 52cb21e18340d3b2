// PerkinElmer Victor (Wallac): a row for each well and repeat, with a time before each label's value.
#include <algorithm>
#include <cmath>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/plate/spreadsheet_times.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

std::optional<Header> victor_header(const Grid& grid) {
  return Header::find(grid, {"Plate", "Repeat", "Well", "Type", "Time"});
}

bool is_victor(const SourceFile& file) {
  return std::ranges::any_of(file.grids(), [](const Grid& grid) { return victor_header(grid).has_value(); });
}

/// "Measured on ........ 6/12/2022 12:36:26 PM"
std::vector<double> measured_on_s(const SourceFile& file) {
  std::vector<double> started_s;
  const auto read_date = [&](std::string_view cell) {
    if (!starts_ignoring_case(cell, "Measured on")) return false;
    started_s = parse_date_time_s(cell.substr(std::min(cell.size(), cell.find_first_of("0123456789"))));
    return true;
  };
  has_header_cell(file, read_date, true);
  return started_s;
}

class VictorList {
 public:
  VictorList(const Grid& grid, const Header& header, const LoadOptions& options)
      : grid_(grid),
        head_(header.row()),
        plate_(header.at("Plate")),
        repeat_(header.at("Repeat")),
        well_(header.at("Well")),
        is_under_an_hour_(canonical_time_unit(options.time_unit) == "min") {
    for (std::size_t column = 0; column + 1 < grid.row(head_).size(); ++column) {
      if (equals_ignoring_case(grid.cell(head_, column), "Time")) time_columns_.push_back(column);
    }
  }

  void read_into(PlateExport& plates) {
    for (std::size_t row = filled_row_after(grid_, head_); row < grid_.rows();
         row = filled_row_after(grid_, row)) {
      if (std::ranges::equal(grid_.row(row), grid_.row(head_))) continue;
      if (!grid_.try_number(row, plate_)) {
        // The list goes on after remarks, but not after the header under which its readings follow as grids.
        while (row < grid_.rows() && !grid_.try_number(row, plate_)) ++row;
        if (!parse_well(grid_.cell(row, well_))) break;
      }
      if (grid_.row_is_cut(row)) refuse_cut_row(grid_);
      read_row(row);
    }
    for (auto& [name, plate] : plates_) {
      plates.segments.push_back(
          {plates_.size() > 1 ? std::string(name) : "", grid_.sheet_name(), {}, {}, std::move(plate.reads)});
    }
  }

 private:
  struct Plate {
    std::vector<PlateRead> reads;
    /// By repeat and column.
    std::map<std::pair<std::string_view, std::size_t>, std::size_t> read_of;
  };

  void read_row(std::size_t row) {
    const auto well = parse_well(grid_.cell(row, well_));
    if (!well)
      throw InputError("{}: \"{:.40}\" is not a well.", grid_.place(row, well_), grid_.cell(row, well_));
    Plate& plate = plates_[grid_.cell(row, plate_)];
    for (const std::size_t column : time_columns_) {
      if (column + 1 >= grid_.row(row).size()) break;
      if (grid_.cell(row, column + 1).empty()) continue;
      double& last_s = last_s_[{grid_.cell(row, plate_), column}];
      const double time_s = unwrapped_s(own_time_s(row, column), last_s);
      const auto [entry, is_new] =
          plate.read_of.try_emplace({grid_.cell(row, repeat_), column}, plate.reads.size());
      check_hours({row, column}, std::exchange(last_s, time_s) - time_s, is_new);
      if (is_new) plate.reads.push_back({std::string(grid_.cell(head_, column + 1)), time_s});
      PlateRead& read = plate.reads[entry->second];

      if (std::abs(time_s - read.time_s) > day_s) {
        throw InputError("{}: over a day away from the other wells of its repeat.", grid_.place(row, column));
      }
      read.add(*well, read_value(grid_, row, column + 1), time_s - read.time_s);
      grid_.mark_read(row);
    }
  }

  /// Repeats that are about an hour apart lose their hours without going back.
  void check_hours(CellAddress cell, double fall_s, bool starts_repeat) const {
    const std::string_view text = grid_.cell(cell.row, cell.column);
    if (!may_lack_hours(text)) return;
    if (fall_s > (starts_repeat ? 0 : hour_s / 2))
      refuse_lost_hours(grid_.place(cell.row, cell.column), text);
    if (!starts_repeat || is_under_an_hour_ || grid_.try_number(cell.row, repeat_) <= 1) return;
    throw InputError(
        "{}: a spreadsheet has cut the hours off the time \"{}\". Save the instrument's workbook as xlsx "
        "instead or, if the run took under an hour, give --time-unit min.",
        grid_.place(cell.row, cell.column), text);
  }

  double own_time_s(std::size_t row, std::size_t column) const {
    const auto days = grid_.try_number(row, column);
    const auto time_s = days ? *days * day_s : parse_elapsed_s(grid_.cell(row, column));
    if (!time_s) {
      throw InputError("{}: a reading without a time (\"{:.40}\"). Export the file again.",
                       grid_.place(row, column), grid_.cell(row, column));
    }
    return *time_s;
  }

  const Grid& grid_;
  std::size_t head_, plate_, repeat_, well_;
  bool is_under_an_hour_;
  std::vector<std::size_t> time_columns_;
  std::map<std::string_view, Plate> plates_;
  std::map<std::pair<std::string_view, std::size_t>, double> last_s_;
};

PlateExport read_victor(const SourceFile& file, const LoadOptions& options) {
  PlateExport plates;
  for (const Grid& grid : file.grids()) {
    if (const auto header = victor_header(grid)) VictorList(grid, *header, options).read_into(plates);
  }
  const auto started_s = measured_on_s(file);
  for (PlateSegment& segment : plates.segments) segment.started_s = started_s;
  return plates;
}

}  // namespace

constinit const Format victor_format = plate_format<read_victor>("PerkinElmer Victor", is_victor);

}  // namespace kinetrace
