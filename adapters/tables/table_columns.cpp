#include "adapters/tables/table_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/column_cells.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/measured_columns.hpp"
#include "adapters/tables/petab.hpp"
#include "adapters/tables/table_times.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/units.hpp"

namespace kinetrace {
namespace {

constexpr std::string_view input_advice = " If it is an input, head it stim:NAME or inhibit:NAME.";

class ColumnFinder {
 public:
  ColumnFinder(const Grid& grid, const TableOutline& table, std::span<const double> times,
               const LoadOptions& options)
      : grid_(grid),
        table_(table),
        options_(options),
        times_(times),
        cells_(grid, table, times),
        taken_(header_.size()) {
    taken_[table.time.column] = true;
  }

  TableColumns find() && {
    take_as_set();
    take_copies_of_times();
    check_names();
    take_named_labels();
    take_petab_labels();
    for (const std::size_t column : columns_left()) {
      if (const auto input = input_name(header_[column])) found_.inputs.emplace_back(take(column), *input);
      if (heads_time_units(header_[column])) take(column);
    }
    const OptionalColumn value = found_.readings.empty() ? value_column() : std::nullopt;
    if (!found_.channel) take_channel(value.has_value());
    if (found_.channel) found_.flag = take_named({"flag"});
    if (found_.channel && value) found_.readings = {take(*value)};
    if (!found_.series) {
      take_other_labels();
      take_courses_from_samples();
    }
    // A series that was repeated in another batch is another series.
    if (found_.batch && parts_replicates(*found_.batch)) found_.names.push_back(*found_.batch);
    take_doses();
    if (!found_.channel || found_.readings.empty()) take_readings();
    if (!found_.channel) take_label_as_channel();
    name_readings();
    note_guesses();
    note_columns_left();
    for (const std::size_t column : found_.names) {
      if (const auto row = cells_.row_without_label(column)) refuse_empty_label(grid_, head_, {*row, column});
    }
    return std::move(found_);
  }

 private:
  /// What the settings say comes before any guess.
  void take_as_set() {
    for (const auto& [name, meaning] : options_.table_columns) {
      const OptionalColumn column = take_named({folded(name)});
      if (!column) {
        found_.notes.push_back(
            fmt::format("The table has no column \"{}\", which [table_columns] names.", name));
      } else if (const auto input = input_name(meaning)) {
        found_.inputs.emplace_back(*column, *input);
      } else if (meaning == "series") {
        found_.names.push_back(*column);
      } else if (meaning == "channel") {
        found_.channel = column;
      } else if (meaning == "readings") {
        found_.readings.push_back(*column);
      }
    }
    std::ranges::sort(found_.readings);
    std::ranges::sort(found_.names);
  }

  /// Tables side by side each have their column of times, which a program may have numbered: "time.1".
  void take_copies_of_times() {
    const std::size_t time = table_.time.column;
    for (const std::size_t column : columns_left()) {
      if (column <= time + 1 || column + 1 == header_.size() ||
          folded(without_number(header_[column])) != folded(without_number(header_[time])))
        continue;
      if (!cells_.copies(take(column), time)) {
        throw InputError(
            "{}: a second column of times, which are not those of the first. Put the tables below one "
            "another, with a column \"series\".",
            grid_.place(head_, column));
      }
    }
  }

  void check_names() const {
    std::set<std::string_view> seen;
    for (const std::size_t column : columns_left()) {
      const std::string_view name = header_[column];
      if (name.empty() || seen.insert(name).second || heads_no_readings(name)) continue;
      if (table_.has_replicates) continue;
      throw InputError("{}: a second column \"{}\". Rename it, or give replicates rows of their own.",
                       grid_.place(head_, column), name);
    }
  }

  std::vector<std::size_t> columns_left() const {
    std::vector<std::size_t> left;
    for (std::size_t column = 0; column < header_.size(); ++column) {
      if (!taken_[column]) left.push_back(column);
    }
    return left;
  }

