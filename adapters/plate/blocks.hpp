#pragma once
// The shapes in which plate readers print readings, found by structure alone.
#include <functional>
#include <optional>

#include "adapters/plate/lines.hpp"
#include "adapters/plate/plate_export.hpp"
#include "adapters/tables/table_builder.hpp"

namespace kinetrace {

struct WellTable;

/// How a vendor's blocks are to be read.
struct BlockRules {
  /// Channels follow one another without titles, each starting the clock again.
  bool stacked = false;
  /// The instrument writes its times as 1:30:00, so a bare number may be a spreadsheet's fraction of a day.
  bool day_fractions = false;
  /// "1:30" is minutes and seconds.
  bool minutes_first = false;
  /// The instrument prints nothing but a title between a run's start time and its table.
  bool strict_titles = false;
  /// Tells the instrument's own titles by their form, if they have one.
  bool (*is_own_title)(std::string_view) = [](std::string_view /*text*/) { return false; };
  /// Finds a table that starts in this row, where the vendor arranges it as no other does.
  std::optional<WellTable> (*find_own_table)(const Grid&, std::size_t row) = nullptr;
  /// The line above wells down holds times without a heading: in the vendor's own table, or else if its
  /// numbers rise.
  bool bare_times = false;
  /// A table with nothing but wells and numbers holds one read after another.
  bool counts_reads = false;
  /// People head their own grids "OD600 10 min". An instrument has settings such as "Shake 10 s" there.
  bool titles_end_in_times = false;
  /// A cycle's time stands above its first grid only, and holds for the instrument's other titles below it.
  bool times_hold = false;
  /// Between two cycles, where the file's header states it.
  double stated_interval_s = no_value;
  /// Read the blocks that have no times, instead of those that have.
  bool endpoint = false;
  const LoadOptions* options = nullptr;
};

struct BlockRead : PlateRead {
  /// Which of the block's channels without a name of their own this is, from 0.
  std::size_t stack = 0;
};

struct Block {
  std::size_t first_row = 0;
  std::size_t end_row = 0;
  bool has_times = false;
  /// Empty unless the block is of the kind that the rules ask for. A read's channel is empty unless the block
  /// itself names it.
  std::vector<BlockRead> reads;
  /// For a block without a title: Gen5 heads its temperatures "T° OD:600".
  std::string hinted_channel;
  /// The lines of one cell between `first_row` and a grid, nearest first.
  std::vector<std::size_t> caption_titles;
  /// A grid's time, also if none of it was read.
  double time_s = no_value;
  /// A grid with a number above 1.
  bool is_later_cycle = false;
  /// A well that was read at several spots has a block of its own.
  std::optional<Well> single_well;
  /// Its readings run through wavelengths, not times, and were left out.
  bool is_spectrum = false;
  /// What was left out of it.
  std::vector<std::string> notes;
};

/// Wells along one side of a table, and reads along the other. A `position` counts along the wells' side, a
/// `record` along the other.
struct WellTable {
  struct Entry {
    std::size_t position = 0;
    Well well;
    /// How often the well has come before.
    std::size_t repeat = 0;
  };
  bool wells_across = false;
  /// The record that names the wells.
  std::size_t head = 0;
  std::vector<Entry> wells;
  /// The positions before the wells, which hold times, temperatures and names.
  std::vector<std::size_t> labels;
  /// Records that may hold readings are head + 1 .. end_record - 1.
  std::size_t end_record = 0;
  /// A row beside those of the wells that has readings, but no sound name.
  std::optional<std::size_t> garbled_row;
  bool is_single_well = false;
  /// Where wells run across, the column in which another table with times of its own starts; otherwise 0.
  std::size_t next_column = 0;
  /// The channel, if a separator in its name has pushed the wells' names to the right of their readings.
  std::string split_channel;

  CellAddress at(std::size_t record, std::size_t position) const {
    return wells_across ? CellAddress{record, position} : CellAddress{position, record};
  }
  std::string_view text(const Grid& grid, std::size_t record, std::size_t position) const {
    const CellAddress cell = at(record, position);
    return grid.cell(cell.row, cell.column);
  }
};

/// The table whose first well is named in `row`. It lies within the rows `floor` to `ceiling` - 1.
std::optional<WellTable> find_well_table(const Grid& grid, std::size_t row, std::size_t floor,
                                         std::size_t ceiling);
/// The table that starts in this cell, if its wells run across. It has no end yet.
std::optional<WellTable> find_wells_across(const Grid& grid, CellAddress first);
/// The rows below `head_row`, for as long as `well_of` finds a well in them. Their readings follow column
/// `head`.
WellTable wells_below(const Grid& grid, std::size_t head_row, std::size_t head,
                      const std::function<std::optional<Well>(std::size_t row)>& well_of);
Block read_well_table(const Grid& grid, const WellTable& table, const BlockRules& rules);

/// A well's row letter and column number.
std::optional<Well> well_in_two_cells(std::string_view letter, std::string_view number);

/// If `row` holds the column numbers of a plate-shaped grid, the column of the first of them.
std::optional<std::size_t> find_matrix(const Grid& grid, std::size_t row);
/// Whether the lines above such a grid give its time, or the number of its read.
bool is_timed_matrix(const Grid& grid, std::size_t row);
/// Also reads the grids to its right that have a time or a title of their own. `held_s` is the time of the
/// grid before.
Block read_matrix(const Grid& grid, std::size_t row, std::size_t floor, const BlockRules& rules,
                  double held_s = no_value);

/// A grid from this cell on that names neither rows nor columns. Only a whole plate tells where its wells
/// are, so wells that were not read must stand there as empty cells, and rows as lines of separators.
std::optional<PlateRead> read_bare_grid(const Grid& grid, CellAddress first);

/// Adds the cell's reading, unless it is empty, and marks its row as read.
void add_reading(PlateRead& read, const Grid& grid, CellAddress cell, Well well);

/// The time of read `number`, from 1, in a file that gives no times. Throws unless the user gave an interval.
double time_by_interval_s(double number, const LoadOptions& options, const std::string& place);

}  // namespace kinetrace
