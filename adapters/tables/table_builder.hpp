#pragma once
// What the readers of plain tables share.
#include <functional>
#include <map>
#include <span>
#include <unordered_map>

#include "adapters/tables/format.hpp"

namespace kinetrace {

struct CellAddress {
  std::size_t row = 0;
  std::size_t column = 0;
};

/// "stim:NAME" or "inhibit:NAME" for any spelling of one, or nothing.
std::optional<std::string> input_name(std::string_view header);

/// An input's level in a cell; no_value if the cell is empty.
double read_level(const Grid& grid, CellAddress cell, std::string_view input);

/// The rows below a header that hold data: without empty rows, comments, repeats of the header, and notes or
/// totals at the end. Marks them as read. Refuses a row that is cut off, or longer than the header.
/// If the header is `header_width` wide, rows may go on beyond an empty cell.
std::vector<std::size_t> data_rows(const Grid& grid, std::size_t header_row,
                                   std::optional<std::size_t> header_width = {});

[[noreturn]] void refuse_empty_label(const Grid& grid, std::size_t header_row, CellAddress cell);
/// Throws UnfinishedInput.
[[noreturn]] void refuse_cut_row(const Grid& grid);

/// Short rows stand for missing readings, so a small file can describe a vast table. This refuses one.
void check_table_size(const Grid& grid, std::size_t readings);

/// Reads the first sheet that holds a table, and notes any others that do.
Dataset load_one_sheet(const SourceFile& file, const std::function<bool(const Grid&)>& holds_table,
                       const std::function<Dataset(const Grid&)>& read);

/// Collects a table's readings in any order, and gives them in canonical order.
class TableBuilder {
 public:
  Dataset dataset;

  /// The sample with this name, which is added if it is new.
  Index sample(const Sample& sample);
  /// Only before any reading or input has been added.
  void forget_samples() {
    samples_.clear();
    dataset.description.samples.clear();
  }
  std::vector<Reading>& readings_at(double time) { return slot_at(time).readings; }
  /// Sets memory aside for so many readings at each of these times, and gives readings_at() of each.
  std::vector<std::vector<Reading>*> make_room(std::span<const double> times, std::size_t readings);
  /// `row` is for messages. no_value leaves the level as it was.
  void set_input(const InputChange& level, std::size_t row);
  Dataset finish(const Grid& grid) &&;

 private:
  struct Level {
    double time = 0;
    double value = 0;
    Index input = 0;
    std::uint32_t row = 0;
  };
  struct Slot : Frame {
    std::size_t expected_readings = 0;
  };

  /// It is added if it is new. Most rows have the time of the row before, or the next.
  Slot& slot_at(double time) {
    if (!latest_ || (*latest_)->first != time) {
      const auto next = latest_ ? std::next(*latest_) : frames_.end();
      latest_ = next != frames_.end() && next->first == time ? next : frames_.try_emplace(next, time);
    }
    return (*latest_)->second;
  }

  void add_input_changes(const Grid& grid, Index sample, std::vector<Level> levels);

  std::unordered_map<std::string, Index> samples_;
  std::map<double, Slot> frames_;
  std::optional<std::map<double, Slot>::iterator> latest_;
  /// By sample.
  std::vector<std::vector<Level>> levels_;
  bool has_empty_levels_ = false;
};

/// Says so if readings share their series, channel and time. The frames must be as TableBuilder gives them.
void note_replicates(Dataset& dataset);

/// A plate's cycle lasts until a well is read again in the same channel.
class CycleCutter {
 public:
  explicit CycleCutter(std::size_t samples) : last_cycles_(samples) {}
  /// Takes the readings of the next time.
  bool starts_cycle(std::span<const Reading> readings);

 private:
  /// Counted from 1.
  std::size_t cycle_ = 0;
  /// By sample and channel; 0 for never.
  std::vector<std::vector<std::size_t>> last_cycles_;
};

/// A table whose series are all wells holds a plate's readings. Its frames become cycles.
void take_as_plate(Dataset& dataset);

/// A table's readings with their times in seconds, if their unit is known. Inputs are listed as channels.
Listing list_table(Dataset dataset);

}  // namespace kinetrace