  OptionalColumn first_named(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      for (const std::size_t column : columns_left()) {
        if (folded(header_[column]) == name) return column;
      }
    }
    return {};
  }

  std::size_t take(std::size_t column) {
    taken_[column] = true;
    return column;
  }

  OptionalColumn take_named(std::initializer_list<std::string_view> names) {
    const OptionalColumn column = first_named(names);
    return column ? OptionalColumn(take(*column)) : std::nullopt;
  }

  /// Instruments head the numbers of their cycles "Reading" or "Measurement" too.
  OptionalColumn value_column() const {
    const OptionalColumn value = first_named({"value", "reading", "measurement", "intensity"});
    if (!value || found_.channel || !heads_bookkeeping(header_[*value]) || !cells_.counts_reads(*value))
      return value;
    const auto is_rival = [&](std::size_t column) {
      return column != *value && cells_.has_numbers(column) && holds_readings(column);
    };
    return std::ranges::any_of(columns_left(), is_rival) ? first_named({"intensity"}) : value;
  }

  void take_named_labels() {
    found_.series = take_named({"series", "seriesid"});
    found_.from_convert = first_named({"sample"}) && first_named({"flag"});
    found_.names_wells = first_named({"well"}) || found_.from_convert;
    found_.plate = take_named({"plate"});
    found_.date = take_named({"date", "datum"});
    found_.culture = take_named({"culture"});
    found_.group = take_named({"group", "cellline", "strain"});
    found_.condition = take_named({"condition", "treatment"});
    if (found_.series) found_.names.insert(found_.names.begin(), *found_.series);
    const OptionalColumn experiment = take_named({"experiment"}), well = take_named({"well"}),
                         sample = take_named({"sample", "sampleid", "id"});
    for (const auto column : {found_.group, found_.condition, found_.culture, experiment, well, sample,
                              take_named({"replicate", "rep"})}) {
      if (found_.series || !column) continue;
      if (column != well && !found_.from_convert && cells_.names_samples(*column)) {
        sample_names_.push_back(*column);
      } else if (cells_.repeats(*column)) {
        found_.names.push_back(*column);
      }
    }
    found_.batch = take_named({"batch"});
  }

  /// PEtab's table of measurements. The rest of its columns describe a model of the data.
  void take_petab_labels() {
    if (found_.series || !first_named({"observableid"})) return;
    const std::size_t observable = take(first_named({"observableid"}).value_or(0));
    found_.channel = observable;
    const OptionalColumn series = take_named({"simulationconditionid", "experimentid"});
    // PEtab 2 leaves the experiment empty if there is only one.
    if (series && !cells_.is_empty(*series)) {
      found_.series = series;
      found_.names = {*series};
    }
    const OptionalColumn before = take_named({"preequilibrationconditionid"});
    if (before && parts_replicates(*before)) found_.names.push_back(*before);
    const OptionalColumn parameters = take_named({"observableparameters"});
    if (parameters) found_.scales = petab_scales(grid_, rows_, observable, *parameters);
    if (found_.scales.empty()) return;
    found_.notes.emplace_back(
        "Measurements of one observable differ in \"observableParameters\", as those of different gels do. "
        "Each scale was made a batch with series of its own.");
  }

  void take_channel(bool has_values) {
    std::vector<std::size_t> named = columns_left();
    std::erase_if(named, [&](std::size_t column) {
      return !heads_channels(header_[column]) || (!has_values && cells_.has_numbers(column));
    });
    std::ranges::stable_sort(named, std::greater(),
                             [&](std::size_t column) { return surely_heads_channels(header_[column]); });
    if (named.empty()) {
      if (has_values) found_.channel = take_named({"name"});
      if (!found_.channel) take_wavelengths();
      return;
    }
    found_.channel = take(named[0]);
    for (const std::size_t column : columns_left()) {
      if (!found_.site && heads_sites(header_[column]) && cells_.any(column, names_a_site) &&
          cells_.parts_replicates(column, std::array{named[0]}))
        found_.site = take(column);
    }
    is_channel_guessed_ = !surely_heads_channels(header_[named[0]]) || named.size() > (found_.site ? 2 : 1);
  }

