// Molecular Devices SoftMax Pro: sections from "Plate:" to "~End", as plate grids or as columns of wells.
#include <algorithm>
#include <cmath>

#include "adapters/plate/formats.hpp"
#include "adapters/plate/scan.hpp"
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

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
};

PlateLine read_plate_line(const Grid& grid, std::size_t row) {
  const bool fluorescence = !is_one_of(grid.cell(row, 6), {"Raw", "Reduced", "Both"});
  const bool absorbance = starts_ignoring_case(grid.cell(row, 5), "Abs");
  const std::size_t wavelengths = fluorescence ? 16 : 15;
  const auto count = [&](std::size_t column) {
    return static_cast<unsigned>(std::clamp(grid.try_number(row, column).value_or(0), 0.0, 1536.0));
  };
  PlateLine line{.kinetic = is_one_of(grid.cell(row, 4), {"Kinetic", "Flex"}),
                 .flex = equals_ignoring_case(grid.cell(row, 4), "Flex")};
  for (const std::string_view word : words_of(grid.cell(row, wavelengths))) line.channels.emplace_back(word);
  // Plates are two wells high for every three wide.
  line.plate_rows = static_cast<unsigned>(std::lround(std::sqrt(count(wavelengths + 3) / 1.5)));
  const std::size_t first_row = wavelengths + (absorbance ? 4 : 13);
  if (count(first_row) > 0 && count(first_row + 1) > 0 &&
      count(first_row) + count(first_row + 1) <= line.plate_rows + 1) {
    line.first_row = count(first_row) - 1;
    line.rows = count(first_row + 1);
  }
  const auto excitations = words_of(fluorescence ? grid.cell(row, wavelengths + 4) : "");
  std::map<std::string, int> uses;
  for (std::size_t i = 0; i < line.channels.size(); ++i) {
    std::string& name = line.channels[i];
    if (i < excitations.size()) name = fmt::format("{}{}{}", excitations[i], line.flex ? '/' : ',', name);
    if (name == "0") name = grid.cell(row, 5);
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" [{}]", use);
  }
  return line;
}

std::string softmax_channel(const PlateLine& line, std::size_t wavelength) {
  return wavelength < line.channels.size() ? line.channels[wavelength]
                                           : fmt::format("wavelength {}", wavelength + 1);
}

/// Grids without row letters: the time and temperature, then each wavelength's columns side by side.
class SoftmaxGrids {
 public:
  SoftmaxGrids(const Grid& grid, const PlateLine& line, std::size_t head, std::size_t end)
      : grid_(grid), line_(line), head_(head), end_(end) {
    for (std::size_t column = 1; column < grid.row(head).size(); ++column) {
      const auto number = parse_well_column(grid.cell(head, column));
      if (!number) continue;
      if (wavelengths_.empty() || *number <= wavelengths_.back().back().second) wavelengths_.emplace_back();
      wavelengths_.back().emplace_back(column, *number);
    }
    if (wavelengths_.empty())
      throw InputError("{}: the plate's column numbers are missing.", grid.place(head));
    plate_rows_ = line.plate_rows > 1
                      ? line.plate_rows
                      : std::min<std::size_t>(Well::row_limit, (2 * wavelengths_[0].size() + 2) / 3);
    grid.mark_read(head);
    find_end();
  }

  std::vector<PlateRead> read() const {
    auto cycles = cycles_by_count();
    if (!cycles) cycles = cycles_by_position();
    std::vector<PlateRead> reads;
    for (const Cycle& cycle : *cycles) {
      for (std::size_t wavelength = 0; wavelength < wavelengths_.size(); ++wavelength) {
        PlateRead read{softmax_channel(line_, wavelength), cycle.time_s};
        for (const auto& [row, plate_row] : cycle.rows) {
          for (const auto& [column, plate_column] : wavelengths_[wavelength]) {
            add_reading(read, grid_, {row, column}, {plate_row, plate_column});
          }
        }
        reads.push_back(std::move(read));
      }
    }
    return reads;
  }

 private:
  struct Cycle {
    double time_s = no_value;
    /// A row of the file, and of the plate.
    std::vector<std::pair<std::size_t, unsigned>> rows;
  };

  bool has_values(std::size_t row) const { return grid_.row(row).size() > wavelengths_[0][0].first; }

  std::optional<double> time_s(std::size_t row) const {
    const std::string_view cell = grid_.cell(row, 0);
    if (cell.empty() || !line_.kinetic) return {};
    if (const auto seconds = parse_elapsed_s(cell)) return seconds;
    if (line_.flex && grid_.try_number(cell)) return grid_.try_number(cell);
    throw InputError("{}: \"{:.40}\" is not a time. Export the file again.", grid_.place(row, 0), cell);
  }

