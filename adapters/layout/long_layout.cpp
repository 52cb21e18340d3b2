#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "adapters/layout/meanings.hpp"
#include "adapters/layout/readers.hpp"
#include "adapters/layout/run_names.hpp"
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace {
namespace {

/// Where a table names its wells or injections.
struct KeyColumns {
  std::size_t header_row = 0;
  std::optional<std::size_t> run;
  std::optional<std::size_t> well;
  std::optional<std::size_t> row;
  std::optional<std::size_t> column;
  std::optional<std::size_t> plate;
  /// Tells apart the labelled samples of one run.
  std::optional<std::size_t> label;
  /// Proteome Discoverer's number for the run, such as F1.
  std::optional<std::size_t> file_id;
  /// Called "sample" or "name", as the rows of any table may be.
  bool vague = false;
  /// Taken only for being the first column.
  bool unannounced = false;
};

/// Whether one of these headers says how the samples differ.
template <class Headers>
bool has_design(const Headers& headers) {
  return std::ranges::any_of(headers, [](std::string_view header) {
    const Meaning meaning = meaning_of_header(header).meaning;
    return meaning == Meaning::condition || meaning == Meaning::series || meaning == Meaning::time ||
           meaning == Meaning::group;
  });
}

std::optional<KeyColumns> key_columns(const Grid& grid, std::size_t row, const LoadOptions& options) {
  std::vector<std::string> names;
  for (const std::string_view cell : grid.row(row)) names.push_back(folded(cell));
  if (std::ranges::count(names, "") + 2 > std::ssize(names)) return std::nullopt;
  const auto find = [&](std::initializer_list<std::string_view> wanted) -> std::optional<std::size_t> {
    const auto renamed = options.columns.find(std::string(*wanted.begin()));
    auto found =
        renamed == options.columns.end() ? names.end() : std::ranges::find(names, folded(renamed->second));
    for (const std::string_view name : wanted) {
      if (found == names.end()) found = std::ranges::find(names, name);
    }
    if (found == names.end()) return std::nullopt;
    return found - names.begin();
  };
  KeyColumns key{row};
  key.run = find({"run", "rawfile", "filename", "rfilename", "file", "quantcols", "runname", "injection",
                  "comment[datafile]", "replicatename", "assay"});
  key.well = find({"well", "wells", "wellid", "wellname", "wellposition"});
  key.row = find({"row", "wellrow"});
  key.column = find({"column", "col", "wellcolumn", "wellcol"});
  if (!key.run && !key.well && !(key.row && key.column)) {
    key.run = find({"experiment", "sample", "samplename", "sampleid", "name", "position"});
    key.unannounced =
        !key.run && has_design(grid.row(row)) && meaning_of_header(names[0]).meaning == Meaning::label;
    if (key.unannounced) key.run = 0;
    key.vague = true;
    const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
    if (!key.run || std::ranges::any_of(grid.row(row), is_number)) return std::nullopt;
  }
  key.plate = find({"plate", "plateid", "platename", "barcode"});
  if (key.run) key.label = find({"channel"});
  if (key.run) key.file_id = find({"fileid", "studyfileid"});
  return key;
}

/// A plate layout may have a column "run", and a sample sheet may say from which well each injection was
/// drawn. The runs are the key if each is listed once.
void choose_key(const Grid& grid, KeyColumns& key) {
  if (!key.run || !(key.well || (key.row && key.column))) return;
  std::map<std::string_view, int> times_listed;
  for (std::size_t row = key.header_row + 1; row < grid.rows(); ++row) {
    const std::string_view run = grid.cell(row, *key.run);
    if (!run.empty() && ++times_listed[run] > 1) return key.run.reset();
  }
  if (times_listed.empty()) key.run.reset();
}

std::string run_text(const Grid& grid, CellAddress run, const KeyColumns& key) {
  const std::string_view name = grid.cell(run.row, run.column),
                         label = key.label ? grid.cell(run.row, *key.label) : "";
  return name.empty() || label.empty() ? std::string(name) : labelled_run(name, label);
}

std::string sample_text(const Grid& grid, std::size_t row, const KeyColumns& key) {
  if (key.run) return run_text(grid, {row, *key.run}, key);
  if (key.well) return std::string(grid.cell(row, *key.well));
  const std::string_view letter = grid.cell(row, key.row.value_or(0));
  const auto number = parse_well_column(grid.cell(row, key.column.value_or(0)));
  const auto numbered_row = parse_well_column(letter);
  if (number && numbered_row && *numbered_row < Well::row_limit) return well_name({*numbered_row, *number});
  return fmt::format("{}{}", letter, grid.cell(row, key.column.value_or(0)));
}

/// A search engine's own sheet lists files, and its report the experiments that they were added up to.
/// Or the sheet numbers its runs, and the report names their files.
void add_experiment_names(Layout& layout) {
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    if (!folds_to(layout.columns[column],
                  {"experiment", "sample", "samplename", "rawfile", "filename", "file"}))
      continue;
    std::map<std::string_view, const Layout::Row*> first_rows;
    const bool names_samples = std::ranges::all_of(layout.rows, [&](const Layout::Row& row) {
      return first_rows.try_emplace(row.values[column], &row).first->second->values == row.values;
    });
    if (!names_samples) continue;
    for (Layout::Row& row : layout.rows) row.other_names.push_back(row.values[column]);
  }
}

std::optional<Layout> read_layout_rows(const Grid& grid, const KeyColumns& key, bool strict) {
  Layout layout{grid.file_name()};
  std::vector<std::size_t> columns;
  const auto header = grid.row(key.header_row);
  for (std::size_t column = 0; column < header.size(); ++column) {
    const bool is_key = column == key.run || column == key.well || column == key.row || column == key.column;
    if (is_key || column == key.plate || column == key.file_id || (key.run && column == key.label) ||
        header[column].empty())
      continue;
    if (std::ranges::find(layout.columns, header[column]) != layout.columns.end()) {
      if (strict) return std::nullopt;
      throw InputError("{}: two columns are called \"{}\".", grid.place(key.header_row), header[column]);
    }
    columns.push_back(column);
    layout.columns.emplace_back(header[column]);
  }
  std::map<std::pair<std::string, std::string>, std::size_t> listed;
  for (std::size_t row = key.header_row + 1; row < grid.rows(); ++row) {
    if (grid.row_is_empty(row) || std::ranges::equal(grid.row(row), header)) continue;
    Layout::Row entry{sample_text(grid, row, key), "", {}, grid.place(row)};
    if (key.file_id) entry.other_names = {run_text(grid, {row, *key.file_id}, key)};
    if (key.plate && !key.run) entry.plate = grid.cell(row, *key.plate);
    for (const std::size_t column : columns) entry.values.push_back(layout_value(grid, row, column));
    const auto well = parse_well(entry.sample);
    if (well && !key.run) entry.sample = well_name(*well);
    const bool is_remark = std::ranges::count(grid.row(row), "") + 1 == std::ssize(grid.row(row)) &&
                           !grid.cell(row, 0).empty() && (key.run ? entry.sample.empty() : !well);
    if (is_remark) continue;
    const auto [earlier, is_new] = listed.try_emplace({entry.plate, entry.sample}, layout.rows.size());
    const bool is_named = key.run ? !entry.sample.empty() : well.has_value();
    if (strict && !(is_named && is_new)) return std::nullopt;
    if (!is_named) {
      throw InputError("{}: \"{}\" names no {}.", entry.place, entry.sample,
                       key.run ? "run" : "well, such as A1");
    }
    if (is_new) {
      layout.rows.push_back(std::move(entry));
    } else if (layout.rows[earlier->second].values != entry.values) {
      throw InputError("{}: {} is described differently at {}.", entry.place, entry.sample,
                       layout.rows[earlier->second].place);
    }
  }
  if (key.run && !key.label) add_experiment_names(layout);
  return layout;
}

/// Fractions that hardly ever recur were measured.
bool holds_measurements(const Layout& layout, std::size_t column) {
  std::set<double> fractions;
  for (const Layout::Row& row : layout.rows) {
    const double number = parse_number(row.values[column]).value_or(0);
    if (number != std::floor(number)) fractions.insert(number);
  }
  return fractions.size() > 3 && 4 * fractions.size() > 3 * layout.rows.size();
}

/// Numbers that name samples are whole, and follow each other with few gaps.
bool is_keyed_by_readings(const Layout& layout) {
  std::set<double> numbers;
  for (const Layout::Row& row : layout.rows) {
    if (const auto number = parse_number(row.sample)) numbers.insert(*number);
  }
  if (2 * numbers.size() <= layout.rows.size()) return false;
  return *numbers.rbegin() - *numbers.begin() > 2 * static_cast<double>(numbers.size()) ||
         std::ranges::any_of(numbers, [](double number) { return number != std::floor(number); });
}

/// A report of one injection lists its run on every row; a sheet has words where a table has readings.
bool describes_samples(const Layout& layout, const KeyColumns& key) {
  // A list of runs, or one without times, may well have an amount or two, such as each lysate's protein.
  constexpr std::size_t most_amounts = 2;
  std::size_t amounts = 0;
  bool has_times = false, may_have_readings = false;
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    const ColumnMeaning found = meaning_of_header(layout.columns[column]);
    const auto has_word_in = [&](const Layout::Row& row) {
      return !row.values[column].empty() && !is_reading(row.values[column]);
    };
    has_times = has_times || found.meaning == Meaning::time;
    if (found.meaning == Meaning::time || found.meaning == Meaning::replicate) continue;
    may_have_readings = may_have_readings || !std::ranges::all_of(layout.rows, has_word_in);
    if (found.meaning == Meaning::label && found.unit.empty() && holds_measurements(layout, column))
      ++amounts;
  }
  const bool may_have_amounts = !has_times || (key.run && !key.vague);
  if (layout.rows.empty() || amounts > (may_have_amounts ? most_amounts : 0) ||
      (key.vague && may_have_readings) || (key.unannounced && is_keyed_by_readings(layout)))
    return false;
  if (key.run) return has_design(layout.columns);
  const auto is_readings = [](const std::string& name) { return folded(name) == "value"; };
  return std::ranges::none_of(layout.columns, is_readings) &&
         std::ranges::any_of(layout.columns, [](const std::string& name) { return !parse_number(name); });
}

}  // namespace

std::optional<Layout> read_long_layout(const Grid& grid, const LoadOptions& options, bool strict) {
  constexpr std::size_t most_rows_above = 30;
  std::vector<KeyColumns> headers;
  for (std::size_t row = 0; row < std::min(grid.rows(), most_rows_above); ++row) {
    if (grid.width(row) > layout_column_limit || (grid.try_number(row, 0) && grid.try_number(row, 1)))
      continue;
    if (const auto header = key_columns(grid, row, options)) headers.push_back(*header);
  }
  if (headers.empty()) return std::nullopt;
  KeyColumns& key = *std::ranges::min_element(headers, {}, &KeyColumns::vague);
  choose_key(grid, key);
  std::optional<Layout> layout = read_layout_rows(grid, key, strict);
  if (strict && layout && !describes_samples(*layout, key)) return std::nullopt;
  return layout;
}

}  // namespace kinetrace