  /// Beside a lone column of values, names such as "pERK" are species under any header but a plasmid's.
  void take_label_as_channel() {
    if (found_.readings.size() != 1 || names_a_phosphoprotein(header_[found_.readings[0]])) return;
    const auto label = std::ranges::find_if(guessed_labels_, [&](std::size_t column) {
      const auto names = cells_.distinct(column);
      return folds_to(header_[column], {"key"}) ||
             (!has_word(header_[column], {"plasmid", "vector", "construct", "promoter"}) &&
              are_phosphoproteins(std::vector(names.begin(), names.end())));
    });
    if (label == guessed_labels_.end()) return;
    found_.channel = *label;
    is_channel_guessed_ = true;
    std::erase(found_.names, *label);
    guessed_labels_.erase(label);
  }

  /// Of several columns of wavelengths, the one that varies most names the channel.
  void take_wavelengths() {
    std::size_t most = 0;
    for (const std::size_t column : columns_left()) {
      if (!heads_wavelengths(header_[column])) continue;
      const auto distinct = cells_.distinct(column);
      if (distinct.size() <= most || distinct.contains("")) continue;
      most = distinct.size();
      found_.channel = column;
    }
    if (found_.channel) take(*found_.channel);
  }

  std::vector<std::size_t> series_labels() const {
    std::vector<std::size_t> labels = found_.names;
    if (found_.plate) labels.push_back(*found_.plate);
    return labels;
  }

  /// Rows that agree in these and in their time are replicates.
  std::vector<std::size_t> reading_labels() const {
    std::vector<std::size_t> labels = series_labels();
    for (const OptionalColumn column : {found_.channel, found_.site}) {
      if (column) labels.push_back(*column);
    }
    return labels;
  }

  bool parts_replicates(std::size_t column) const {
    return cells_.parts_replicates(column, reading_labels());
  }

  /// A concentration that was measured changes from row to row. One that was given has few levels in each
  /// series.
  bool holds_steady(std::size_t column) const { return cells_.holds_steady(column, series_labels(), 3); }

  void take_doses() {
    for (std::size_t column = 0; column < header_.size(); ++column) {
      if (taken_[column] && std::ranges::count(found_.names, column) == 0) continue;
      const auto [name, unit] = name_and_unit(header_[column]);
      if (!dose_unit(unit) || dose_unit(unit)->base == "%" || heads_doses(header_[column]) ||
          !holds_steady(column))
        continue;
      found_.inputs.emplace_back(take(column), fmt::format("stim:{}", name));
      found_.notes.push_back(
          fmt::format("Column \"{0}\" holds steady in each series, so it was taken as the dose of stim:{1}. "
                      "If it was measured, head "
                      "it \"{1}\"; if it is an inhibitor, inhibit:TARGET.",
                      header_[column], name));
    }
  }

  /// Rows that differ in a stimulus, a dose or a mouse must not be averaged as replicates.
  void take_other_labels() {
    // Most tables go through the same times again and again.
    std::set<double> all_times;
    for (std::size_t i = 0, earlier = 0; i < times_.size(); ++i) {
      if (times_[i] == times_[0]) earlier = 0;
      if (earlier < i && times_[i] == times_[earlier]) {
        ++earlier;
      } else {
        all_times.insert(all_times.end(), times_[i]);
      }
    }
    if (all_times.size() == rows_.size()) return;
    for (const std::size_t column : columns_left()) {
      const std::string_view name = header_[column];
      if (name.empty() || heads_no_readings(name)) continue;
      if ((heads_series(name) || has_word(name, {"sample", "name", "label", "file"})) &&
          cells_.names_samples(column)) {
        sample_names_.push_back(column);
        continue;
      }
      const bool is_label = heads_series(name) ? cells_.repeats(column)
                                               : holds_few_doses(table_, cells_, column) ||
                                                     cells_.describes_courses(column) ||
                                                     cells_.recurs_like_label(column, all_times);
      if (!is_label || !parts_replicates(column)) continue;
      take_as_label(column);
    }
  }

