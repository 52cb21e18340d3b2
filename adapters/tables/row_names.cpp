#include "adapters/tables/row_names.hpp"

#include <algorithm>
#include <set>

#include "adapters/tables/header_words.hpp"
#include "adapters/tables/reading_names.hpp"
#include "adapters/tables/table_times.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

std::string joined_cells(const Grid& grid, std::size_t row, std::span<const std::size_t> columns,
                         char joint) {
  std::string text;
  for (const std::size_t column : columns) {
    if (!text.empty() && !grid.cell(row, column).empty()) text += joint;
    text += grid.cell(row, column);
  }
  return text;
}

/// Species are measured in several series. Names that each stand in only one, under no heading that announces
/// species, are its animals or wells. So are numbers that count from 0 or 1.
bool names_samples(const Grid& grid, std::size_t header_row, const RowLabels& labels,
                   std::span<const std::size_t> rows, std::string_view names_are) {
  const auto is_announced = [&](std::size_t column) { return heads_channels(grid.cell(header_row, column)); };
  if (labels.series.empty() || std::ranges::any_of(labels.channel, is_announced)) return false;
  if (!names_are.empty()) return names_are == "conditions";
  if (is_one_of(joined_cells(grid, rows[0], labels.channel, '_'), {"0", "1"})) return true;
  std::map<std::string, std::string> series_of;
  std::set<std::string> all_series;
  for (const std::size_t row : rows) {
    const std::string series = joined_cells(grid, row, labels.series, ' ');
    if (series_of.try_emplace(joined_cells(grid, row, labels.channel, '_'), series).first->second != series)
      return false;
    all_series.insert(series);
  }
  return all_series.size() > 1;
}

bool is_tick(std::string_view cell) { return is_one_of(cell, {"", "x", "ok", "yes", "no", "true", "false"}); }

/// The first column before the times that plainly names species.
std::optional<std::size_t> species_column(const Grid& grid, const TimeRow& times, std::size_t first_row) {
  for (std::size_t column = 0; column < times.column; ++column) {
    if (surely_heads_channels(grid.cell(times.row, column)) ||
        names_a_phosphoprotein(grid.cell(first_row, column)))
      return column;
  }
  return {};
}

/// The forms and places of a protein are species of their own, although each protein has them all.
bool tells_forms_apart(std::string_view text) {
  return has_word(text, {"form", "isoform", "state", "modification", "phospho", "total", "compartment",
                         "fraction", "localization", "localisation", "nuclear", "nucleus", "cytosol",
                         "cytoplasm", "membrane", "mrna", "isotope", "isotopologue", "isotopomer"});
}

/// Each of a column's treatments goes with most species, and rows differ in nothing else. A site or a
/// description belongs to one protein, and a cluster's number only follows from the other names.
bool holds_treatments(const Grid& grid, const TimeRow& times, std::span<const std::size_t> rows,
                      std::size_t species, std::size_t column) {
  const std::string_view header = grid.cell(times.row, column);
  if (tells_forms_apart(header) || tells_forms_apart(grid.cell(rows[0], column))) return false;
  if (heads_sites(header) || surely_heads_channels(header) || heads_no_readings(header) ||
      is_tick(grid.cell(rows[0], column)))
    return false;
  const auto count_names = [&](const std::vector<std::size_t>& columns) {
    std::set<std::string> names;
    for (const std::size_t row : rows) names.insert(joined_cells(grid, row, columns, '\n'));
    return names.size();
  };
  std::vector<std::size_t> other_names;
  for (std::size_t other = 0; other < times.column; ++other) {
    if (other != column && !grid.try_number(rows[0], other)) other_names.push_back(other);
  }
  const std::size_t all_species = count_names({species}), treatments = count_names({column});
  return all_species > 1 && treatments > 1 &&
         3 * count_names({species, column}) > 2 * all_species * treatments &&
         3 * count_names(other_names) <= 2 * rows.size();
}

/// A long list of sites has a few names twice. Many namesakes are replicates or conditions without a label.
void number_namesakes(const Grid& grid, std::span<const std::size_t> rows, std::vector<RowName>& names,
                      std::vector<std::string>& notes) {
  std::map<std::pair<std::string, std::string>, std::size_t> uses;
  std::vector<std::size_t> repeats;
  for (std::size_t at = 0; at < names.size(); ++at) {
    const std::size_t count = ++uses[{names[at].series, names[at].channel}];
    if (count == 1) continue;
    repeats.push_back(at);
    names[at].channel += fmt::format(" ({})", count);
  }
  if (repeats.empty()) return;
  if (3 * repeats.size() >= names.size()) {
    throw InputError(
        "{}: this name stands in an earlier row. Give each row its own name, or add a column \"replicate\" "
        "or \"series\".",
        grid.place(rows[repeats[0]]));
  }
  notes.push_back(fmt::format("Rows with the same name were kept apart and numbered, such as \"{}\".",
                              names[repeats[0]].channel));
}

}  // namespace

