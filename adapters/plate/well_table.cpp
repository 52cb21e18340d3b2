// The reads of a table with wells along either side.
#include <algorithm>
#include <cmath>

#include "adapters/plate/table_clock.hpp"
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

class WellTableReader {
 public:
  WellTableReader(const Grid& grid, const WellTable& table, const BlockRules& rules)
      : grid_(grid), table_(table), rules_(rules), clock_(grid, table, rules) {
    if (table.is_single_well) block_.single_well = table.wells[0].well;
    block_.first_row = table.wells_across ? table.head : table.wells.front().position;
    block_.end_row = (table.wells_across ? table.head : table.wells.back().position) + 1;
    for (const WellTable::Entry& entry : table.wells) {
      if (entry.repeat == well_sets_.size()) well_sets_.emplace_back();
      well_sets_[entry.repeat][well_number(entry.well)] = true;
    }
  }

  Block read() && {
    block_.has_times = clock_.is_found();
    if (!table_.wells_across) include_label_rows();
    for (const std::size_t position : table_.labels) {
      const std::string_view channel = channel_in_temperature_label(text(table_.head, position));
      if (!channel.empty()) block_.hinted_channel = channel;
    }
    if (!clock_.inferred_unit().empty()) {
      block_.notes.push_back(
          fmt::format("The times have no unit. Their steps match the procedure's interval in {}.",
                      clock_.inferred_unit()));
    }
    if (block_.has_times) {
      channel_ = table_.split_channel;
      read_timed();
    } else if (is_spectrum()) {
      block_.is_spectrum = true;
    } else if (rules_.endpoint) {
      read_endpoint();
    } else if (is_parted_from_times()) {
      throw InputError(
          "{}: these readings have no times above them. Delete any lines that were typed into the table.",
          grid_.place(table_.wells[0].position));
    }
    if (!block_.reads.empty()) account_for_rest();
    return std::move(block_);
  }

 private:
  /// How far a channel's times have come.
  struct Progress {
    double first_s = 0;
    double last_s = 0;
    double step_s = 0;
    std::size_t restarts = 0;
    /// The times before the first restart, and how many have come since the latest.
    std::vector<double> first_pass_s;
    std::size_t since_restart = 0;
    std::size_t restart_record = 0;
  };

  std::string_view text(std::size_t record, std::size_t position) const {
    return table_.text(grid_, record, position);
  }

  std::optional<double> number(std::size_t record, std::size_t position) const {
    return grid_.try_number(text(record, position));
  }

  /// Whether any well has a value, or a word in its place.
  bool has_values(std::size_t record) const {
    if (table_.wells_across && grid_.width(record) <= table_.wells[0].position) return false;
    return std::ranges::any_of(table_.wells, [&](const WellTable::Entry& entry) {
      return is_reading(text(record, entry.position));
    });
  }

  /// Whether every well has some text, such as a word for overflow that is not known.
  bool has_words(std::size_t record) const {
    return std::ranges::none_of(
        table_.wells, [&](const WellTable::Entry& entry) { return text(record, entry.position).empty(); });
  }

  /// A well's row of many numbers, with no heading above it, is no result that could be left out.
  bool is_parted_from_times() const {
    constexpr std::size_t many = 8;
    const auto is_heading = [&](std::size_t row) { return filled_cells(grid_, row).size() > 2; };
    if (table_.wells_across || std::ranges::any_of(table_.labels, is_heading)) return false;
    return std::ranges::any_of(table_.wells, [&](const WellTable::Entry& entry) {
      return number(table_.head + many - 1, entry.position) && number(table_.head + many, entry.position);
    });
  }

  /// The cell that names a record without a time.
  std::string_view record_name(std::size_t record) const {
    return text(record, table_.wells_across ? table_.labels.front() : table_.labels.back());
  }

  /// Its records are named by wavelengths in even steps, as a few chosen ones seldom are.
  bool is_spectrum() const {
    constexpr double least_nm = 190, most_nm = 1100;
    constexpr std::size_t least_wavelengths = 5;
    if (table_.labels.empty()) return false;
    std::vector<double> wavelengths;
    for (std::size_t record = table_.head + 1; record < table_.end_record; ++record) {
      const double nm = grid_.try_number(record_name(record)).value_or(0);
      if (nm >= least_nm && nm <= most_nm) wavelengths.push_back(nm);
    }
    if (wavelengths.size() < least_wavelengths) return false;
    const double step = wavelengths[1] - wavelengths[0];
    const auto end = wavelengths.begin() + least_wavelengths;
    return step > 0 && std::adjacent_find(wavelengths.begin(), end,
                                          [&](double a, double b) { return b - a != step; }) == end;
  }

