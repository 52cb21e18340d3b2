#include "adapters/tables/table_columns.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/petab.hpp"
#include "adapters/tables/table_times.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/units.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {
namespace {

class ColumnFinder {
 public:
  ColumnFinder(const Grid& grid, CellAddress time, std::span<const std::size_t> rows,
               std::span<const double> times)
      : grid_(grid),
        head_(time.row),
        header_(grid.row(time.row)),
        rows_(rows),
        times_(times),
        taken_(header_.size()) {
    taken_[time.column] = true;
  }

  TableColumns find() && {
    check_names();
    take_named_labels();
    take_petab_labels();
    for (const std::size_t column : columns_left()) {
      if (const auto input = input_name(header_[column])) found_.inputs.emplace_back(take(column), *input);
      if (heads_time_units(header_[column])) take(column);
    }
    const auto value = value_column();
    for (const std::size_t column : columns_left()) {
      if (!found_.channel && heads_channels(header_[column]) && (value || !has_numbers(column)))
        found_.channel = take(column);
    }
    if (!found_.channel && value) found_.channel = take_named({"name"});
    if (!found_.channel) take_wavelengths();
    if (found_.channel) found_.flag = take_named({"flag"});
    if (found_.channel && value) found_.readings = {take(*value)};
    if (!found_.series) take_other_labels();
    // A series that was repeated in another batch is another series.
    if (found_.batch && parts_replicates(*found_.batch)) found_.names.push_back(*found_.batch);
    take_doses();
    if (found_.readings.empty()) take_readings();
    note_columns_left();
    for (const std::size_t column : found_.names) check_filled(column);
    return std::move(found_);
  }

 private:
  template <class Test>
  bool any_cell(std::size_t column, const Test& test) const {
    return std::ranges::any_of(rows_, [&](std::size_t row) { return test(grid_.cell(row, column)); });
  }

  void check_names() const {
    std::set<std::string_view> seen;
    for (std::size_t column = 0; column < header_.size(); ++column) {
      const std::string_view name = header_[column];
      if (name.empty() || seen.insert(name).second || heads_no_readings(name)) continue;
      throw InputError("{}: a second column \"{}\". Rename it, or give replicates rows of their own.",
                       grid_.place(head_, column), name);
    }
  }

