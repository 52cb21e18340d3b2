#include "adapters/plate/scan.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/plate/titles.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/unread_numbers.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t header_rows = 100;
constexpr std::size_t header_columns = 16;
constexpr std::size_t segment_limit = 10'000;
constexpr std::size_t namesake_limit = 100;

class Scanner {
 public:
  Scanner(const BlockRules& rules, const LineReader& read_line) : rules_(rules), read_line_(read_line) {}

  PlateExport plates;
  bool kinetic = false;
  /// Why a table was left out, for a file that has no other.
  std::string refusal;

  void scan(const Grid& grid) {
    header_ = {};
    titles_.start_sheet();
    opened_ = false;
    held_s_ = no_value;
    std::size_t floor = 0;
    for (std::size_t row = 0; row < grid.rows();) {
      rules_.stated_interval_s = header_.intervals_s.size() == 1 ? *header_.intervals_s.begin() : no_value;
      auto block = block_at(grid, row, floor);
      if (!block) {
        if (!grid.row_is_empty(row)) read_line_(filled_cells(grid, row, header_columns), header_);
        ++row;
        continue;
      }
      check_end(grid, *block);
      titles_.read(grid, *block, floor, rules_, header_, plates.notes);
      row = floor = std::max(block->end_row, row + 1);
      add(grid, *std::move(block));
    }
    if (!rules_.endpoint) check_unread_tables(grid);
    kinetic = kinetic || header_.kinetic;
    // Some vendors print the date below the readings.
    if (opened_ && plates.segments.back().started_s.empty()) plates.segments.back().started_s = started_s();
  }

 private:
  std::optional<Block> block_at(const Grid& grid, std::size_t row, std::size_t floor) const {
    auto table = rules_.find_own_table != nullptr ? rules_.find_own_table(grid, row) : std::nullopt;
    if (!table && find_matrix(grid, row)) return read_matrix(grid, row, floor, rules_, held_s_);
    if (!table) table = find_well_table(grid, row, floor, grid.rows());
    if (!table) return {};
    Block block = read_well_table(grid, *table, rules_);
    // A line of the header may start with a word that looks like a well.
    if (!block.has_times && table->wells.size() == 1 && table->labels.empty()) return {};
    return block;
  }

  /// Names typed over the wells hide a table of readings.
  void check_unread_tables(const Grid& grid) {
    for (std::size_t row = 0; row + 1 < grid.rows(); ++row) {
      if (grid.is_read(row) || grid.is_read(row + 1) || grid.width(row) < 3) continue;
      const auto cells = filled_cells(grid, row, header_columns);
      const auto has = [&](const auto& test) {
        return std::ranges::any_of(cells, [&](auto cell) { return bool(test(cell)); });
      };
      const auto below = filled_cells(grid, row + 1, 1);
      const bool is_instruments = has(is_cycle_label) || has(is_temperature_label) ||
                                  (!below.empty() && is_temperature_label(below[0]));
      if (!has(time_label_unit) || !is_instruments || count_numbers(grid, row + 1) < 3 ||
          grid.width(row + 2) < 3 || find_well_table(grid, row, row, row + 1))
        continue;
      if (!has(parse_well) && count_numbers(grid, row) > 0 && has_wells_below(grid, row)) continue;
      refusal = fmt::format(
          "{}: this table's readings are not named by their wells. Put the wells' names back (A1, A2...), "
          "and say what is in them in a layout.",
          grid.place(row));
      // Gen5 also prints tables by sample beside those by well.
      if (rules_.strict_titles || has(parse_well)) throw InputError("{}", refusal);
    }
  }

  /// As a table has whose run was stopped before its first reading.
  static bool has_wells_below(const Grid& grid, std::size_t row) {
    return parse_well(grid.cell(row + 2, first_filled_column(grid, row + 2))) ||
           grid.cell(row + 2, 0) == "Mean";
  }

  static void check_end(const Grid& grid, const Block& block) {
    const std::size_t last = grid.rows() - 1;
    if (block.end_row > last && block.has_times && block.reads.empty() && grid.sheet_name().empty() &&
        block.first_row == last) {
      refuse_cut_row(grid);
    }
    if (!grid.row_is_cut(last) || filled_row_after(grid, block.end_row - 1) < last) return;
    const auto cells = filled_cells(grid, last, 1);
    if (block.end_row > last || cells.empty() || cells[0].size() < 3 || is_digit(cells[0][0]))
      refuse_cut_row(grid);
  }

  std::vector<double> started_s() const {
    return parse_date_time_s(trimmed(header_.date + " " + header_.time_of_day));
  }