  void include_label_rows() {
    if (table_.labels.empty() || clock_.counts_records()) return;
    block_.first_row = block_.has_times ? clock_.position() : table_.labels.back();
    for (auto row = table_.labels.rbegin(); block_.has_times && row != table_.labels.rend(); ++row) {
      if (grid_.row(*row).size() >= grid_.row(clock_.position()).size())
        block_.first_row = std::min(block_.first_row, *row);
    }
  }

  /// A name in the line before the times holds until the next one.
  void update_channel(std::size_t record) {
    if (rules_.stacked || clock_.counts_records()) return;
    if (const auto numbered = split_numbered_read(clock_.text(record))) {
      channel_ = numbered->first;
      return;
    }
    const auto clock = std::ranges::find(table_.labels, clock_.position());
    if (clock == table_.labels.begin()) return;
    auto line = clock - 1;
    // A line of units has no heading of its own.
    if (line != table_.labels.begin() && text(table_.head, *line).empty() &&
        is_one_of(text(table_.head, line[-1]), {"Well", "Well Col"}))
      --line;
    const std::string_view name = text(record, *line);
    if (!name.empty() && is_letter(name[0]) && heads_names_of_channels(text(table_.head, *line)))
      channel_ = name;
  }

  /// MARS has them in line with its heading "Well". Any other column of text holds a user's remarks.
  static bool heads_names_of_channels(std::string_view heading) {
    return heading.empty() || starts_ignoring_case(heading, "Well") || heads_channels(heading) ||
           heads_wavelengths(heading) ||
           is_one_of(heading,
                     {"Content", "Label", "Read", "Measurement", "Measure", "Signal", "Filter", "Name"});
  }

  /// Values beside a word such as "Mean" or "Group" are no read, before or after the reads. Any others must
  /// have a time.
  void check_without_time(std::size_t record) const {
    const std::string_view cell = clock_.text(record);
    const bool is_numbered = std::ranges::any_of(table_.labels, [&](std::size_t position) {
      return is_cycle_label(text(table_.head, position)) && number(record, position);
    });
    if (is_numbered) refuse_without_time(record);
    if (!cell.empty() && !is_digit(cell[0]) && !means_missing(cell) && cell[0] != '#') return;
    const bool has_word = std::ranges::any_of(table_.labels, [&](std::size_t position) {
      const std::string_view label = text(record, position);
      return position != clock_.position() && !label.empty() && is_letter(label[0]) && label != channel_;
    });
    const bool has_word_for_well = std::ranges::any_of(table_.wells, [&](const WellTable::Entry& entry) {
      const std::string_view word = text(record, entry.position);
      return !word.empty() && is_letter(word[0]) && !is_reading(word);
    });
    if (!has_word && !has_word_for_well) refuse_without_time(record);
  }

  [[noreturn]] void refuse_without_time(std::size_t record) const {
    throw InputError("{}: readings without a time (\"{:.40}\"). Export the file again.", clock_.place(record),
                     clock_.text(record));
  }

  [[noreturn]] void refuse_going_back(std::size_t record) const {
    throw InputError(
        "{}: the time \"{}\" is earlier than the one before. Correct it, or export the file again.",
        clock_.place(record), clock_.text(record));
  }

  /// Marks the rows that were used, and notes the columns beside the wells that were not.
  void account_for_rest() {
    if (table_.wells_across) {
      grid_.mark_read(table_.head);
      if (!table_.is_single_well) note_other_columns();
      return;
    }
    for (const WellTable::Entry& entry : table_.wells) grid_.mark_read(entry.position);
    for (const std::size_t row : table_.labels) {
      const std::string_view label = grid_.cell(row, first_filled_column(grid_, row));
      if (row <= clock_.position() || is_cycle_label(label) || is_temperature_label(label) ||
          text(table_.head, row).empty())
        grid_.mark_read(row);
    }
    // The single spots, of which the mean was used.
    for (std::size_t row = block_.first_row; table_.is_single_well && !grid_.row_is_empty(row); ++row)
      grid_.mark_read(row);
  }