  /// A label in merged cells stands only in the first row of its series.
  void check_filled(std::size_t column) const {
    std::set<double> labelled_times;
    std::optional<std::size_t> empty_row;
    for (std::size_t i = 0; i < rows_.size() && labelled_times.size() < 2; ++i) {
      if (!grid_.cell(rows_[i], column).empty()) {
        labelled_times.insert(times_[i]);
      } else if (!empty_row && !labelled_times.empty() && times_[i] > *labelled_times.begin()) {
        empty_row = rows_[i];
      }
    }
    if (empty_row && labelled_times.size() == 1) refuse_empty_label(grid_, head_, {*empty_row, column});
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

  bool repeats(std::size_t column) const {
    std::set<std::string_view> seen;
    return any_cell(column, [&](std::string_view cell) { return !seen.insert(cell).second; });
  }

  bool has_numbers(std::size_t column) const {
    return any_cell(column, [](std::string_view cell) { return is_number_by_any_mark(cell); });
  }

  /// Whether the column starts at 1, and from row to row stays, goes up by one or starts again.
  bool counts_reads(std::size_t column) const {
    double last = 0;
    const bool strays = any_cell(column, [&](std::string_view cell) {
      const double number = grid_.try_number(cell).value_or(-1);
      const double step = number - std::exchange(last, number);
      return number < 1 || (number != 1 && step != 0 && step != 1);
    });
    return !strays && last > 1;
  }

  /// Instruments head the numbers of their cycles "Reading" or "Measurement" too.
  OptionalColumn value_column() const {
    const OptionalColumn value = first_named({"value", "reading", "measurement", "intensity"});
    if (!value || found_.channel || !heads_bookkeeping(header_[*value]) || !counts_reads(*value))
      return value;
    const auto is_rival = [&](std::size_t column) {
      return column != *value && has_numbers(column) && holds_readings(column);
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
    if (found_.series) found_.names = {*found_.series};
    for (const auto column :
         {found_.group, found_.condition, found_.culture, take_named({"experiment"}), take_named({"well"}),
          take_named({"sample", "sampleid", "id"}), take_named({"replicate", "rep"})}) {
      if (!found_.series && column && repeats(*column)) found_.names.push_back(*column);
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
    if (series && any_cell(*series, [](std::string_view cell) { return !cell.empty(); })) {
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

  /// Of several columns of wavelengths, the one that varies most names the channel.
  void take_wavelengths() {
    std::size_t most = 0;
    for (const std::size_t column : columns_left()) {
      if (!heads_wavelengths(header_[column])) continue;
      std::set<std::string_view> distinct;
      for (const std::size_t row : rows_) distinct.insert(grid_.cell(row, column));
      if (distinct.size() <= most || distinct.contains("")) continue;
      most = distinct.size();
      found_.channel = column;
    }
    if (found_.channel) take(*found_.channel);
  }

  std::string series_key(std::size_t row) const {
    std::string labels;
    for (const std::size_t name : found_.names) labels.append(grid_.cell(row, name)) += '\n';
    if (found_.plate) labels.append(grid_.cell(row, *found_.plate)) += '\n';
    return labels;
  }

  /// A concentration that was measured changes from row to row. One that was given has few levels in each
  /// series.
  bool holds_steady(std::size_t column) const {
    constexpr std::size_t most_levels = 3;
    std::map<std::string, std::set<double>> levels;
    std::set<std::pair<std::string, double>> points;
    std::size_t all_levels = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const auto level = grid_.try_number(rows_[i], column);
      if (!level && grid_.cell(rows_[i], column).empty()) continue;
      const std::string series = series_key(rows_[i]);
      if (!level || *level < 0) return false;
      all_levels += levels[series].insert(*level).second ? 1 : 0;
      if (levels[series].size() > most_levels) return false;
      points.emplace(series, times_[i]);
    }
    return !points.empty() && points.size() >= 2 * all_levels;
  }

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

  /// Whether the column differs between rows that would otherwise be replicates.
  bool parts_replicates(std::size_t column) const {
    std::map<std::pair<double, std::string>, std::string_view> first_cells;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      std::string labels = series_key(rows_[i]);
      if (found_.channel) labels += grid_.cell(rows_[i], *found_.channel);
      const std::string_view cell = grid_.cell(rows_[i], column);
      if (first_cells.try_emplace({times_[i], std::move(labels)}, cell).first->second != cell) return true;
    }
    return false;
  }

  /// A label comes back at later times. A number must do so equally often at each, as no reading would. The
  /// first time is left out, since it is often measured once for all.
  bool recurs_like_label(std::size_t column, const std::set<double>& all_times) const {
    const bool numeric = has_numbers(column);
    const std::size_t later_times = all_times.size() - 1;
    if (numeric && later_times < 2) return false;
    std::map<std::string_view, std::map<double, std::size_t>> counts;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (numeric && times_[i] == *all_times.begin()) continue;
      ++counts[grid_.cell(rows_[i], column)][times_[i]];
      if (numeric && counts.size() * later_times > rows_.size()) return false;
    }
    return std::ranges::all_of(counts, [&](const auto& label) {
      const auto& by_time = label.second;
      if (!numeric) return by_time.size() > 1 || by_time.contains(*all_times.begin());
      return by_time.size() == later_times && std::ranges::all_of(by_time, [&](const auto& at) {
               return at.second == by_time.begin()->second;
             });
    });
  }

  /// A column "concentration" may have been measured, but then its values hardly ever recur.
  bool holds_few_doses(std::size_t column) const {
    if (!heads_doses(header_[column])) return false;
    std::set<std::string_view> levels;
    for (const std::size_t row : rows_) levels.insert(grid_.cell(row, column));
    return 2 * levels.size() <= rows_.size();
  }

  /// Rows that differ in a stimulus, a dose or a mouse must not be averaged as replicates.
  void take_other_labels() {
    const std::set<double> all_times(times_.begin(), times_.end());
    if (all_times.size() == rows_.size()) return;
    for (const std::size_t column : columns_left()) {
      const std::string_view name = header_[column];
      if (heads_no_readings(name)) continue;
      const bool is_label = heads_series(name)
                                ? repeats(column)
                                : holds_few_doses(column) || recurs_like_label(column, all_times);
      if (!is_label || !parts_replicates(column)) continue;
      take_as_label(column);
    }
  }

  void take_as_label(std::size_t column) {
    found_.names.push_back(take(column));
    if (dose_unit(name_and_unit(header_[column]).second) && holds_steady(column)) return;
    found_.notes.push_back(
        fmt::format("Column \"{}\" was taken to tell series apart. An input needs a column of numbers headed "
                    "stim:NAME or inhibit:NAME.",
                    header_[column]));
  }

  /// Row numbers, labels and remarks are left out. Any other column with a number in it is read, or refused.
  bool holds_readings(std::size_t column) const {
    const std::string_view name = header_[column];
    if (name.empty() || name.starts_with("Unnamed: ")) {
      if (column == 0 || !any_cell(column, [](std::string_view cell) { return !cell.empty(); })) return false;
      throw InputError("{}: this column has no name. Name it.", grid_.place(head_, column));
    }
    const auto starts_with_number = [](std::string_view cell) {
      return cell.find_first_of("0123456789") < 3 && !is_letter(cell[0]) && parse_date_time_s(cell).empty();
    };
    const auto is_text = [](std::string_view cell) { return !try_marked_value(cell); };
    const auto is_fraction = [&](std::string_view cell) {
      const double number = grid_.try_number(cell).value_or(0);
      return number != std::floor(number);
    };
    const auto is_large = [&](std::string_view cell) { return grid_.try_number(cell) > rows_.size(); };
    const bool may_be_value = folds_to(name, {"reading", "measurement"}) &&
                              (columns_left().size() == 1 || any_cell(column, is_large));
    if (heads_bookkeeping(name) && !may_be_value && !any_cell(column, is_fraction)) return false;
    return !heads_no_readings(name) && !heads_series(name) && !heads_wavelengths(name) &&
           !(name.size() > 1 && time_header_unit(name)) &&
           !(words_of(name).size() > 1 && table_time_unit(name)) &&
           (any_cell(column, starts_with_number) || !any_cell(column, is_text));
  }

  void note_columns_left() {
    for (const std::size_t column : columns_left()) {
      const std::string_view name = header_[column];
      if (name.empty() || name.starts_with("Unnamed: ") ||
          std::ranges::binary_search(found_.readings, column))
        continue;

      found_.notes.push_back(
          fmt::format("Column \"{}\" holds no readings and was left out.{}", name,
                      heads_doses(name) ? " If it is an input, head it stim:NAME or inhibit:NAME." : ""));
    }
  }

  /// Species may be called S1 or G2, so a few such names are not taken for wells; but the user should know.
  void note_names_like_wells() {
    constexpr unsigned rows_of_96_wells = 8;
    const auto is_like_well = [&](std::size_t column) {
      const auto well = parse_well(header_[column]);
      return well && well->row < rows_of_96_wells;
    };
    if (found_.series || found_.readings.size() < 2 || !std::ranges::all_of(found_.readings, is_like_well))
      return;
    found_.notes.push_back(fmt::format(
        "Columns such as \"{0}\" were taken as species. If they are wells, head them \"Well {0}\" and so on.",
        header_[found_.readings[0]]));
  }

  template <class Test>
  bool all_readings_are(const Test& test) const {
    return std::ranges::all_of(found_.readings, [&](std::size_t column) { return test(header_[column]); });
  }

  /// Beside numbered cells, their average and the background are no further cells, and are left out.
  bool take_numbered_series() {
    const auto is_summary = [&](std::size_t column) {
      return folds_to(header_[column],
                      {"average", "avg", "mean", "median", "err", "error", "background", "bg"});
    };
    std::vector<std::size_t> others = found_.readings;
    std::erase_if(others, is_summary);
    const auto is_numbered = [&](std::size_t column) { return heads_numbered_series(header_[column]); };
    if (others.size() < 2 || !std::ranges::all_of(others, is_numbered)) return false;
    found_.readings = std::move(others);
    return true;
  }

  /// A last column "control" may be a loading control.
  bool readings_are_conditions() const {
    const auto is_reference = [&](std::size_t column) { return heads_reference_condition(header_[column]); };
    const auto is_condition = [&](std::size_t column) { return describes_condition(header_[column]); };
    if (found_.series) return false;
    const std::size_t described = std::ranges::count_if(found_.readings, is_condition);
    return std::ranges::any_of(found_.readings, is_reference) ||
           folds_to(header_[found_.readings[0]], {"control", "ctrl"}) ||
           (described >= 2 && 2 * described >= found_.readings.size());
  }

  bool readings_are_wells() const {
    constexpr std::size_t least_wells = 6;
    constexpr unsigned rows_of_384_wells = 16;
    std::set<unsigned> rows;
    const auto is_well = [&](std::string_view name) {
      const auto well = parse_well(name);
      if (well) rows.insert(well->row);
      return well && well->row < rows_of_384_wells;
    };
    return found_.names.empty() && !found_.series && found_.readings.size() >= least_wells &&
           all_readings_are(is_well) && rows.size() > 1;
  }

  /// Bare numbers may be anything, so they stay species; but the user should know.
  void find_series_across() {
    if (found_.channel || found_.readings.size() < 2) return;
    if (readings_are_wells()) {
      found_.has_series_across = found_.names_wells = true;
    } else if (take_numbered_series() || readings_are_conditions()) {
      found_.has_series_across = true;
      found_.notes.push_back(fmt::format(
          "Columns such as \"{}\" were taken as series of one channel. If they are species, rename them.",
          header_[found_.readings[0]]));
    } else if (all_readings_are(is_number_by_any_mark)) {
      found_.notes.push_back(fmt::format(
          "Columns such as \"{0}\" were taken as species. If they are samples, head them \"Sample "
          "{0}\" and so on.",
          header_[found_.readings[0]]));
    }
  }

  void take_readings() {
    for (const std::size_t column : columns_left()) {
      if (holds_readings(column)) found_.readings.push_back(column);
    }
    find_series_across();
    if (!found_.has_series_across) note_names_like_wells();
    if (found_.readings.empty())
      throw InputError("{}: no column holds readings. Add a column for each species.", grid_.place(head_));
    const auto is_replicate = [&](std::size_t column) { return heads_replicate(header_[column]); };
    if (!found_.channel || found_.readings.size() == 1 || std::ranges::all_of(found_.readings, is_replicate))
      return;
    // Beside several quantities, "species" is the organism in which they were measured.
    const std::size_t column = *std::exchange(found_.channel, std::nullopt);
    if (parts_replicates(column)) take_as_label(column);
  }

  const Grid& grid_;
  std::size_t head_;
  std::span<const std::string_view> header_;
  std::span<const std::size_t> rows_;
  std::span<const double> times_;
  std::vector<bool> taken_;
  TableColumns found_;
};

}  // namespace

TableColumns find_table_columns(const Grid& grid, CellAddress time, std::span<const std::size_t> rows,
                                std::span<const double> times) {
  return ColumnFinder(grid, time, rows, times).find();
}

}  // namespace kinetrace
