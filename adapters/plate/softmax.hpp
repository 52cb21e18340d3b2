// What the files of the SoftMax Pro reader share.
#pragma once
#include <string>
#include <vector>

#include "adapters/plate/plate_export.hpp"
#include "adapters/plate/spreadsheet_times.hpp"

namespace kinetrace {

/// What the fields of a "Plate:" line say. They go by position, and fluorescence has more of them.
struct PlateLine {
  bool kinetic = false;
  std::vector<std::string> channels;
  /// The rows that were read, from 0; `rows` is 0 if the line does not say.
  unsigned first_row = 0;
  unsigned rows = 0;
  unsigned plate_rows = 0;
  /// A FlexStation's read with additions. Its times are seconds.
  bool flex = false;
  /// Only what the protocol's formula makes of the readings was exported.
  bool reduced = false;
  double interval_s = 0;
  StretchedTimes stretch;

  std::string channel(std::size_t wavelength) const {
    return wavelength < channels.size() ? channels[wavelength] : fmt::format("wavelength {}", wavelength + 1);
  }
};

/// A section in plate format, from its row of column numbers to the row before `end`.
std::vector<PlateRead> read_softmax_grids(const Grid& grid, const PlateLine& line, std::size_t head,
                                          std::size_t end);

}  // namespace kinetrace
