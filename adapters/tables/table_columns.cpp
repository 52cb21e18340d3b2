#include "adapters/tables/table_columns.hpp"

#include <algorithm>
#include <set>

#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// Remarks, counts of rows, the instrument's state, and the spread of another column.
bool heads_no_readings(std::string_view header) {
  const auto words = words_of(header);
  if (header == "#" || header == "...1") return true;
  if (words.empty()) return false;
  if (words.size() > 1 && is_one_of(words.back(), {"se", "std", "err", "error", "cv"})) return true;
  return is_one_of(words.back(), {"sd", "sem", "stdev", "stddev"}) ||
         is_one_of(words[0], {"note", "notes", "comment", "comments", "remark", "remarks", "temperature"}) ||
         folds_to(header, {"index", "cycle", "cyclenr", "frame"});
}

bool heads_replicate(std::string_view header) {
  const std::string name = folded(header);
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  return digits < name.size() &&
         is_one_of(name.substr(0, digits), {"r", "rep", "replicate", "exp", "experiment", "value"});
}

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
    for (const std::size_t column : columns_left()) {
      if (input_name(header_[column])) found_.inputs.push_back(take(column));
    }
    const auto value = first_named({"value", "reading", "measurement", "intensity"});
    for (const std::size_t column : columns_left()) {
      if (!found_.channel && heads_channels(header_[column]) && (value || !has_numbers(column)))
        found_.channel = take(column);
    }
    if (!found_.channel && value) found_.channel = take_named({"name"});
    if (found_.channel) found_.flag = take_named({"flag"});
    if (found_.channel && value) found_.readings = {take(*value)};
    if (!found_.series) take_other_labels();
    // A series that was repeated in another batch is another series.
    if (found_.batch && parts_replicates(*found_.batch)) found_.names.push_back(*found_.batch);
    if (found_.readings.empty()) take_readings();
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

  /// Whether the column differs between rows that would otherwise be replicates.
  bool parts_replicates(std::size_t column) const {
    std::map<std::pair<double, std::string>, std::string_view> first_cells;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      std::string labels;
      for (const std::size_t name : found_.names) labels.append(grid_.cell(rows_[i], name)) += '\n';
      for (const OptionalColumn other : {found_.plate, found_.channel}) {
        if (other) labels.append(grid_.cell(rows_[i], *other)) += '\n';
      }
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

  /// Rows that differ in a stimulus, a dose or a mouse must not be averaged as replicates.
  void take_other_labels() {
    const std::set<double> all_times(times_.begin(), times_.end());
    if (all_times.size() == rows_.size()) return;
    for (const std::size_t column : columns_left()) {
      const std::string_view name = header_[column];
      if (heads_no_readings(name)) continue;
      const bool is_label = heads_series(name) ? repeats(column) : recurs_like_label(column, all_times);
      if (!is_label || !parts_replicates(column)) continue;
      take_as_label(column);
    }
  }

  void take_as_label(std::size_t column) {
    found_.names.push_back(take(column));
    found_.notes.push_back(
        fmt::format("Column \"{}\" was taken to tell series apart. An input needs a column of numbers headed "
                    "stim:NAME or inhibit:NAME.",
                    header_[column]));
  }

  /// Row numbers, labels and remarks are left out. Any other column with a number in it is read, or refused.
  bool holds_readings(std::size_t column) {
    const std::string_view name = header_[column];
    if (name.empty() || name.starts_with("Unnamed: ")) {
      if (column == 0 || !any_cell(column, [](std::string_view cell) { return !cell.empty(); })) return false;
      throw InputError("{}: this column has no name. Name it.", grid_.place(head_, column));
    }
    const auto starts_with_number = [](std::string_view cell) {
      return cell.find_first_of("0123456789") < 3 && !is_letter(cell[0]) && parse_date_time_s(cell).empty();
    };
    const auto is_text = [](std::string_view cell) { return !try_marked_value(cell); };
    if (!heads_no_readings(name) && !heads_series(name) && !(name.size() > 1 && time_header_unit(name)) &&
        (any_cell(column, starts_with_number) || !any_cell(column, is_text))) {
      return true;
    }
    found_.notes.push_back(fmt::format("Column \"{}\" holds no readings and was left out.", name));
    return false;
  }

  void take_readings() {
    for (const std::size_t column : columns_left()) {
      if (holds_readings(column)) found_.readings.push_back(column);
    }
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

bool heads_channels(std::string_view header) {
  return folds_to(header, {"channel", "species", "variable", "analyte", "protein", "proteinname", "gene",
                           "genename", "genesymbol", "peptide", "site", "phosphosite", "target", "readout",
                           "marker", "antibody", "reporter", "metabolite", "observable"});
}

bool heads_series(std::string_view header) {
  const auto words = words_of(header.substr(0, header.find_first_of("([")));
  return (!words.empty() && is_one_of(words.back(), {"id", "rep", "replicate", "dose"})) ||
         folds_to(header, {"series",   "condition", "treatment",  "stimulus", "group",   "cellline", "strain",
                           "genotype", "culture",   "experiment", "well",     "sample",  "cellid",   "track",
                           "trackid",  "mouse",     "animal",     "patient",  "subject", "batch",    "biorep",
                           "techrep",  "repeat",    "trial",      "day"});
}

}  // namespace kinetrace