  void note_other_columns() {
    if (!table_.split_channel.empty()) return;
    std::vector<bool> is_well(table_.next_column > 0 ? table_.next_column : grid_.width(table_.head));
    if (table_.wells.back().position + 1 == is_well.size() &&
        table_.wells[0].position + table_.wells.size() == is_well.size())
      return;
    for (const WellTable::Entry& entry : table_.wells) {
      if (entry.position < is_well.size()) is_well[entry.position] = true;
    }
    std::size_t last_row = block_.end_row - 1;
    while (!grid_.is_read(last_row)) --last_row;
    for (std::size_t column = table_.wells[0].position; column < is_well.size(); ++column) {
      const std::string_view name = grid_.cell(table_.head, column);
      if (is_well[column] || name.empty() || !grid_.try_number(last_row, column)) continue;
      block_.notes.push_back(fmt::format("{}: \"{:.40}\" is no well, so its numbers were left out.",
                                         grid_.place(table_.head, column), name));
    }
  }

  /// False if the time does not belong to this table.
  bool advance_clock(std::size_t record, double& time_s, bool interrupted) {
    const auto [entry, is_new] = progress_.try_emplace(channel_, Progress{no_value, no_value});
    Progress& clock = entry->second;
    time_s = clock_.restored_s(record, time_s, clock.last_s, clock.step_s);
    if (is_new) {
      clock = {.first_s = time_s, .last_s = time_s, .first_pass_s = {time_s}};
      return true;
    }
    if (time_s > clock.last_s || (time_s == clock.last_s && !rules_.stacked)) {
      if (clock.restarts == 0) clock.step_s = std::max(clock.step_s, time_s - clock.last_s);
    } else if (interrupted && !rules_.stacked) {
      return false;
    } else if (time_s <= clock.first_s + clock.step_s / (rules_.stacked ? 2 : 4)) {
      ++clock.restarts;
      clock.since_restart = 0;
      clock.restart_record = record;
    } else {
      refuse_going_back(record);
    }
    if (clock.restarts == 0) {
      clock.first_pass_s.push_back(time_s);
    } else if (const std::size_t at = clock.since_restart++;
               !rules_.stacked && at == 1 && at < clock.first_pass_s.size() &&
               time_s > clock.first_pass_s[1] + clock.step_s / 2) {
      // Another channel would go through the same times again.
      refuse_going_back(clock.restart_record);
    }
    clock.last_s = time_s;
    return true;
  }

  void add_record(std::size_t record, double time_s, std::size_t restarts) {
    if (table_.wells_across) {
      grid_.try_numbers(record, numbers_);
      grid_.mark_read(record);
      block_.end_row = record + 1;
    } else if (numbers_by_well_.empty()) {
      for (const WellTable::Entry& entry : table_.wells)
        grid_.try_numbers(entry.position, numbers_by_well_.emplace_back());
    }
    for (std::size_t repeat = 0; repeat < well_sets_.size(); ++repeat) {
      BlockRead read{{std::string(channel_), time_s, {}, well_sets_[repeat]},
                     restarts * well_sets_.size() + repeat};
      read.readings.reserve(table_.wells.size() / well_sets_.size());
      for (const WellTable::Entry& entry : table_.wells) {
        if (entry.repeat != repeat) continue;
        const auto& numbers = table_.wells_across ? numbers_ : numbers_by_well_[&entry - table_.wells.data()];
        if (const std::size_t column = table_.at(record, entry.position).column;
            column < numbers.size() && !std::isnan(numbers[column])) {
          WellValue& value = read.readings.emplace_back();
          value.value = numbers[column];
          value.well = well_number(entry.well);
        } else {
          add_reading(read, grid_, table_.at(record, entry.position), entry.well);
        }
      }
      if (read.readings.size() * well_sets_.size() != table_.wells.size()) keep_wells_with_values(read);
      block_.reads.push_back(std::move(read));
    }
  }

  static void keep_wells_with_values(PlateRead& read) {
    read.wells.reset();
    for (const WellValue& value : read.readings) read.wells[value.well] = true;
  }

