#include "adapters/tables/measured_columns.hpp"

#include <cmath>

#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/derived_values.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/table_times.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// The name, folded, without the first of its words that passes the test. Nothing if none does.
template <class Test>
std::optional<std::string> without_word(std::string_view name, const Test& test) {
  const auto words = words_of(name);
  const auto word = std::ranges::find_if(words, test);
  if (word == words.end()) return {};
  return folded(std::string(name).erase(word->data() - name.data(), word->size()));
}

/// "norm ERK" beside "ERK", or "ERK upper" beside "ERK mean". `quantities` are the columns' folded names,
/// also without a word such as "mean".
bool restates_another(std::string_view name, const std::set<std::string>& quantities) {
  const auto quantity = without_word(name, [](std::string_view word) {
    return is_one_of(word, {"norm", "normalized", "normalised", "log", "log2", "log10", "lower", "upper",
                            "min", "max", "ci"});
  });
  return quantity && quantities.contains(*quantity);
}

/// Where a tracked cell is, and its size and shape.
bool heads_geometry(std::string_view name) {
  return is_one_of(name, {"x", "y", "z"}) ||
         has_word(name, {"position", "location", "centroid", "area", "radius", "perimeter", "eccentricity",
                         "solidity", "circularity"});
}

/// MetaFluor heads the first ratio of its seventh region "R7 R1".
bool heads_ratio(std::string_view name) {
  const auto words = words_of(name);
  return name.find('/') != name.npos ||
         has_word(name, {"ratio", "norm", "normalized", "normalised", "relative", "fret", "cn", "nc"}) ||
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

/// People work things out beside a table, beyond an empty column.
bool is_past_a_gap(const ColumnSearch& search, std::size_t column) {
  while (column > search.table.time.column && search.header[--column].empty()) {
    if (search.cells.is_empty(column)) return true;
  }
  return false;
}

}  // namespace

bool holds_readings(const ColumnSearch& search, std::size_t column) {
  const std::string_view name = search.header[column];
  if (name.empty() || name.starts_with("Unnamed: ")) {
    if (column == 0 || !search.cells.has_numbers(column) || is_past_a_gap(search, column)) return false;
    throw InputError("{}: this column has no name. Name it.",
                     search.grid.place(search.table.time.row, column));
  }
  const auto starts_with_number = [](std::string_view cell) {
    // A name may start with a digit too: "4EBP1", "02_EGF".
    const std::size_t letter = std::ranges::find_if(cell, is_letter) - cell.begin();
    const bool is_name =
        cell.find('_') != cell.npos ||
        (cell.find_first_of("0123456789", letter) != cell.npos && !is_number_by_any_mark(cell));
    return cell.find_first_of("0123456789") < 3 && letter > 0 && !is_name &&
           parse_date_time_s(cell).empty() && (cell.find(':') == cell.npos || !parse_time_of_day_s(cell));
  };
  const auto is_text = [](std::string_view cell) { return !try_marked_value(cell); };
  const auto is_fraction = [&](std::string_view cell) {
    const double number = search.grid.try_number(cell).value_or(0);
    return number != std::floor(number);
  };
  const auto is_large = [&](std::string_view cell) {
    return search.grid.try_number(cell) > search.table.rows.size();
  };
  const bool may_be_value = folds_to(name, {"reading", "measurement"}) &&
                            (search.columns_left().size() == 1 || search.cells.any(column, is_large));
  if (heads_bookkeeping(name) && !may_be_value && !search.cells.any(column, is_fraction)) return false;
  return !heads_no_readings(name) && !heads_series(name) && !heads_wavelengths(name) &&
         !(name.size() > 1 && time_header_unit(name)) &&
         !(words_of(name).size() > 1 && table_time_unit(name)) &&
         (search.cells.any(column, starts_with_number) || !search.cells.any(column, is_text));
}

bool holds_few_doses(const TableOutline& table, const ColumnCells& cells, std::size_t column) {
  return has_word(table.names[column], {"dose", "conc", "concentration", "input"}) &&
         2 * cells.distinct(column).size() <= table.rows.size();
}

void keep_measured_columns(const Grid& grid, const TableOutline& table, const ColumnCells& cells,
                           std::span<const std::size_t> labels, std::vector<std::size_t>& readings) {
  std::vector<std::size_t> measured;
  std::set<std::string> quantities;
  for (const std::size_t column : readings) {
    quantities.insert(folded(table.names[column]));
    if (const auto quantity = without_word(table.names[column], heads_average)) quantities.insert(*quantity);
  }
  const bool are_tracks = std::ranges::any_of(labels, [&](std::size_t label) {
    return has_word(table.names[label], {"track", "trackid", "object", "particle", "roi"}) ||
           folds_to(table.names[label], {"cell", "cellid"});
  });
  for (const std::size_t column : readings) {
    const std::string_view name = table.names[column];
    const bool describes_series = holds_few_doses(table, cells, column) || cells.describes_courses(column) ||
                                  (!labels.empty() && cells.holds_steady(column, labels, 1));
    const auto has_number = [&](std::size_t row) { return grid.try_number(row, column).has_value(); };
    const bool is_flat_condition =
        (names_a_control(name) || describes_condition(name)) && std::ranges::any_of(table.rows, has_number);
    const bool is_rough_clock =
        has_word(name, {"day", "days", "hour", "hours", "minutes", "seconds"}) && cells.follows_times(column);
    const bool is_other = cells.is_a_clock(column) || is_rough_clock || restates_another(name, quantities) ||
                          (are_tracks && heads_geometry(name)) || (describes_series && !is_flat_condition) ||
                          (heads_average(name) && cells.averages(column, measured));
    if (!is_other) measured.push_back(column);
  }
  if (!measured.empty()) readings = std::move(measured);
  refuse_unnamed_inputs(grid, table, cells, readings);
}

void replace_sources_of_ratios(const TableOutline& table, const ColumnCells& cells,
                               std::vector<std::size_t>& readings, std::vector<std::string>& notes) {
  std::set<std::size_t> replaced;
  for (std::size_t at = 2; at < readings.size(); ++at) {
    const std::string& name = table.names[readings[at]];
    if (!heads_ratio(name)) continue;
    const auto before = std::span(readings).first(at).last(std::min(at, most_formula_sources));
    const std::vector<std::size_t> nearest_first(before.rbegin(), before.rend());
    try_pairs_of_sources(nearest_first, [&](std::size_t dividend, std::size_t divisor) {
      if (!cells.divides(readings[at], dividend, divisor)) return false;
      if (replaced.empty())
        notes.push_back(replacement_note(name, table.names[dividend], "divided by", table.names[divisor]));
      replaced.insert({dividend, divisor});
      return true;
    });
  }
  std::erase_if(readings, [&](std::size_t column) { return replaced.contains(column); });
}

void leave_out_pcr_cycles(const Grid& grid, const TableOutline& table, std::vector<std::size_t>& readings) {
  if (readings.empty()) return;
  const std::size_t first = readings[0];
  std::erase_if(readings, [&](std::size_t column) {
    const std::string& name = table.names[column];
    return has_word(name, {"ct", "cq", "dct", "dcq", "ddct", "ddcq", "deltact"}) && !name.starts_with('2');
  });
  if (!readings.empty()) return;
  throw InputError(
      "{0}: \"{1}\" counts PCR cycles, which fall as the amount rises. Add a column of amounts, such as "
      "2^-ddCt. "
      "If it holds amounts, set \"{1}\" = \"readings\" under [table_columns] in the settings.",
      grid.place(table.time.row, first), table.names[first]);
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