  /// Reduced values follow the raw ones, under another row of column numbers or with the clock started again.
  void find_end() {
    std::optional<double> first_s;
    double last_s = 0;
    const auto is_head = [&](std::size_t row) {
      return !grid_.try_number(row, 1) && grid_.row_is_empty(row - 1) &&
             std::ranges::all_of(wavelengths_[0], [&](const auto& column) {
               return grid_.cell(row, column.first) == grid_.cell(head_, column.first);
             });
    };
    for (std::size_t row = head_ + 1; row < end_; ++row) {
      const bool ends = is_head(row) || time_label_unit(grid_.cell(row, 0));
      const auto time = ends ? std::nullopt : time_s(row);
      if (ends || (time && time == first_s)) end_ = row;
      if (end_ == row || !time) continue;
      if (*time < last_s)
        throw InputError("{}: the time is earlier than the one before.", grid_.place(row, 0));
      last_s = *time;
      if (!first_s) first_s = time;
    }
  }

  /// If every read has as many rows of values as were read, empty lines do not matter.
  std::optional<std::vector<Cycle>> cycles_by_count() const {
    std::vector<Cycle> cycles(line_.kinetic ? 0 : 1);
    for (std::size_t row = head_ + 1; row < end_; ++row) {
      if (const auto time = time_s(row)) cycles.push_back({*time});
      if (!has_values(row)) continue;
      if (cycles.empty()) return {};
      cycles.back().rows.emplace_back(row, line_.first_row + cycles.back().rows.size());
    }
    const std::size_t rows = line_.rows > 0 ? line_.rows : plate_rows_;
    const auto fits = [&](const Cycle& cycle) { return cycle.rows.empty() || cycle.rows.size() == rows; };
    return std::ranges::all_of(cycles, fits) ? std::optional(cycles) : std::nullopt;
  }

  /// Otherwise a read takes a line for each row of the plate and an empty one, with its time beside any row.
  std::vector<Cycle> cycles_by_position() const {
    std::vector<Cycle> cycles;
    for (std::size_t start = head_ + 1; start < end_; start += plate_rows_ + 1) {
      Cycle cycle;
      std::size_t times = 0;
      for (std::size_t row = start; row < std::min(end_, start + plate_rows_); ++row) {
        if (const auto time = time_s(row)) {
          cycle.time_s = *time;
          ++times;
        }
        if (has_values(row)) cycle.rows.emplace_back(row, row - start);
      }
      if (cycle.rows.empty()) continue;
      if ((line_.kinetic && times != 1) || (start + plate_rows_ < end_ && has_values(start + plate_rows_))) {
        throw InputError(
            "{}: expected one time and {} rows of wells from here. Export the file again, and keep its "
            "empty lines as they are.",
            grid_.place(start), plate_rows_);
      }
      cycles.push_back(std::move(cycle));
      if (!line_.kinetic) break;
    }
    return cycles;
  }

  const Grid& grid_;
  const PlateLine& line_;
  std::size_t head_, end_;
  unsigned plate_rows_ = 0;
  /// A column of the file, and of the plate.
  std::vector<std::vector<std::pair<std::size_t, unsigned>>> wavelengths_;
};

/// Each wavelength's rows follow the last one's, with or without the wells' names again. Then come reduced
/// values.
std::vector<PlateRead> read_softmax_columns(const Grid& grid, const PlateLine& line, std::size_t head,
                                            std::size_t end, LoadOptions options,
                                            std::vector<std::string>& notes) {
  if (line.flex) options.time_unit = std::string("s");
  std::vector<PlateRead> reads;
  bool has_reduced = false;
  const std::size_t wavelengths = std::max<std::size_t>(line.channels.size(), 1);
  for (std::size_t first = 0; head < end && first < wavelengths;) {
    const auto table = find_well_table(grid, head, head, end);
    if (!table || !table->wells_across) break;
    std::vector<BlockRead> found;
    if (line.kinetic)
      found =
          read_well_table(grid, *table, {.stacked = true, .minutes_first = true, .options = &options}).reads;
    for (std::size_t row = filled_row_after(grid, head); !line.kinetic && row < table->end_record;
         row = filled_row_after(grid, row)) {
      found.push_back({{}, found.size()});
      for (const auto& entry : table->wells)
        add_reading(found.back(), grid, {row, entry.position}, entry.well);
    }
    const std::size_t offset = first;
    for (BlockRead& read : found) {
      has_reduced = has_reduced || offset + read.stack >= wavelengths;
      if (offset + read.stack >= wavelengths) continue;
      first = std::max(first, offset + read.stack + 1);
      read.channel = softmax_channel(line, offset + read.stack);
      reads.push_back(std::move(static_cast<PlateRead&>(read)));
    }
    head = table->end_record;
  }
  if (has_reduced)
    notes.push_back(fmt::format("The reduced values above {} were left out.", grid.place(end)));
  return reads;
}

/// The wells of a header "A1T, A1, A2T, A2", by the column of their readings. Each well's time stands before
/// it.
std::vector<std::pair<std::size_t, Well>> wells_with_own_times(const Grid& grid, std::size_t head) {
  std::vector<std::pair<std::size_t, Well>> wells;
  const auto cells = grid.row(head);
  for (std::size_t column = 1; column < cells.size(); ++column) {
    const auto well = parse_well(cells[column]);
    if (well && cells[column - 1] == fmt::format("{}T", cells[column])) wells.emplace_back(column, *well);
  }
  return wells;
}

