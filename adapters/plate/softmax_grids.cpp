// SoftMax Pro's plate format.
#include <algorithm>

#include "adapters/plate/blocks.hpp"
#include "adapters/plate/softmax.hpp"

namespace kinetrace {
namespace {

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
    find_times_and_end();
  }

  std::vector<PlateRead> read() const {
    auto cycles = cycles_by_count();
    if (!cycles) cycles = cycles_by_position();
    std::vector<PlateRead> reads;
    for (const Cycle& cycle : *cycles) {
      for (std::size_t wavelength = 0; wavelength < wavelengths_.size(); ++wavelength) {
        PlateRead read{line_.channel(wavelength), cycle.time_s};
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
    const auto time = times_s_.find(row);
    return time == times_s_.end() ? std::nullopt : std::optional(time->second);
  }

  std::optional<double> written_time_s(std::size_t row) const {
    const std::string_view cell = grid_.cell(row, 0);
    if (cell.empty() || !line_.kinetic) return {};
    if (const auto seconds = parse_elapsed_s(cell)) return seconds;
    if (line_.flex && grid_.try_number(cell)) return grid_.try_number(cell);
    throw InputError("{}: \"{:.40}\" is not a time. Export the file again.", grid_.place(row, 0), cell);
  }

  /// Reads the times. Reduced values follow the raw ones, under another row of column numbers or with the
  /// clock started again.
  void find_times_and_end() {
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
      const auto time = ends ? std::nullopt : written_time_s(row);
      if (ends || (time && time == first_s)) end_ = row;
      if (end_ == row || !time) continue;
      times_s_[row] = line_.stretch.undone_s(grid_.cell(row, 0), *time, last_s);
      if (times_s_[row] < last_s)
        throw InputError("{}: the time is earlier than the one before.", grid_.place(row, 0));
      last_s = times_s_[row];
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
  /// By row.
  std::map<std::size_t, double> times_s_;
};

}  // namespace

std::vector<PlateRead> read_softmax_grids(const Grid& grid, const PlateLine& line, std::size_t head,
                                          std::size_t end) {
  return SoftmaxGrids(grid, line, head, end).read();
}

}  // namespace kinetrace