RowLabels find_row_labels(const Grid& grid, const TimeRow& times, std::span<const std::size_t> rows,
                          std::span<const std::string_view> titles, std::string_view names_are) {
  const auto species = species_column(grid, times, rows[0]);
  RowLabels labels;
  std::vector<std::size_t> others;
  for (std::size_t column = 0; column < times.column; ++column) {
    const std::string_view header = grid.cell(times.row, column);
    const auto words = words_of(header);
    // "ID" and "Protein ID" name a row.
    const bool is_series = heads_series(header) && !table_time_unit(header) && !is_one_of(words[0], {"id"}) &&
                           !heads_channels(words[0]);
    const bool is_treatment = !is_series && species && names_are != "species" &&
                              holds_treatments(grid, times, rows, *species, column);
    if (is_treatment) labels.guessed_series = column;
    (is_series || is_treatment ? labels.series : others).push_back(column);
  }
  const auto are_distinct = [&] {
    std::set<std::pair<std::string, std::string>> seen;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const std::string series =
          spaced(titles.empty() ? "" : titles[at], joined_cells(grid, rows[at], labels.series, ' '));
      if (!seen.emplace(series, joined_cells(grid, rows[at], labels.channel, '_')).second) return false;
    }
    return true;
  };
  constexpr std::size_t most_name_parts = 4;
  for (const std::size_t column : others) {
    // Numbers count rows, or are readings under a header that is no time.
    const auto is_number = [&](std::size_t row) { return grid.try_number(row, column).has_value(); };
    if (others.size() > 1 && !heads_channels(grid.cell(times.row, column)) &&
        std::ranges::all_of(rows, is_number))
      continue;
    // Ticks and remarks are no part of a name.
    const auto is_ticked = [&](std::size_t row) { return is_tick(grid.cell(row, column)); };
    if (others.size() > 1 && !heads_channels(grid.cell(times.row, column)) &&
        (heads_no_readings(grid.cell(times.row, column)) || std::ranges::all_of(rows, is_ticked)))
      continue;
    labels.channel.push_back(column);
    if (labels.channel.size() == most_name_parts || are_distinct()) break;
  }
  if (!labels.channel.empty() && names_samples(grid, times.row, labels, rows, names_are)) {
    labels.guessed_series = labels.channel[0];
    std::ranges::move(std::exchange(labels.channel, {}), std::back_inserter(labels.series));
  }
  return labels;
}

std::vector<RowName> name_rows(const Grid& grid, const TimeRow& first, std::span<const std::size_t> rows,
                               std::span<const std::string_view> titles, const RowLabels& labels,
                               const LoadOptions& options, std::vector<std::string>& notes) {
  std::vector<RowName> names;
  for (const std::size_t row : rows) {
    names.push_back(
        {joined_cells(grid, row, labels.series, ' '), joined_cells(grid, row, labels.channel, '_')});
    if (!labels.series.empty() && names.back().series.empty())
      refuse_empty_label(grid, first.row, {row, labels.series[0]});
    if (labels.channel.empty()) names.back().channel = "value";
    if (names.back().channel.empty()) throw InputError("{}: this row has no name. Name it.", grid.place(row));
  }
  if (labels.guessed_series && options.names_are.empty()) {
    notes.push_back(
        fmt::format("Names such as \"{}\" were taken to tell series apart. If they tell species apart, give "
                    "--names-are species.",
                    grid.cell(rows[0], *labels.guessed_series)));
  }
  ReadingNames meant{.species = {"value"}};
  const auto is_announced = [&](std::size_t column) { return heads_channels(grid.cell(first.row, column)); };
  if (labels.channel.empty()) {
    meant.series = {names[0].series};
  } else if (labels.series.empty() && std::ranges::none_of(labels.channel, is_announced)) {
    NamedReadings readings{.place = grid.place(rows[0]), .names_are = options.names_are};
    for (const RowName& name : names) readings.names.emplace_back(name.channel);
    meant = interpret_names(std::move(readings), notes);
    for (std::size_t at = 0; at < names.size(); ++at)
      names[at] = {meant.series.empty() ? "" : meant.series[meant.places[at].series],
                   meant.species[meant.places[at].species]};
  } else {
    meant.species.clear();
    if (options.names_are.empty() && std::ranges::none_of(labels.channel, is_announced)) {
      notes.push_back(
          fmt::format("Names such as \"{}\" were taken as species. If they are conditions or samples, give "
                      "--names-are conditions.",
                      names[0].channel));
    }
  }
  const bool titles_are_species = titles_name_species(titles, meant, notes);
  for (std::size_t at = 0; at < titles.size(); ++at) {
    if (titles_are_species) {
      names[at].channel = titles[at];
    } else {
      names[at].series = spaced(titles[at], names[at].series);
    }
  }
  if (meant.series.empty()) number_namesakes(grid, rows, names, notes);
  return names;
}

}  // namespace kinetrace
