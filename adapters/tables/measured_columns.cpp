#include "adapters/tables/measured_columns.hpp"

#include "adapters/tables/header_words.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// "norm ERK" beside "ERK".
bool rescales_another(std::string_view name, const std::set<std::string>& folded_names) {
  const auto words = words_of(name);
  const auto is_scaling = [](std::string_view word) {
    return is_one_of(word, {"norm", "normalized", "normalised", "log", "log2", "log10"});
  };
  const auto scaling = std::ranges::find_if(words, is_scaling);
  if (scaling == words.end() || words.size() < 2) return false;
  return folded_names.contains(
      folded(std::string(name).erase(scaling->data() - name.data(), scaling->size())));
}

/// MetaFluor heads the first ratio of its seventh region "R7 R1".
bool heads_ratio(std::string_view name) {
  const auto words = words_of(name);
  return name.find('/') != name.npos || has_word(name, {"ratio", "norm", "normalized", "normalised"}) ||
         (words.size() == 2 && std::ranges::count(words, "R", without_number) == 2);
}

/// Leaving out an input would mislead as much as taking it for a species.
void refuse_unnamed_inputs(const Grid& grid, const TableOutline& table, const ColumnCells& cells,
                           std::span<const std::size_t> readings) {
  const auto is_stepped = [&](std::size_t column) { return cells.moves_in_steps(column); };
  const auto stepped = std::ranges::find_if(readings, is_stepped);
  if (stepped == readings.end() || std::ranges::all_of(readings, is_stepped)) return;
  if (cells.has_one_time()) {
    throw InputError(
        "{}: \"{}\" is the same in every row, so this is no time course. If another column holds the times, "
        "set time = \"ITS HEADER\" under [columns] in the settings.",
        grid.place(table.time.row, table.time.column), table.names[table.time.column]);
  }
  throw InputError(
      "{0}: \"{1}\" goes from one level to another as an input does. Say what it is under [table_columns] "
      "in the settings: \"{1}\" = \"stim:NAME\", \"inhibit:NAME\", \"ignore\" or \"readings\".",
      grid.place(table.time.row, *stepped), table.names[*stepped]);
}

}  // namespace

bool holds_few_doses(const TableOutline& table, const ColumnCells& cells, std::size_t column) {
  return has_word(table.names[column], {"dose", "conc", "concentration", "input"}) &&
         2 * cells.distinct(column).size() <= table.rows.size();
}

void keep_measured_columns(const Grid& grid, const TableOutline& table, const ColumnCells& cells,
                           std::span<const std::size_t> labels, std::vector<std::size_t>& readings) {
  std::vector<std::size_t> measured;
  std::set<std::string> folded_names;
  for (const std::size_t column : readings) folded_names.insert(folded(table.names[column]));
  for (const std::size_t column : readings) {
    const std::string_view name = table.names[column];
    const bool describes_series = holds_few_doses(table, cells, column) || cells.describes_courses(column) ||
                                  (!labels.empty() && cells.holds_steady(column, labels, 1));
    const auto has_number = [&](std::size_t row) { return grid.try_number(row, column).has_value(); };
    const bool is_flat_condition =
        (names_a_control(name) || describes_condition(name)) && std::ranges::any_of(table.rows, has_number);
    const bool is_rough_clock =
        has_word(name, {"day", "days", "hour", "hours", "minutes", "seconds"}) && cells.follows_times(column);
    const bool is_other = cells.is_a_clock(column) || is_rough_clock ||
                          rescales_another(name, folded_names) || (describes_series && !is_flat_condition) ||
                          (heads_average(name) && cells.averages(column, measured));
    if (!is_other) measured.push_back(column);
  }
  if (!measured.empty()) readings = std::move(measured);
  refuse_unnamed_inputs(grid, table, cells, readings);
}

void replace_sources_of_ratios(const TableOutline& table, const ColumnCells& cells,
                               std::vector<std::size_t>& readings, std::vector<std::string>& notes) {
  constexpr std::size_t most_sources = 12;
  std::set<std::size_t> replaced;
  for (std::size_t at = 2; at < readings.size(); ++at) {
    const std::string& name = table.names[readings[at]];
    if (!heads_ratio(name)) continue;
    const auto sources = std::span(readings).first(at).last(std::min(at, most_sources));
    // The nearest columns are tried first.
    for (std::size_t pair = sources.size() * sources.size(); pair-- > 0;) {
      const std::size_t dividend = sources[pair / sources.size()], divisor = sources[pair % sources.size()];
      if (dividend == divisor || !cells.divides(readings[at], dividend, divisor)) continue;
      if (replaced.empty())
        notes.push_back(fmt::format("\"{}\" is \"{}\" divided by \"{}\", so it is analysed in their place.",
                                    name, table.names[dividend], table.names[divisor]));
      replaced.insert({dividend, divisor});
      break;
    }
  }
  std::erase_if(readings, [&](std::size_t column) { return replaced.contains(column); });
}

void leave_out_summaries_of_cells(const TableOutline& table, std::vector<std::size_t>& readings) {
  std::vector<std::size_t> cells = readings;
  std::erase_if(cells, [&](std::size_t column) {
    return heads_average(table.names[column]) ||
           folds_to(table.names[column], {"err", "error", "background", "bg"});
  });
  const auto is_numbered = [&](std::size_t column) { return heads_numbered_series(table.names[column]); };
  if (cells.size() > 1 && std::ranges::all_of(cells, is_numbered)) readings = std::move(cells);
}

}  // namespace kinetrace
