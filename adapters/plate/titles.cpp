#include "adapters/plate/titles.hpp"

#include <algorithm>

#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t most_lines_above = 8;

struct TitleLine {
  std::size_t row = 0;
  std::string_view text;
  /// It looks as the instrument's titles do: a short name, alone on its line.
  bool is_likely = false;
};

bool may_be_title(std::string_view cell) {
  return !cell.ends_with(':') && !cell.starts_with('#') && !equals_ignoring_case(cell, "End Kinetic") &&
         !keyed_value({cell}, {"Application", "Label", "Temperature", "Temperatur"}) &&
         !is_one_of(cell, {"Temperature", "Temperatur"});
}

/// Nearest first.
std::vector<TitleLine> title_lines(const Grid& grid, const Block& block, std::size_t floor,
                                   const BlockRules& rules) {
  const bool strict = rules.strict_titles;
  std::vector<std::size_t> rows = block.caption_titles;
  for (std::size_t row = block.first_row; row > floor && rows.size() < most_lines_above;) {
    if (!line_cells(grid, --row).empty()) rows.push_back(row);
  }
  std::vector<TitleLine> lines;
  bool is_in_header = false;
  for (const std::size_t row : rows) {
    const auto cells = line_cells(grid, row);
    // Tecan puts "Cycles / Well" between the title and a block for one well.
    if (cells.empty() || contains_ignoring_case(cells[0], " / well")) continue;
    if (cells.size() <= 2 && rules.is_own_title(cells[0])) {
      lines.push_back({row, cells[0], true});
    } else if (is_in_header) {
      continue;
    } else if (cells.size() == 1 && may_be_title(cells[0])) {
      const bool is_indented = first_filled_column(grid, row) > first_filled_column(grid, block.first_row);
      // A wavelength may be a title, but a number further right is a calculation below the block before.
      if (is_indented && grid.try_number(cells[0])) continue;
      lines.push_back({row, cells[0], !is_prose(cells[0]) && !(strict && is_indented)});
    } else if (strict) {
      const bool is_start_time = cells.size() > 1 && !cells[0].starts_with('#') &&
                                 cells[1].find(':') != std::string_view::npos && !is_prose(cells[1]);
      if (is_start_time) break;
      if (cells.size() == 2 && may_be_title(cells[0]) && !is_reading(cells[1]))
        lines.push_back({row, cells[0]});
    } else {
      is_in_header = !cells[0].starts_with('#') && !is_prose(cells[0]);
    }
  }
  return lines;
}

/// The nearest likely line. The instrument's own stands directly above its table, below an empty row.
const TitleLine* likeliest_title(const Grid& grid, const Block& block, const std::vector<TitleLine>& lines,
                                 bool strict) {
  const auto first = std::ranges::find_if(lines, &TitleLine::is_likely);
  if (first == lines.end()) return nullptr;
  const auto second = std::ranges::find_if(first + 1, lines.end(), &TitleLine::is_likely);
  const bool stands_alone = first == lines.begin() && !grid.row_is_empty(first->row + 1) && first->row > 0 &&
                            grid.row_is_empty(first->row - 1);
  if (strict && second != lines.end() && !stands_alone && !block.reads.empty()) {
    throw InputError(
        "{}: \"{:.40}\" and, below it, \"{:.40}\" may each name the table's channel. Delete the one that is "
        "a remark, or start it with #.",
        grid.place(second->row), second->text, first->text);
  }
  return &*first;
}

bool needs_title(const Block& block, const RunHeader& header) {
  const auto is_unnamed = [](const BlockRead& read) { return read.channel.empty(); };
  return header.stacked.empty() &&
         (block.reads.empty() ? block.has_times : std::ranges::any_of(block.reads, is_unnamed));
}

/// The name of a block whose title the rest of the file does not bear out; empty for none.
std::string_view unconfirmed_name(const Grid& grid, const Block& block, const std::vector<TitleLine>& lines,
                                  bool strict, const RunHeader& header) {
  const bool has_no_title = header.names.size() == 1 && header.gains.size() <= 1 &&
                            (header.names_replace_titles || !block.has_times);
  if (has_no_title) return header.names[0];
  // A title that was edited stands.
  if (const TitleLine* title = likeliest_title(grid, block, lines, strict)) return title->text;
  if (!block.hinted_channel.empty()) return block.hinted_channel;
  if (!header.names.empty()) return header.names[0];
  return lines.empty() ? "" : lines[0].text;
}

void note_remarks(const Grid& grid, const std::vector<TitleLine>& lines, std::string_view channel,
                  std::vector<std::string>& notes) {
  if (lines.empty() || lines[0].text == channel) return;
  notes.push_back(fmt::format("{}: \"{:.40}\" was taken as a remark, not as the name of a channel.",
                              grid.place(lines[0].row), lines[0].text));
}

}  // namespace

bool is_prose(std::string_view text) {
  const auto words = words_of(text);
  const auto is_lower_case = [](std::string_view word) {
    return word.size() > 1 && std::ranges::all_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
  };
  // MARS has "Blank corrected based on Raw Data (600)".
  return std::ranges::count(text, ' ') >= 2 && std::ranges::count_if(words, is_lower_case) >= 2 &&
         !text.ends_with(')');
}

bool BlockTitles::continues_channel(const Block& block, bool may_be_named) const {
  if (channel_.empty()) return false;
  if (!may_be_named && !block.reads.empty() && block.reads[0].time_s > last_s_) return true;
  return block.is_later_cycle ||
         (block.single_well && single_wells_.any() && !single_wells_[well_number(*block.single_well)]);
}

void BlockTitles::read(const Grid& grid, const Block& block, std::size_t floor, const BlockRules& rules,
                       RunHeader& header, std::vector<std::string>& notes) {
  std::vector<std::string>& names = header.names;
  if (!needs_title(block, header)) {
    if (!names.empty()) names.erase(names.begin());
    return;
  }
  const auto lines = title_lines(grid, block, floor, rules);
  const auto confirmed = std::ranges::find_if(lines, [&](const TitleLine& line) {
    if (!block.hinted_channel.empty()) return line.is_likely && line.text.ends_with(block.hinted_channel);
    return rules.is_own_title(line.text) || std::ranges::count(names, line.text) > 0 ||
           earlier_channels_.contains(line.text);
  });
  const bool may_be_named =
      std::ranges::any_of(lines, &TitleLine::is_likely) || !block.hinted_channel.empty() || !names.empty();
  if (confirmed != lines.end() || !continues_channel(block, may_be_named)) {
    const std::string_view name = confirmed != lines.end()
                                      ? confirmed->text
                                      : unconfirmed_name(grid, block, lines, rules.strict_titles, header);
    if (!name.empty() && name != channel_) {
      channel_ = name;
      earlier_channels_.insert(channel_);
      single_wells_.reset();
    }
    // An edited title stands for the first of the header's names.
    if (std::erase(names, channel_) == 0 && confirmed == lines.end() && !names.empty())
      names.erase(names.begin());
  }
  if (confirmed == lines.end() && (lines.empty() || lines[0].text != header.plate))
    note_remarks(grid, lines, channel_, notes);
  if (!block.reads.empty()) last_s_ = block.reads.back().time_s;
  if (block.single_well) single_wells_[well_number(*block.single_well)] = true;
}

}  // namespace kinetrace