  void take_as_label(std::size_t column) {
    found_.names.push_back(take(column));
    if (!dose_unit(name_and_unit(header_[column]).second) || !holds_steady(column))
      guessed_labels_.push_back(column);
  }

  /// Samples that were each taken at one time are replicates, unless their names or conditions say otherwise.
  void take_courses_from_samples() {
    for (const std::size_t column : sample_names_) {
      const bool is_design = column == found_.group || column == found_.condition;
      if (found_.courses.empty()) found_.courses = cells_.courses_in_names(column, reading_labels());
      if (!found_.courses.empty() && !courses_column_) {
        courses_column_ = take(column);
      } else if (is_design && cells_.repeats(column) && parts_replicates(column)) {
        found_.names.push_back(column);
        continue;
      } else if (is_design) {
        taken_[column] = false;
      }
      for (OptionalColumn* label : {&found_.group, &found_.condition, &found_.culture}) {
        if (*label == column) label->reset();
      }
    }
  }

  void note_guesses() {
    std::vector<std::string> notes;
    for (const std::size_t column : guessed_labels_) {
      if (!taken_[column]) continue;
      notes.push_back(fmt::format("Column \"{}\" was taken to tell series apart.{}", header_[column],
                                  cells_.has_numbers(column) ? input_advice : ""));
    }
    if (courses_column_) {
      notes.push_back(fmt::format("Series were told apart by the names under \"{}\", as \"{}\" from \"{}\".",
                                  header_[*courses_column_], found_.courses.back(),
                                  grid_.cell(rows_.back(), *courses_column_)));
    }
    if (found_.channel && !found_.series && is_channel_guessed_) {
      notes.push_back(
          fmt::format("Column \"{0}\" was taken to name the species. If it tells series apart, set \"{0}\" = "
                      "\"series\" under "
                      "[table_columns].",
                      header_[*found_.channel]));
    }
    found_.notes.insert(found_.notes.begin(), notes.begin(), notes.end());
  }

  /// People work things out beside a table, beyond an empty column.
  bool is_past_a_gap(std::size_t column) const {
    while (column > table_.time.column && header_[--column].empty()) {
      if (cells_.is_empty(column)) return true;
    }
    return false;
  }

  /// Row numbers, labels and remarks are left out. Any other column with a number in it is read, or refused.
  bool holds_readings(std::size_t column) const {
    const std::string_view name = header_[column];
    if (name.empty() || name.starts_with("Unnamed: ")) {
      if (column == 0 || !cells_.has_numbers(column) || is_past_a_gap(column)) return false;
      throw InputError("{}: this column has no name. Name it.", grid_.place(head_, column));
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
      const double number = grid_.try_number(cell).value_or(0);
      return number != std::floor(number);
    };
    const auto is_large = [&](std::string_view cell) { return grid_.try_number(cell) > rows_.size(); };
    const bool may_be_value = folds_to(name, {"reading", "measurement"}) &&
                              (columns_left().size() == 1 || cells_.any(column, is_large));
    if (heads_bookkeeping(name) && !may_be_value && !cells_.any(column, is_fraction)) return false;
    return !heads_no_readings(name) && !heads_series(name) && !heads_wavelengths(name) &&
           !(name.size() > 1 && time_header_unit(name)) &&
           !(words_of(name).size() > 1 && table_time_unit(name)) &&
           (cells_.any(column, starts_with_number) || !cells_.any(column, is_text));
  }