  PlateSegment& segment(const Grid& grid) {
    const auto started = started_s();
    if (!opened_ || plates.segments.back().plate != header_.plate ||
        plates.segments.back().started_s != started) {
      if (plates.segments.size() == segment_limit) {
        throw InputError("{}: more than the limit of {} plates and restarts.", grid.file_name(),
                         segment_limit);
      }
      plates.segments.push_back({header_.plate, grid.sheet_name(), started});
      latest_s_.clear();
      opened_ = true;
    }
    return plates.segments.back();
  }

  std::string channel_of(const BlockRead& read) const {
    if (read.channel.empty() && read.stack < header_.stacked.size()) return header_.stacked[read.stack].text;
    std::string name = read.channel.empty() ? titles_.channel() : read.channel;
    if (name.empty()) name = "signal";
    return read.stack == 0 ? name : fmt::format("{} [{}]", name, read.stack + 1);
  }

  /// A block that starts a well's channel over again is another channel with the same title.
  std::string unused_name(const Grid& grid, const Block& block, const BlockRead& read) {
    const std::string title = channel_of(read);
    for (std::size_t namesake = 1; namesake <= namesake_limit; ++namesake) {
      std::string name = namesake == 1 ? title : fmt::format("{} [{}]", title, namesake);
      const auto latest = latest_s_.find({name, Index{read.readings[0].well}});
      if (latest != latest_s_.end() && !(latest->second < read.time_s)) continue;
      const bool is_made_up = namesake > 1 || (read.stack > 0 && read.stack >= header_.stacked.size());
      if (is_made_up && made_up_.insert(name).second) {
        plates.notes.push_back(
            fmt::format("{}: the wells are listed again from the first time, with no name of their own. They "
                        "were taken as another channel, \"{}\".",
                        grid.place(block.first_row), name));
      }
      return name;
    }
    throw InputError("{}: more than {} blocks \"{}\" at one time. Export their times too.",
                     grid.place(block.first_row), namesake_limit, title);
  }

  /// An export that was saved twice into one file.
  void drop_repeated_reads(const Grid& grid, const PlateSegment& segment, Block& block) {
    const auto is_old = [&](const BlockRead& read) {
      const auto latest = latest_s_.find({channel_of(read), Index{read.readings[0].well}});
      return latest != latest_s_.end() && read.time_s <= latest->second;
    };
    if (!is_old(block.reads[0])) return;
    std::multimap<double, const PlateRead*> earlier;
    for (const PlateRead& read : segment.reads) earlier.emplace(read.time_s, &read);
    const auto is_new_or_same = [&](const BlockRead& read) {
      const auto [first, end] = earlier.equal_range(read.time_s);
      return !is_old(read) || std::any_of(first, end, [&](const auto& other) {
        return other.second->channel == channel_of(read) && have_same_readings(read, *other.second);
      });
    };
    if (!std::ranges::all_of(block.reads, is_new_or_same)) return;
    std::erase_if(block.reads, is_old);
    plates.notes.push_back(
        fmt::format("{}: repeats earlier readings, which were used once.", grid.place(block.first_row)));
  }

  void drop_surplus_names(const Grid& grid, const Block& block) {
    auto& names = header_.stacked;
    const std::size_t stacks = std::ranges::max_element(block.reads, {}, &BlockRead::stack)->stack + 1;
    if (names.size() > stacks) std::erase_if(names, [](const auto& name) { return name.may_be_remark; });
    if (names.size() <= stacks || stacks == 1) return;
    // A remark among the names would give each channel its neighbour's.
    throw UnfinishedInput(
        "{}: the table has {} channels, but {} names are listed, from \"{:.40}\" to \"{:.40}\". Delete any "
        "that is a remark, or export the file again.",
        grid.place(block.first_row), stacks, names.size(), names.front().text, names.back().text);
  }

  void add(const Grid& grid, Block block) {
    kinetic = kinetic || block.has_times;
    if (!std::isnan(block.time_s)) held_s_ = block.time_s;
    if (block.is_spectrum) {
      refusal = fmt::format("{}: a spectrum, which has no times. Export a kinetic or endpoint read.",
                            grid.place(block.first_row));
    }
    for (std::string& note : block.notes) {
      if (plates.notes.empty() || plates.notes.back() != note) plates.notes.push_back(std::move(note));
    }
    std::erase_if(block.reads, [](const BlockRead& read) { return read.readings.empty(); });
    if (block.reads.empty()) return;
    drop_surplus_names(grid, block);
    PlateSegment& into = segment(grid);
    drop_repeated_reads(grid, into, block);
    if (4 * block.reads.size() > into.reads.size())
      into.reads.reserve(into.reads.size() + block.reads.size());
    std::map<std::pair<std::string, std::size_t>, std::string> names;
    for (BlockRead& read : block.reads) {
      if (!block.has_times && rules_.options->interval_s) space_by_interval(read);
      const auto [entry, is_new] = names.try_emplace({read.channel, read.stack});
      if (is_new) entry->second = unused_name(grid, block, read);
      read.channel = entry->second;
      if (is_new) take_gain(into, read.channel);
      latest_s_[{read.channel, Index{read.readings[0].well}}] = read.time_s;
      into.reads.push_back(std::move(static_cast<PlateRead&>(read)));
    }
  }

