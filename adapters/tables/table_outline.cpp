#include "adapters/tables/table_outline.hpp"

#include <algorithm>
#include <set>

#include "adapters/tables/header_words.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/time_header.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/unread_numbers.hpp"

namespace kinetrace {
namespace {

/// The row's cell, if it has only one and that is no number.
std::string_view lone_text(const Grid& grid, std::size_t row) {
  const std::size_t width = grid.width(row);
  if (width == 0 || (width > 1 && !grid.cell(row, 0).empty()) ||
      std::ranges::count(grid.row(row), "") + 1 != std::ssize(grid.row(row)))
    return {};
  return grid.try_number(row, width - 1) ? "" : grid.row(row).back();
}

using HeaderLine = std::vector<std::string_view>;

/// "1, 2, 3, 1, 2, 3" or "rep1, rep2".
bool numbers_replicates(std::span<const std::string_view> cells) {
  double last = 0;
  return std::ranges::all_of(cells, [&](std::string_view cell) {
    const double number = parse_number(cell).value_or(-1);
    return heads_replicate(cell) || std::exchange(last, number) + 1 == number || number == 1;
  });
}

class Outliner {
 public:
  Outliner(const Grid& grid, CellAddress time)
      : grid_(grid), header_(grid.row(time.row)), table_{time}, first_line_(time.row), last_line_(time.row) {}

  TableOutline outline() && {
    check_spaces();
    take_off_comment_mark();
    find_lines();
    const bool has_one_line = first_line_ == last_line_;
    const std::size_t span = has_one_line ? span_of_each_name() : 1;
    table_.rows = data_rows(grid_, table_.time.row, std::max(width_of_lines(), header_.size() + span - 1));
    if (!has_one_line)
      std::erase_if(table_.rows, [&](std::size_t row) { return row <= last_line_ || repeats_a_line(row); });
    if (table_.rows.empty()) throw UnfinishedInput("{}: no rows follow the header.", grid_.place(last_line_));
    leave_out_closing_rows();
    std::size_t least_width = header_.size(), most_width = 0;
    for (const std::size_t row : table_.rows) {
      const std::size_t width = grid_.width(row);
      least_width = std::min(least_width, width);
      most_width = std::max(most_width, width);
    }
    if (least_width <= table_.time.column + 2)
      table_.titles = take_titles(grid_, {first_line_, table_.time.column}, table_.rows);
    if (table_.time_unit.empty()) table_.time_unit = unit_in_column();
    name_columns(span, most_width);
    return std::move(table_);
  }

 private:
  /// Between spaces, "time rep 1 rep 2" is more names than the rows have cells.
  void check_spaces() const {
    const std::size_t size = header_.size(), below = grid_.width(table_.time.row + 1);
    if (size < 5 || below < 2 || below + 2 > size || header_[size - 2] != header_[size - 4] ||
        header_[size - 2].empty() || !is_number_by_any_mark(header_.back()) ||
        is_number_by_any_mark(header_[size - 2]))
      return;
    throw InputError(
        "{}: the header has more names than the next row has cells. If spaces part the columns, take them "
        "out of the names.",
        grid_.place(table_.time.row));
  }

  /// Between spaces, the mark of a header "# time ERK" counts as a cell, which the rows lack.
  void take_off_comment_mark() {
    if (header_[0] != "#" || grid_.width(table_.time.row + 1) >= header_.size()) return;
    for (std::size_t row = table_.time.row + 1; row < grid_.rows(); ++row) {
      if (grid_.width(row) >= header_.size() && grid_.cell(row, 0) != "#") return;
    }
    header_ = header_.subspan(1);
    --table_.time.column;
  }

  /// Whether the lines so far leave a column beside the times without a name of its own.
  bool has_namesakes() const {
    std::set<std::string> seen;
    const std::vector<HeaderLine> lines = filled_lines(width_of_lines());
    for (std::size_t column = table_.time.column + 1; column < lines[0].size(); ++column) {
      std::string name;
      for (const HeaderLine& line : lines) name.append(line[column]) += '\n';
      if (!grid_.cell(last_line_ + 1, column).empty() && !seen.insert(name).second) return true;
    }
    return false;
  }

  std::size_t width_of_lines() const {
    std::size_t width = header_.size();
    for (std::size_t row = first_line_; row <= last_line_; ++row) {
      if (row != table_.time.row) width = std::max(width, grid_.width(row));
    }
    return width;
  }