/// Each wavelength's rows follow the last one's, with the clock started again. Then come reduced values.
std::vector<PlateRead> read_flex_columns(const Grid& grid, const PlateLine& line, std::size_t head,
                                         std::size_t end) {
  const auto wells = wells_with_own_times(grid, head);
  std::vector<PlateRead> reads;
  std::vector<double> numbers;
  std::size_t wavelength = 0;
  for (std::size_t row = head + 1; row < end; ++row) {
    grid.try_numbers(row, numbers);
    numbers.resize(grid.width(head), no_value);
    const auto first =
        std::ranges::find_if(wells, [&](const auto& well) { return !std::isnan(numbers[well.first - 1]); });
    if (first == wells.end()) continue;
    const double time_s = numbers[first->first - 1];
    if (!reads.empty() && time_s <= reads.back().time_s) {
      if (!grid.row_is_empty(row - 1) && grid.is_read(row - 1) && time_s > reads[0].time_s + 1)
        throw InputError("{}: the time is earlier than the one before. Export the file again.",
                         grid.place(row));
      if (++wavelength >= std::max<std::size_t>(line.channels.size(), 1)) break;
    }
    PlateRead& read = reads.emplace_back(PlateRead{softmax_channel(line, wavelength), time_s});
    read.readings.reserve(wells.size());
    grid.mark_read(row);
    for (const auto& [column, well] : wells) {
      if (std::isnan(numbers[column]) && grid.cell(row, column).empty()) continue;
      const double delay_s = numbers[column - 1] - time_s;
      if (!(std::abs(delay_s) < day_s))
        throw InputError("{}: a reading without its time. Export the file again.", grid.place(row, column));
      const CellValue cell = read_value(grid, row, column, numbers);
      read.readings.push_back({cell.value, static_cast<std::uint16_t>(well_number(well)), cell.flag});
      read.wells[well_number(well)] = true;
      read.delays_ms.push_back(static_cast<std::int32_t>(std::lround(delay_s * 1e3)));
    }
  }
  return reads;
}

PlateSegment read_softmax_plate(const Grid& grid, std::size_t row, std::size_t end,
                                const LoadOptions& options, std::vector<std::string>& notes) {
  grid.mark_read(row);
  const PlateLine line = read_plate_line(grid, row);
  const std::size_t head = filled_row_after(grid, row);
  PlateSegment segment{std::string(grid.cell(row, 1)), grid.sheet_name()};
  if (head >= end) return segment;
  if (line.flex && !wells_with_own_times(grid, head).empty()) {
    segment.reads = read_flex_columns(grid, line, head, end);
  } else if (find_well_table(grid, head, head, head + 1)) {
    segment.reads = read_softmax_columns(grid, line, head, end, options, notes);
  } else if (line.flex && std::ranges::count(grid.row(row), "TimeTags") > 0) {
    throw InputError("{}: a Flex read with each well's times, arranged as plates. Export it as columns.",
                     grid.place(row));
  } else {
    segment.reads = SoftmaxGrids(grid, line, head, end).read();
  }
  return segment;
}

PlateExport read_softmax(const SourceFile& file, const LoadOptions& options) {
  PlateExport plates;
  std::vector<double> saved_s;
  for (const Grid& grid : file.grids()) {
    for (std::size_t row = 0; row < grid.rows(); ++row) {
      const std::string_view first = grid.cell(row, 0);
      if (starts_ignoring_case(first, "Original Filename")) {
        const std::string_view last = grid.row(row).back();
        saved_s = parse_date_time_s(trimmed(last.substr(last.rfind(": ") + 1)));
      }
      if (!equals_ignoring_case(first, "Plate:")) continue;
      std::size_t end = row;
      while (end < grid.rows() && !equals_ignoring_case(grid.cell(end, 0), "~End")) ++end;
      if (end == grid.rows()) refuse_cut_row(grid);
      if (is_one_of(grid.cell(row, 4), {"Kinetic", "Endpoint", "Flex"})) {
        plates.segments.push_back(read_softmax_plate(grid, row, end, options, plates.notes));
      } else {
        plates.notes.push_back(
            fmt::format("\"{}\" is no kinetic, Flex or endpoint read and was left out.", grid.cell(row, 1)));
      }
      row = end;
    }
  }
  const auto is_endpoint = [](const PlateSegment& segment) {
    return segment.reads.empty() || std::isnan(segment.reads[0].time_s);
  };
  if (!std::ranges::all_of(plates.segments, is_endpoint)) {
    if (std::erase_if(plates.segments, is_endpoint) > 0)
      plates.notes.emplace_back("Endpoint plates were left out.");
  } else if (plates.segments.size() == 1) {
    // The file has no other clock, and an automatic export is saved as its read ends.
    plates.segments[0].started_s = saved_s;
  }
  return plates;
}

bool is_softmax(const SourceFile& file) {
  return has_header_cell(file, [](std::string_view cell) {
    return starts_ignoring_case(cell, "##BLOCKS") || is_one_of(cell, {"PlateFormat", "TimeFormat"});
  });
}

}  // namespace

constinit const Format softmax_format = plate_format<read_softmax>("SoftMax Pro", is_softmax);

}  // namespace kinetrace