  void space_by_interval(BlockRead& read) {
    if (!plates.segments.back().started_s.empty()) return;
    read.time_s = *rules_.options->interval_s * static_cast<double>(reads_so_far_[channel_of(read)]++);
  }

  void take_gain(PlateSegment& into, const std::string& channel) {
    const auto seen = latest_s_.lower_bound({channel, 0});
    if (header_.gains.empty() || (seen != latest_s_.end() && seen->first.first == channel)) return;
    if (!header_.gains.front().empty()) into.gains[channel] = header_.gains.front();
    header_.gains.erase(header_.gains.begin());
  }

  BlockRules rules_;
  const LineReader& read_line_;
  RunHeader header_;
  BlockTitles titles_;
  bool opened_ = false;
  /// The time of the latest grid that had one.
  double held_s_ = no_value;
  /// By channel and a read's first well.
  std::map<std::pair<std::string, Index>, double> latest_s_;
  std::map<std::string, std::size_t> reads_so_far_;
  std::set<std::string> made_up_;
};

}  // namespace

PlateExport scan_blocks(const SourceFile& file, const LoadOptions& options, BlockRules rules,
                        const LineReader& read_line) {
  rules.options = &options;
  Scanner timed(rules, read_line);
  for (const Grid& grid : file.grids()) timed.scan(grid);
  rules.endpoint = true;
  Scanner endpoint(rules, read_line);
  if (!timed.kinetic) {
    for (const Grid& grid : file.grids()) endpoint.scan(grid);
  }
  PlateExport& plates = (timed.kinetic ? timed : endpoint).plates;
  if (plates.segments.empty() && !timed.refusal.empty()) throw InputError("{}", timed.refusal);
  return std::move(plates);
}

const Grid& main_sheet(const SourceFile& file) {
  for (const Grid& grid : file.grids()) {
    for (std::size_t row = 0; row < grid.rows() && file.grids().size() > 1; ++row) {
      if (count_numbers(grid, row) >= 2) return grid;
    }
  }
  return file.grids()[0];
}

bool has_header_cell(const SourceFile& file, const std::function<bool(std::string_view)>& test,
                     bool or_last) {
  for (const Grid& grid : file.grids()) {
    for (std::size_t row = 0; row < grid.rows(); ++row) {
      if (row == header_rows && !or_last) break;
      if (row == header_rows) row = std::max(row, grid.rows() - std::min(grid.rows(), 3 * header_rows));
      for (std::size_t column = 0; column < std::min<std::size_t>(grid.width(row), 6); ++column) {
        const std::string_view cell = grid.cell(row, column);
        if (!cell.empty() && !is_digit(cell[0]) && test(cell)) return true;
      }
    }
  }
  return false;
}

std::vector<std::string_view> line_cells(const Grid& grid, std::size_t row) {
  std::vector<std::string_view> cells;
  grid.first_cells(row, header_columns, cells);
  std::erase(cells, std::string_view());
  return cells;
}

std::optional<std::string_view> keyed_value(const std::vector<std::string_view>& cells,
                                            std::initializer_list<std::string_view> keys) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t colon = cells[i].find(':');
    if (!is_one_of(trimmed(cells[i].substr(0, colon)), keys)) continue;
    const std::string_view rest = colon == std::string_view::npos ? "" : trimmed(cells[i].substr(colon + 1));
    if (!rest.empty()) return rest;
    const bool ends_in_remark = cells.size() == 3 && is_letter(cells[2][0]);
    if (i == 0 && (cells.size() == 2 || ends_in_remark)) return cells[1];
  }
  return {};
}

void note_additions(const LoadOptions& options, std::vector<std::string>& notes) {
  constexpr std::string_view note =
      "The export does not say what was added during the read, or when. Give that in a layout, as \"10 at 20 "
      "s\".";
  if (options.layout.empty() && std::ranges::count(notes, note) == 0) notes.emplace_back(note);
}

PlateExport require_readings(PlateExport plates, const SourceFile& file) {
  std::erase_if(plates.segments, [](PlateSegment& segment) {
    std::erase_if(segment.reads, [](const PlateRead& read) { return read.readings.empty(); });
    return segment.reads.empty();
  });
  if (!plates.segments.empty()) return plates;
  throw UnfinishedInput(
      "{}: holds no readings with well names. Export the raw data with its wells and times, not only "
      "results.",
      file.name());
}

}  // namespace kinetrace