  /// A name holds for the empty cells to its right, as a merged cell does.
  std::vector<HeaderLine> filled_lines(std::size_t width) const {
    std::vector<HeaderLine> lines;
    for (std::size_t row = first_line_; row <= last_line_; ++row) {
      HeaderLine& line = lines.emplace_back(width);
      for (std::size_t column = 0; column < width; ++column) {
        line[column] = grid_.cell(row, column);
        const bool follows_name = column > (row == table_.time.row ? table_.time.column + 1 : 0);
        if (line[column].empty() && follows_name && (row < last_line_ || row == first_line_))
          line[column] = line[column - 1];
      }
    }
    return lines;
  }

  bool goes_on_below() const {
    const std::size_t row = last_line_ + 1;
    const std::string_view cell = grid_.cell(row, table_.time.column);
    if (grid_.width(row) < 2 || !lone_text(grid_, row).empty() ||
        (cell != header_[table_.time.column] && cell.find_first_of("0123456789") != cell.npos))
      return false;
    if (cell.empty() && (has_namesakes() || grid_.width(row) > width_of_lines())) return true;
    return count_numbers(grid_, row) == 0 || cell == header_[table_.time.column];
  }

  void find_lines() {
    constexpr std::size_t most_lines = 4;
    while (last_line_ + 1 - first_line_ < most_lines && goes_on_below()) {
      const std::string_view unit = unit_in_row(grid_, {++last_line_, table_.time.column});
      if (!unit.empty()) table_.time_unit = unit;
    }
    const auto is_heading = [&](std::size_t row) {
      return grid_.width(row) > table_.time.column + 2 && lone_text(grid_, row).empty();
    };
    const auto names = header_.subspan(table_.time.column + 1);
    const bool names_repeat = std::set(names.begin(), names.end()).size() + 1 < names.size();
    while (names_repeat && first_line_ > 0 && last_line_ + 1 - first_line_ < most_lines && has_namesakes() &&
           is_heading(first_line_ - 1))
      grid_.mark_read(--first_line_);
  }

  /// Prism heads only the first of each name's replicates. 1 unless all names are equally far apart.
  std::size_t span_of_each_name() const {
    const auto names = header_.subspan(table_.time.column + 1);
    if (names.size() < 3 || names[0].empty() || grid_.cell(last_line_ + 1, table_.time.column + 2).empty())
      return 1;
    const std::size_t span =
        std::find_if_not(names.begin() + 1, names.end(), std::mem_fn(&std::string_view::empty)) -
        names.begin();
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (names[at].empty() == (at % span == 0)) return 1;
    }
    return span;
  }

  bool repeats_a_line(std::size_t row) const {
    for (std::size_t line = first_line_; line <= last_line_; ++line) {
      if (grid_.cell(row, 0) == grid_.cell(line, 0) && std::ranges::equal(grid_.row(row), grid_.row(line)))
        return true;
    }
    return false;
  }

  /// Results below the readings, such as "max" or "AUC", have no time and stand below an empty row.
  void leave_out_closing_rows() {
    std::vector<std::size_t>& rows = table_.rows;
    std::size_t end = rows.size();
    const auto is_worded = [&](std::size_t row) {
      const std::string_view cell = grid_.cell(row, table_.time.column);
      if (cell.find_first_of("0123456789") == cell.npos) return !folds_to(cell, {"inf"});
      return is_letter(cell[0]) && std::ranges::none_of(grid_.row(row), is_number_by_any_mark);
    };
    while (end > 1 && is_worded(rows[end - 1])) --end;
    if (end == rows.size() || !grid_.row_is_empty(rows[end] - 1)) return;
    table_.notes.push_back(
        fmt::format("{}: from here on the rows have no time, and were left out.", grid_.place(rows[end])));
    rows.resize(end);
  }

  /// From a column "time unit"; empty without one.
  std::string_view unit_in_column() const {
    const std::size_t column = std::ranges::find_if(header_, heads_time_units) - header_.begin();
    if (column == header_.size()) return {};
    const std::string_view unit = grid_.cell(table_.rows[0], column);
    for (const std::size_t row : table_.rows) {
      const std::string_view own = grid_.cell(row, column);
      if (seconds_per(own) && seconds_per(own) == seconds_per(unit)) continue;
      throw InputError(
          "{}: the unit \"{:.40}\" is not the first row's, or not s, min, h or d. Give all times in one "
          "unit.",
          grid_.place(row, column), own);
    }
    return unit;
  }

