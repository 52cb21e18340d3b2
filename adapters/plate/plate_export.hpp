#pragma once
// What every plate reader's file comes down to, and how it becomes a run.
#include <bitset>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <cmath>
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/format.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {

inline constexpr Index well_limit = Well::row_limit * Well::column_limit;

constexpr Index well_number(Well well) { return well.row * Well::column_limit + well.column; }

constexpr Well numbered_well(Index number) {
  return {number / Well::column_limit, number % Well::column_limit};
}
using WellSet = std::bitset<well_limit>;

/// A third of the size of a Reading: a file has millions, and most of the time that they cost is their
/// pages'.
struct [[gnu::packed]] WellValue {
  double value = 0;
  std::uint16_t well = 0;
  Flag flag = Flag::ok;
};

/// One pass over wells in one channel.
struct PlateRead {
  std::string channel;
  /// Seconds since the segment began, or no_value for an endpoint read.
  double time_s = no_value;
  std::vector<WellValue> readings;
  /// The wells of the readings.
  WellSet wells;
  /// How long after `time_s` each reading was taken; empty if the file does not say.
  std::vector<std::int32_t> delays_ms;

  void add(Well well, CellValue cell) {
    readings.push_back({cell.value, static_cast<std::uint16_t>(well_number(well)), cell.flag});
    wells[well_number(well)] = true;
  }
  /// Every reading of a read must be added in the same one of these two ways.
  void add(Well well, CellValue cell, double delay_s) {
    add(well, cell);
    delays_ms.push_back(static_cast<std::int32_t>(std::lround(delay_s * 1e3)));
  }
};

bool have_same_readings(const PlateRead& left, const PlateRead& right);

/// What was read between one start of the instrument and its stop.
struct PlateSegment {
  /// Segments with the same name are one plate, unless they overlap in time.
  std::string plate;
  std::string sheet;
  /// As parse_date_time_s gives it.
  std::vector<double> started_s;
  std::map<std::string, std::string> gains;
  std::vector<PlateRead> reads;
};

struct PlateExport {
  std::vector<PlateSegment> segments;
  /// Channels that the instrument's software calculated from others.
  std::set<std::string> calculated;
  /// Channels whose difference or ratio is used instead.
  std::set<std::string> replaced;
  /// Channels that carry one another on, each with the name that they share in the run.
  std::map<std::string, std::string> joined_names;
  std::vector<std::string> notes;

  /// In the order of the file.
  std::vector<std::string> channels() const;
  void apply_joined_names();
};

Listing plate_listing(PlateExport plates);

/// Joins restarts, and makes a frame of each cycle.
Dataset plate_dataset(PlateExport plates);

}  // namespace kinetrace