  void read_timed() {
    if (table_.garbled_row) {
      throw InputError("{}: readings without a well's name. Export the file again.",
                       grid_.place(*table_.garbled_row));
    }
    bool interrupted = false;
    // A record with values and a word for a time, or 0.
    std::size_t timeless = 0;
    block_.reads.reserve(std::max(table_.end_record, table_.head) - table_.head);
    for (std::size_t record = table_.head + 1; record < table_.end_record; ++record) {
      const bool filled = has_values(record);
      auto time = filled || (!interrupted && has_words(record)) ? clock_.time_s(record) : std::nullopt;
      if (time) {
        update_channel(record);
        if (!advance_clock(record, *time, std::exchange(interrupted, false))) break;
        if (timeless != 0 && progress_[channel_].last_s > progress_[channel_].first_s)
          refuse_without_time(timeless);
        timeless = 0;
        add_record(record, *time, progress_[channel_].restarts);
      } else if (filled && !interrupted) {
        check_without_time(record);
        if (!table_.wells_across && number(record, table_.wells[0].position)) {
          block_.notes.push_back(
              fmt::format("{}: \"{:.40}\" is no time, so the numbers below it were left out.",
                          clock_.place(record), clock_.text(record)));
        }
        if (!block_.reads.empty() && !rules_.stacked) timeless = record;
      }
      if (time || !table_.wells_across || grid_.row_is_empty(record)) continue;
      // An aborted run is padded with rows that have a time and no values.
      if (!interrupted && parse_elapsed_s(clock_.text(record))) {
        block_.end_row = record + 1;
      } else {
        interrupted = !block_.reads.empty();
      }
    }
  }

  /// Each record is a channel, unless the records are a mean and its parts.
  void read_endpoint() {
    // Gen5 lists the spots of an area scan by their places, and their mean in a grid of its own.
    if (table_.labels.empty() || text(table_.head, table_.labels.front()) == "X Read #") return;
    for (std::size_t record = table_.head + 1; record < table_.end_record; ++record) {
      if (table_.wells_across && grid_.row_is_empty(record) && !block_.reads.empty()) return;
      const std::string_view name = record_name(record);
      const bool has_numbers = std::ranges::any_of(table_.wells, [&](const WellTable::Entry& entry) {
        return number(record, entry.position).has_value();
      });
      if (!has_numbers || is_one_of(name, {"Conc/Dil", "Count", "Group"})) continue;
      const bool unnamed = is_one_of(name, {"Value", "Wert", "Mean", "Mittelwert"});
      if (unnamed && !block_.reads.empty()) return;
      channel_ = unnamed ? "" : name;
      add_record(record, no_value, 0);
      if (unnamed) return;
    }
  }

  const Grid& grid_;
  const WellTable& table_;
  const BlockRules& rules_;
  TableClock clock_;
  Block block_;
  /// For each time that the table lists its wells.
  std::vector<WellSet> well_sets_;
  /// Those of the latest row, where wells run across, or else of each well's row.
  std::vector<double> numbers_;
  std::vector<std::vector<double>> numbers_by_well_;
  std::string_view channel_;
  std::map<std::string_view, Progress> progress_;
};

/// Of tables side by side, each goes by the title above its own columns.
void name_by_own_title(const Grid& grid, const WellTable& table, Block& block) {
  std::string_view name = block.hinted_channel;
  const auto above = filled_row_before(grid, table.head, 0);
  for (std::size_t column = table.labels.empty() ? 0 : table.labels[0];
       above && !grid.is_read(*above) && name.empty() && column <= table.wells[0].position; ++column)
    name = grid.cell(*above, column);
  for (BlockRead& read : block.reads) {
    if (read.channel.empty()) read.channel = name;
  }
}

}  // namespace

Block read_well_table(const Grid& grid, const WellTable& table, const BlockRules& rules) {
  Block block = WellTableReader(grid, table, rules).read();
  if (block.reads.empty()) return block;
  for (std::size_t column = table.next_column; column > 0;) {
    auto next = find_wells_across(grid, {table.head, column});
    if (!next) break;
    next->end_record = table.end_record;
    Block beside = WellTableReader(grid, *next, rules).read();
    name_by_own_title(grid, *next, beside);
    const bool is_named = !beside.reads.empty() && !beside.reads[0].channel.empty();
    if (is_named) name_by_own_title(grid, table, block);
    const std::size_t stacks = std::ranges::max_element(block.reads, {}, &BlockRead::stack)->stack + 1;
    const bool repeats_wells = !beside.reads.empty() && (beside.reads[0].wells & block.reads[0].wells).any();
    for (BlockRead& read : beside.reads) {
      if (repeats_wells && (read.channel.empty() || read.channel == block.reads[0].channel))
        read.stack += stacks;
      block.reads.push_back(std::move(read));
    }
    std::ranges::move(beside.notes, std::back_inserter(block.notes));
    block.end_row = std::max(block.end_row, beside.end_row);
    column = next->next_column;
  }
  return block;
}

}  // namespace kinetrace
