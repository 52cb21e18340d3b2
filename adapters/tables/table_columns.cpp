#include "adapters/tables/table_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "adapters/tables/channel_columns.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/measured_columns.hpp"
#include "adapters/tables/series_columns.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/units.hpp"

namespace kinetrace {
namespace {

/// What the settings say comes before any guess.
void take_as_set(ColumnSearch& search) {
  TableColumns& found = search.found;
  for (const auto& [name, meaning] : search.options.table_columns) {
    const OptionalColumn column = search.take_named({folded(name)});
    if (!column) {
      found.notes.push_back(
          fmt::format("The table has no column \"{}\", which [table_columns] names.", name));
    } else if (const auto input = input_name(meaning)) {
      found.inputs.emplace_back(*column, *input);
    } else if (meaning == "series") {
      found.names.push_back(*column);
    } else if (meaning == "channel") {
      found.channel = column;
    } else if (meaning == "readings") {
      found.readings.push_back(*column);
    }
  }
  std::ranges::sort(found.readings);
  std::ranges::sort(found.names);
}

/// Tables side by side each have their column of times, which a program may have numbered: "time.1".
void take_copies_of_times(ColumnSearch& search) {
  const std::size_t time = search.table.time.column;
  for (const std::size_t column : search.columns_left()) {
    if (column <= time + 1 || column + 1 == search.header.size() ||
        folded(without_number(search.header[column])) != folded(without_number(search.header[time])))
      continue;
    if (!search.cells.copies(search.take(column), time)) {
      throw InputError(
          "{}: a second column of times, which are not those of the first. Put the tables below one "
          "another, with a column \"series\".",
          search.grid.place(search.table.time.row, column));
    }
  }
}

void check_names(const ColumnSearch& search) {
  std::set<std::string_view> seen;
  for (const std::size_t column : search.columns_left()) {
    const std::string_view name = search.header[column];
    if (name.empty() || seen.insert(name).second || heads_no_readings(name)) continue;
    if (search.table.has_replicates) continue;
    throw InputError("{}: a second column \"{}\". Rename it, or give replicates rows of their own.",
                     search.grid.place(search.table.time.row, column), name);
  }
}

/// Instruments head the numbers of their cycles "Reading" or "Measurement" too.
OptionalColumn value_column(const ColumnSearch& search) {
  const OptionalColumn value = search.first_named({"value", "reading", "measurement", "intensity"});
  if (!value || search.found.channel || !heads_bookkeeping(search.header[*value]) ||
      !search.cells.counts_reads(*value))
    return value;
  const auto is_rival = [&](std::size_t column) {
    return column != *value && search.cells.has_numbers(column) && holds_readings(search, column);
  };
  return std::ranges::any_of(search.columns_left(), is_rival) ? search.first_named({"intensity"}) : value;
}

void take_doses(ColumnSearch& search) {
  for (std::size_t column = 0; column < search.header.size(); ++column) {
    if (search.taken[column] && std::ranges::count(search.found.names, column) == 0) continue;
    const auto [name, unit] = name_and_unit(search.header[column]);
    if (!dose_unit(unit) || dose_unit(unit)->base == "%" || heads_doses(search.header[column]) ||
        !search.holds_steady(column))
      continue;
    search.found.inputs.emplace_back(search.take(column), fmt::format("stim:{}", name));
    search.found.notes.push_back(
        fmt::format("Column \"{0}\" holds steady in each series, so it was taken as the dose of stim:{1}. "
                    "If it was measured, head "
                    "it \"{1}\"; if it is an inhibitor, inhibit:TARGET.",
                    search.header[column], name));
  }
}

void take_readings(ColumnSearch& search) {
  TableColumns& found = search.found;
  const std::vector<std::size_t> as_set = std::exchange(found.readings, {});
  for (const std::size_t column : search.columns_left()) {
    if (holds_readings(search, column)) found.readings.push_back(column);
  }
  if (found.readings.empty() && as_set.empty())
    throw InputError("{}: no column holds readings. Add a column for each species.",
                     search.grid.place(search.table.time.row));
  if (!found.series) {
    if (found.channel) leave_out_pcr_cycles(search);
    keep_measured_columns(search.grid, search.table, search.cells, search.series_labels(), found.readings);
    replace_sources_of_ratios(search.table, search.cells, found.readings, found.notes);
  }
  leave_out_summaries_of_cells(search.table, found.readings);
  found.readings.insert(found.readings.end(), as_set.begin(), as_set.end());
  std::ranges::sort(found.readings);
}

void name_readings(ColumnSearch& search) {
  TableColumns& found = search.found;
  NamedReadings readings{.place = search.grid.place(search.table.time.row),
                         .names_are = search.options.names_are,
                         .has_series_column = found.series.has_value(),
                         .has_labels = !found.names.empty() || !found.courses.empty()};
  for (const std::size_t column : found.readings) {
    readings.names.emplace_back(search.header[column]);
    if (!search.table.headings.empty()) readings.headings.emplace_back(search.table.headings[column]);
  }
  if (found.channel && (readings.names.size() == 1 || std::ranges::all_of(readings.names, heads_replicate))) {
    found.across.places.resize(readings.names.size());
    return;
  }
  found.across = interpret_names(readings, found.notes);
  found.names_wells = found.names_wells || found.across.are_wells;
  // Beside wells that are read once at each time, a label names a stage of the run.
  if (found.across.are_wells && !found.series &&
      std::ranges::adjacent_find(search.times, std::greater_equal()) == search.times.end()) {
    for (const std::size_t column : std::exchange(found.names, {})) search.taken[column] = false;
    found.group = found.condition = found.culture = std::nullopt;
  }
  if (!found.channel || found.across.species.size() == 1) return;
  // Beside several quantities, "species" is the organism in which they were measured.
  const std::size_t column = *std::exchange(found.channel, std::nullopt);
  if (!search.parts_replicates(column)) return;
  if (folds_to(search.header[column], {"species"})) return take_as_label(search, column);
  throw InputError(
      "{0}: \"{1}\" names what was measured, but its values may be in any of {2}. Choose one under "
      "[table_columns] in the settings, as in \"{3}\" = \"readings\".",
      readings.place, search.header[column], quoted_few(readings.names), readings.names[0]);
}

void note_guesses(ColumnSearch& search) {
  TableColumns& found = search.found;
  std::vector<std::string> notes;
  for (const std::size_t column : search.guessed_labels) {
    if (!search.taken[column]) continue;
    notes.push_back(fmt::format("Column \"{}\" was taken to tell series apart.{}", search.header[column],
                                search.cells.has_numbers(column) ? input_advice : ""));
  }
  if (search.courses_column) {
    notes.push_back(fmt::format("Series were told apart by the names under \"{}\", as \"{}\" from \"{}\".",
                                search.header[*search.courses_column], found.courses.back(),
                                search.grid.cell(search.table.rows.back(), *search.courses_column)));
  }
  if (found.channel && !found.series && search.is_channel_guessed) {
    notes.push_back(
        fmt::format("Column \"{0}\" was taken to name the species. If it tells series apart, set \"{0}\" = "
                    "\"series\" under "
                    "[table_columns].",
                    search.header[*found.channel]));
  }
  found.notes.insert(found.notes.begin(), notes.begin(), notes.end());
}

void note_columns_left(ColumnSearch& search) {
  std::vector<std::string> left;
  for (const std::size_t column : search.columns_left()) {
    const std::string_view name = search.header[column];
    if (std::ranges::binary_search(search.found.readings, column) || name.starts_with("Unnamed: ")) continue;
    if (heads_doses(name)) {
      search.found.notes.push_back(
          fmt::format("Column \"{}\" holds no readings and was left out.{}", name, input_advice));
    } else if (!name.empty() || (column > 0 && !search.cells.is_empty(column))) {
      left.push_back(name.empty() ? fmt::format("column {}", column + 1) : std::string(name));
    }
  }
  if (left.empty()) return;
  search.found.notes.push_back(
      fmt::format("These columns were not taken as readings: \"{}\".", fmt::join(left, "\", \"")));
}

}  // namespace

TableColumns find_table_columns(const Grid& grid, const TableOutline& table, std::span<const double> times,
                                const LoadOptions& options) {
  ColumnSearch search{grid, table, times, options};
  TableColumns& found = search.found;
  search.take(table.time.column);
  take_as_set(search);
  take_copies_of_times(search);
  check_names(search);
  take_named_labels(search);
  take_petab_labels(search);
  for (const std::size_t column : search.columns_left()) {
    if (const auto input = input_name(search.header[column]))
      found.inputs.emplace_back(search.take(column), *input);
    if (heads_time_units(search.header[column])) search.take(column);
  }
  const OptionalColumn value = found.readings.empty() ? value_column(search) : std::nullopt;
  if (!found.channel) take_channel(search, value.has_value());
  if (found.channel) found.flag = search.take_named({"flag"});
  if (found.channel && value) found.readings = {search.take(*value)};
  if (!found.series) {
    take_other_labels(search);
    take_courses_from_samples(search);
  }
  // A series that was repeated in another batch is another series.
  if (found.batch && search.parts_replicates(*found.batch)) found.names.push_back(*found.batch);
  take_doses(search);
  if (!found.channel || found.readings.empty()) take_readings(search);
  if (!found.channel) take_label_as_channel(search);
  name_readings(search);
  note_guesses(search);
  note_columns_left(search);
  for (const std::size_t column : found.names) {
    if (const auto row = search.cells.row_without_label(column))
      refuse_empty_label(search.grid, search.table.time.row, {*row, column});
  }
  return std::move(found);
}

}  // namespace kinetrace
