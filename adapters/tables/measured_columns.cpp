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

bool is_bound(std::string_view word) { return is_one_of(word, {"lower", "upper", "min", "max"}); }

/// The columns such as "norm ERK" beside "ERK", or "ERK upper" beside "ERK mean". A bound comes with a mean
/// or with another bound, unlike the complex "MYC MAX".
std::set<std::size_t> restatements(const TableOutline& table, std::span<const std::size_t> readings) {
  std::set<std::string> quantities;
  std::multiset<std::string> summaries;
  for (const std::size_t column : readings) {
    const std::string& name = table.names[column];
    quantities.insert(folded(name));
    if (const auto averaged = without_word(name, heads_average))
      summaries.insert(*quantities.insert(*averaged).first);
    if (const auto bounded = without_word(name, is_bound)) summaries.insert(*bounded);
  }
  std::set<std::size_t> found;
  for (const std::size_t column : readings) {
    auto quantity = without_word(table.names[column], is_bound);
    if (!quantity || summaries.count(*quantity) < 2) {
      quantity = without_word(table.names[column], [](std::string_view word) {
        return is_one_of(word, {"norm", "normalized", "normalised", "log", "log2", "log10", "ci"});
      });
    }
    if (quantity && quantities.contains(*quantity)) found.insert(column);
  }
  return found;
}

/// Where a tracked cell is, and its size and shape. "pERK area" names something else too, and was measured.
bool heads_geometry(std::string_view name) {
  const auto is_geometry = [](std::string_view word) {
    return is_one_of(word, {"x", "y", "z", "position", "location", "centroid", "area", "areashape", "radius",
                            "perimeter", "eccentricity", "solidity", "circularity"});
  };
  const auto words = words_of(name.substr(0, name.find_first_of("([")));
  return std::ranges::any_of(words, is_geometry) && std::ranges::all_of(words, [&](std::string_view word) {
           return is_geometry(word) || is_digit(word[0]) ||
                  is_one_of(word, {"cell", "cells", "nucleus", "nuclei", "nuclear", "nuc", "cytoplasm",
                                   "cytoplasmic", "cyto", "center", "centre", "mean", "median", "px", "um"});
         });
}

/// Beside other readings, "CT" may be a control, and "CQ" chloroquine, but their numbers are seldom all those
/// of cycles.
bool counts_pcr_cycles(const ColumnSearch& search, std::size_t column) {
  constexpr double fewest_cycles = 5, most_cycles = 50;
  const std::string& name = search.header[column];
  if (name.starts_with('2') || name.find("2^") != name.npos ||
      has_word(name, {"fold", "fc", "rq", "relative"}))
    return false;
  const auto is_no_cycle = [&](std::string_view cell) {
    const auto number = search.grid.try_number(cell);
    return number && (*number < fewest_cycles || *number > most_cycles);
  };
  return has_word(name, {"dct", "dcq", "ddct", "ddcq", "deltact"}) ||
         (has_word(name, {"ct", "cq"}) && (has_word(name, {"delta"}) || search.found.readings.size() == 1 ||
                                           !search.cells.any(column, is_no_cycle)));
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
  const std::set<std::size_t> restated = restatements(table, readings);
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
    const bool is_other = cells.is_a_clock(column) || is_rough_clock || restated.contains(column) ||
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

void leave_out_pcr_cycles(ColumnSearch& search) {
  std::vector<std::size_t>& readings = search.found.readings;
  if (readings.empty()) return;
  const std::size_t first = readings[0];
  std::erase_if(readings, [&](std::size_t column) { return counts_pcr_cycles(search, column); });
  if (!readings.empty()) return;
  throw InputError(
      "{0}: \"{1}\" counts PCR cycles, which fall as the amount rises. Add a column of amounts, such as "
      "2^-ddCt. If it holds amounts, set \"{1}\" = \"readings\" under [table_columns] in the settings.",
      search.grid.place(search.table.time.row, first), search.header[first]);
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