  void name_columns(std::size_t span, std::size_t width_of_rows) {
    std::size_t width = std::max(width_of_lines(), header_.size() + span - 1);
    table_.names.assign(header_.begin(), header_.end());
    if (first_line_ != last_line_ || span > 1) join_lines(filled_lines(width));
    width = std::max(width, width_of_rows);
    table_.names.resize(width);
    if (!table_.headings.empty()) table_.headings.resize(width);

    std::map<std::string_view, std::size_t> uses;
    for (std::size_t column = table_.time.column + 1; column < width; ++column) {
      if (!table_.names[column].empty()) ++uses[table_.names[column]];
    }
    const auto is_repeated = [&](const auto& name) { return name.second > (uses.size() > 1 ? 1U : 2U); };
    table_.has_replicates =
        first_line_ != last_line_ || 2 * std::ranges::count_if(uses, is_repeated) > std::ssize(uses);
  }

  /// The lowest line that tells columns apart gives the names, and those above it the headings. Lines that
  /// number replicates or say "mean" and "SD" are neither.
  void join_lines(const std::vector<HeaderLine>& lines) {
    const std::size_t width = lines[0].size();
    std::vector<std::size_t> columns;
    for (std::size_t column = table_.time.column + 1; column < width; ++column) {
      if (grid_.cell(table_.time.row, column) != header_[table_.time.column] &&
          (first_line_ == last_line_ || !lines.back()[column].empty() ||
           !grid_.cell(table_.time.row, column).empty()))
        columns.push_back(column);
    }
    std::vector<std::string> names(width), headings(width), statistics(width);
    for (const HeaderLine& line : lines) {
      HeaderLine cells;
      std::set<std::pair<std::string_view, std::string_view>> told_apart;
      for (const std::size_t column : columns) {
        if (!line[column].empty()) cells.push_back(line[column]);
        told_apart.emplace(headings[column], names[column]);
      }
      const bool is_first = std::ranges::all_of(names, &std::string::empty);
      const auto is_statistic = [](std::string_view cell) {
        return heads_average(cell) || heads_statistic(cell) || heads_bookkeeping(cell);
      };
      if (!is_first && (told_apart.size() == columns.size() || numbers_replicates(cells) ||
                        std::set(cells.begin(), cells.end()).size() == 1))
        continue;
      const bool has_statistics = !is_first && std::ranges::all_of(cells, is_statistic);
      for (const std::size_t column : columns) {
        if (line[column].empty() || (has_statistics && heads_average(line[column]))) continue;
        if (has_statistics) {
          statistics[column] = line[column];
        } else {
          headings[column] = spaced(headings[column], std::exchange(names[column], line[column]));
        }
      }
    }
    table_.names.resize(width);
    for (const std::size_t column : columns) {
      table_.names[column] = statistics[column].empty() ? names[column] : statistics[column];
    }
    for (std::size_t column = 0; column < table_.time.column; ++column) {
      if (table_.names[column].empty()) table_.names[column] = lines.back()[column];
    }
    if (!std::ranges::all_of(headings, &std::string::empty)) table_.headings = std::move(headings);
  }

  const Grid& grid_;
  /// The line with the times' header.
  std::span<const std::string_view> header_;
  TableOutline table_;
  std::size_t first_line_, last_line_;
};

}  // namespace

TableOutline outline_table(const Grid& grid, CellAddress time, std::string_view chosen) {
  TableOutline table = Outliner(grid, time).outline();
  if (is_doubtful_time_header(grid.cell(time.row, time.column), chosen)) {
    table.notes.push_back(
        fmt::format("Column \"{}\" was taken as the time. To choose another, set time under [columns].",
                    table.names[time.column]));
  }
  return table;
}

std::vector<std::string_view> take_titles(const Grid& grid, CellAddress key, std::vector<std::size_t>& rows) {
  const auto is_title = [&](std::size_t row) {
    return grid.width(row) <= key.column + 2 && !lone_text(grid, row).empty();
  };
  if (std::ranges::none_of(rows, is_title) || is_title(rows.back())) return {};
  std::string_view title;
  for (std::size_t row = key.row; row > 0 && title.empty() && row + 2 > key.row;)
    title = lone_text(grid, --row);
  std::vector<std::string_view> titles;
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!is_title(rows[i])) {
      kept.push_back(rows[i]);
      titles.push_back(title);
    } else if (kept.empty() || grid.cell(rows[i + 1], key.column) == grid.cell(kept[0], key.column)) {
      title = lone_text(grid, rows[i]);
    } else {
      return {};
    }
  }
  if (titles[0].empty()) return {};
  rows = std::move(kept);
  return titles;
}

}  // namespace kinetrace