  void note_columns_left() {
    std::vector<std::string> left;
    for (const std::size_t column : columns_left()) {
      const std::string_view name = header_[column];
      if (std::ranges::binary_search(found_.readings, column) || name.starts_with("Unnamed: ")) continue;
      if (heads_doses(name)) {
        found_.notes.push_back(
            fmt::format("Column \"{}\" holds no readings and was left out.{}", name, input_advice));
      } else if (!name.empty() || (column > 0 && !cells_.is_empty(column))) {
        left.push_back(name.empty() ? fmt::format("column {}", column + 1) : std::string(name));
      }
    }
    if (left.empty()) return;
    found_.notes.push_back(
        fmt::format("These columns were not taken as readings: \"{}\".", fmt::join(left, "\", \"")));
  }

  void take_readings() {
    const std::vector<std::size_t> as_set = std::exchange(found_.readings, {});
    for (const std::size_t column : columns_left()) {
      if (holds_readings(column)) found_.readings.push_back(column);
    }
    if (found_.readings.empty() && as_set.empty())
      throw InputError("{}: no column holds readings. Add a column for each species.", grid_.place(head_));
    if (!found_.series) {
      if (found_.channel) leave_out_pcr_cycles(grid_, table_, found_.readings);
      keep_measured_columns(grid_, table_, cells_, series_labels(), found_.readings);
      replace_sources_of_ratios(table_, cells_, found_.readings, found_.notes);
    }
    leave_out_summaries_of_cells(table_, found_.readings);
    found_.readings.insert(found_.readings.end(), as_set.begin(), as_set.end());
    std::ranges::sort(found_.readings);
  }

  void name_readings() {
    NamedReadings readings{.place = grid_.place(head_),
                           .names_are = options_.names_are,
                           .has_series_column = found_.series.has_value(),
                           .has_labels = !found_.names.empty() || !found_.courses.empty()};
    for (const std::size_t column : found_.readings) {
      readings.names.emplace_back(header_[column]);
      if (!table_.headings.empty()) readings.headings.emplace_back(table_.headings[column]);
    }
    if (found_.channel &&
        (readings.names.size() == 1 || std::ranges::all_of(readings.names, heads_replicate))) {
      found_.across.places.resize(readings.names.size());
      return;
    }
    found_.across = interpret_names(readings, found_.notes);
    found_.names_wells = found_.names_wells || found_.across.are_wells;
    // Beside wells that are read once at each time, a label names a stage of the run.
    if (found_.across.are_wells && !found_.series &&
        std::ranges::adjacent_find(times_, std::greater_equal()) == times_.end()) {
      for (const std::size_t column : std::exchange(found_.names, {})) taken_[column] = false;
      found_.group = found_.condition = found_.culture = std::nullopt;
    }
    if (!found_.channel || found_.across.species.size() == 1) return;
    // Beside several quantities, "species" is the organism in which they were measured.
    const std::size_t column = *std::exchange(found_.channel, std::nullopt);
    if (!parts_replicates(column)) return;
    if (folds_to(header_[column], {"species"})) return take_as_label(column);
    throw InputError(
        "{0}: \"{1}\" names what was measured, but its values may be in any of {2}. Choose one under "
        "[table_columns] in the settings, as in \"{3}\" = \"readings\".",
        readings.place, header_[column], quoted_few(readings.names), readings.names[0]);
  }

  const Grid& grid_;
  const TableOutline& table_;
  const LoadOptions& options_;
  std::size_t head_ = table_.time.row;
  std::span<const std::string> header_ = table_.names;
  std::span<const std::size_t> rows_ = table_.rows;
  std::span<const double> times_;
  ColumnCells cells_;
  std::vector<bool> taken_;
  /// Labels that no header announced as such, and columns that name each time's samples.
  std::vector<std::size_t> guessed_labels_, sample_names_;
  OptionalColumn courses_column_;
  bool is_channel_guessed_ = false;
  TableColumns found_;
};

}  // namespace

TableColumns find_table_columns(const Grid& grid, const TableOutline& table, std::span<const double> times,
                                const LoadOptions& options) {
  return ColumnFinder(grid, table, times, options).find();
}

}  // namespace kinetrace
