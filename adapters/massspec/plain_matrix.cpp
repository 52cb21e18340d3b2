#include "adapters/massspec/plain_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "adapters/layout/run_names.hpp"
#include "adapters/massspec/sample_columns.hpp"
#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/unread_numbers.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t least_samples = 3;

/// "12", "S12" or "S_12", unlike "EGFR_S12".
bool holds_positions(const QuantityTable& table, std::size_t column) {
  std::string_view cell = table.grid().cell(table.header_row() + 1, column);
  if (!cell.empty() && is_letter(cell[0])) cell.remove_prefix(cell.substr(1).starts_with('_') ? 2 : 1);
  return !take_digits(cell).empty() && (cell.empty() || !is_letter(cell[0]));
}

/// The first column of positions whose header speaks of sites, such as "Swiss-Prot phosphosite".
ReportColumn worded_position(const QuantityTable& table) {
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    if (heads_sites(table.header()[column]) && holds_positions(table, column) &&
        is_letter(table.grid().cell(table.header_row() + 1, column)[0]))
      return column;
  }
  return {};
}

/// A "Gene ID" may be a database's number instead.
ReportColumn gene_column(const QuantityTable& table) {
  const ReportColumn named =
      table.column({"Gene", "Genes", "Gene name", "Gene names", "Gene symbol", "Symbol"});
  const ReportColumn id = table.column({"Gene ID"});
  return named || !id || table.grid().try_number(table.header_row() + 1, *id) ? named : id;
}

/// What the first rows hold in each column.
struct ColumnKinds {
  /// Mostly numbers, or nothing at all.
  std::vector<std::size_t> numeric;
  std::size_t with_numbers = 0;
  /// The first column of text that mostly differs from row to row.
  ReportColumn names;
};

ColumnKinds kinds_of(const QuantityTable& table) {
  constexpr std::size_t most_rows = 50;
  const Grid& grid = table.grid();
  const std::size_t end = std::min(grid.rows(), table.header_row() + 1 + most_rows);
  ColumnKinds kinds;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    std::size_t numbers = 0, texts = 0, rows = 0;
    std::set<std::string_view> names;
    for (std::size_t row = table.header_row() + 1; row < end; ++row) {
      const std::string_view cell = grid.cell(row, column);
      rows += grid.row_is_empty(row) ? 0 : 1;
      if (is_number_by_any_mark(cell)) {
        ++numbers;
      } else if (!means_missing(cell) && cell != "Filtered") {
        ++texts;
        names.insert(cell);
      }
    }
    if (texts <= numbers) kinds.numeric.push_back(column);
    kinds.with_numbers += numbers > texts ? 1 : 0;
    if (!kinds.names && texts > numbers && 2 * names.size() > rows) kinds.names = column;
  }
  // Genes and positions may both recur, and only together name a site.
  if (!kinds.names && worded_position(table)) kinds.names = gene_column(table);
  return kinds;
}

/// The width of the widest row below this one, down to the first that holds a number.
std::size_t width_below(const Grid& grid, std::size_t row) {
  constexpr std::size_t most_header_rows = 4;
  std::size_t width = 0;
  for (std::size_t below = row + 1; below < std::min(grid.rows(), row + 1 + most_header_rows); ++below) {
    width = std::max(width, grid.width(below));
    if (count_numbers(grid, below) > 0) break;
  }
  return width;
}

/// The header is the first row that is as wide as the numbers below it.
std::optional<QuantityTable> find_plain_matrix(const SourceFile& file) {
  constexpr std::size_t most_rows_above = 30;
  for (const Grid& grid : file.grids()) {
    for (std::size_t row = 0; row < std::min(grid.rows(), most_rows_above); ++row) {
      const auto cells = grid.row(row);
      if (cells.size() <= least_samples || cells.size() < width_below(grid, row) ||
          2 * std::ranges::count_if(cells, is_unnamed) > std::ssize(cells))
        continue;
      // Samples may be numbered, but a row with fractions, or after a time, is one of readings.
      const auto is_fraction = [&](std::string_view cell) {
        const double number = grid.try_number(cell).value_or(0);
        return number != std::floor(number);
      };
      if (std::ranges::any_of(cells, is_fraction) || parse_duration_s(cells[0])) break;
      QuantityTable table(grid, row);
      const ColumnKinds kinds = kinds_of(table);
      // A plate's grid has numbers on top and letters down its side.
      if (kinds.with_numbers >= least_samples && kinds.names &&
          !(cells[1] == "1" && grid.cell(row + 1, 0) == "A"))
        return table;
      break;
    }
  }
  return std::nullopt;
}

AnalyteColumns plain_analytes(const QuantityTable& table, const ColumnKinds& kinds) {
  AnalyteColumns known{.protein = table.column({"Protein Accession", "Accession", "UniProt", "UniProt ID",
                                                "Protein", "Proteins", "Protein ID"}),
                       .gene = gene_column(table),
                       .decoy = table.column({"Reverse", "Decoy"}),
                       .contaminant = table.column({"Potential contaminant", "Contaminant"}),
                       .numbers_repeats = true};
  const ReportColumn owner = known.protein ? known.protein : known.gene;
  ReportColumn position = table.column({"Position", "Site", "Phosphosite", "Sites"});
  if (!position) position = worded_position(table);
  const ReportColumn peptide = table.column({"Modified sequence", "Modified peptide", "Peptide"});
  if (owner && position && holds_positions(table, *position)) {
    known.position = position;
    known.residue = table.column({"Amino acid", "Residue", "AA"});
    known.name = {owner, known.residue, position};
  } else if (owner && peptide && !position) {
    known.modified_sequence = peptide;
    known.name = {peptide};
  } else {
    // The names are the user's own, and stay as they are.
    const bool is_first_known = kinds.names == known.protein || kinds.names == known.gene;
    const ReportColumn name = position && !holds_positions(table, *position) ? position
                              : is_first_known && known.gene                 ? known.gene
                                                                             : kinds.names;
    known.name = {name};
    const bool is_of_proteins = name == known.gene && known.protein;
    if (is_of_proteins) known.name = {known.protein};
    if (!is_of_proteins) known.protein = known.gene = std::nullopt;
  }
  return known;
}

std::set<std::string> sheet_keys(const LoadOptions& options) {
  std::set<std::string> keys;
  if (options.samples.empty()) return keys;
  for (const Layout::Row& row : read_layout(options.samples, options).rows) {
    keys.insert(run_key(row.sample));
    for (const std::string& name : row.other_names) keys.insert(run_key(name));
  }
  return keys;
}

std::size_t count_listed(std::span<const std::string_view> names, const std::set<std::string>& keys) {
  return std::ranges::count_if(names, [&](std::string_view name) {
    return keys.contains(run_key(name)) || keys.contains(run_key(without_measure(name)));
  });
}

void keep_listed_columns(const QuantityTable& table, std::vector<std::size_t>& columns,
                         std::vector<std::string>& notes) {
  const std::set<std::string> keys = sheet_keys(table.options());
  if (count_listed(table.header(), keys) < 2) return;
  std::vector<std::string_view> unlisted;
  std::erase_if(columns, [&](std::size_t column) {
    if (count_listed(table.header().subspan(column, 1), keys) > 0) return false;
    if (!table.header()[column].empty()) unlisted.push_back(table.header()[column]);
    return true;
  });
  if (!unlisted.empty())
    notes.push_back(
        fmt::format("Columns that the sample sheet does not list were left out: {}.", quoted_few(unlisted)));
}

/// Without a sheet, only a bare matrix is taken to have its samples down its side.
void refuse_list_with_timed_names(const QuantityTable& table, const ColumnKinds& kinds) {
  const auto header = table.header();
  if (kinds.numeric.size() + 1 == header.size() && std::ranges::none_of(header, heads_bookkeeping)) return;
  throw InputError(
      "{}: the rows' names seem to hold times, but no column is headed \"time\". Set time = \"ITS HEADER\" "
      "under [columns] in the settings, or list the rows in a sample sheet (--samples).",
      table.grid().place(table.header_row()));
}

/// The matrix the other way round, if the names of its rows are samples and those of its columns are not.
/// Without a sheet, samples have times in their names.
std::optional<MassSpecReport> read_samples_down(const QuantityTable& table, const ColumnKinds& kinds) {
  const std::set<std::string> keys = sheet_keys(table.options());
  const auto are_samples = [&](std::span<const std::string_view> names) {
    return keys.empty() ? 2 * std::ranges::count_if(names, names_a_time) > std::ssize(names)
                        : count_listed(names, keys) >= 2;
  };
  const std::string_view first = table.grid().cell(table.header_row() + 1, kinds.names.value_or(0));
  if (are_samples(table.header()) || (keys.empty() && !names_a_time(first))) return std::nullopt;
  const Grid& grid = table.grid();
  const std::vector<std::size_t> rows = data_rows(grid, table.header_row());
  std::vector<std::string_view> names(rows.size());
  std::ranges::transform(rows, names.begin(),
                         [&](std::size_t row) { return grid.cell(row, kinds.names.value_or(0)); });
  if (!are_samples(names)) return std::nullopt;
  if (keys.empty()) refuse_list_with_timed_names(table, kinds);
  check_table_size(grid, rows.size() * kinds.numeric.size());
  MassSpecReport report{.file_name = grid.file_name(),
                        .format = "matrix of samples by analytes",
                        .scale = MassSpecReport::Scale::unknown};
  std::vector<std::size_t> columns;
  ExactNumbering numbers;
  for (const std::size_t column : kinds.numeric) {
    const std::string_view name = table.header()[column];
    if (name.empty() || heads_bookkeeping(name) || heads_series(name) || heads_no_readings(name)) {
      report.notes.push_back(fmt::format("{}: this column holds no readings and was left out.",
                                         grid.place(table.header_row(), column)));
      continue;
    }
    if (!numbers.add(name).second)
      throw InputError("{}: a second column \"{}\". Rename it.", grid.place(table.header_row(), column),
                       name);
    columns.push_back(column);
    report.analytes.push_back({std::string(name)});
  }
  std::vector<double> values;
  for (Index sample = 0; sample < rows.size(); ++sample) {
    report.add_injection({std::string(names[sample])});
    grid.try_numbers(rows[sample], values);
    for (Index analyte = 0; analyte < columns.size(); ++analyte)
      report.add_quantity(sample, analyte, read_value(grid, rows[sample], columns[analyte], values).value,
                          Fate::kept);
  }
  return report;
}

void note_guessed_samples(MassSpecReport& report, std::string_view species_are,
                          std::string_view samples_are) {
  if (report.analytes.empty()) return;
  std::vector<std::string_view> samples;
  samples.reserve(report.injections.size());
  for (const Injection& injection : report.injections) samples.emplace_back(injection.name);
  report.notes.push_back(
      fmt::format("No column is headed \"time\", so {} such as \"{}\" were taken as species, and these {} as "
                  "samples: {}. A sample sheet (--samples) says which are.",
                  species_are, report.analytes[0].name, samples_are, quoted_few(samples)));
}

/// A list of matches or peaks names a spectrum or a run in each row. Its columns of numbers are scores.
void refuse_list_of_matches(const QuantityTable& table) {
  if (count_listed(table.header(), sheet_keys(table.options())) >= 2) return;
  const ReportColumn place = table.column({"Spectrum File", "Spectrum", "First Scan", "Raw file", "File Name",
                                           "Run", "Reference", "Scan number", "Scan", "ScanNr"});
  if (!place || !table.column({"Charge", "Precursor Charge", "Peak Charge", "z"})) return;
  throw InputError(
      "{}: this table has a row for each spectrum or peak (\"{}\"), not a column for each sample. Export the "
      "quantities of sites, peptide groups or proteins instead.",
      table.grid().place(table.header_row()), table.header()[*place]);
}

}  // namespace

bool is_plain_matrix(const SourceFile& file) { return find_plain_matrix(file).has_value(); }

bool is_listed_matrix(const SourceFile& file, const LoadOptions& options) {
  const auto table = options.samples.empty() ? std::nullopt : find_plain_matrix(file);
  return table && count_listed(table->header(), sheet_keys(options)) >= 2;
}

std::vector<std::size_t> numeric_columns(const QuantityTable& table) { return kinds_of(table).numeric; }

MassSpecReport read_renamed_samples(const QuantityTable& table, const AnalyteColumns& analytes,
                                    ReportColumn localisation) {
  std::vector<std::string> notes;
  const std::vector<std::size_t> numeric = numeric_columns(table);
  std::vector<std::size_t> columns = normalised_columns(table, numeric);
  if (columns != numeric) notes.emplace_back("Only the normalised abundances were read.");
  // An analysis leaves out and counts the runs that the sheet does not list. A listing must do so here.
  if (table.options().as_measured) keep_listed_columns(table, columns, notes);
  std::vector<QuantityColumns> samples = sample_columns(table, columns, notes);
  for (QuantityColumns& sample : samples) sample.localisation = localisation;
  MassSpecReport report = table.read_matrix(analytes, samples);
  report.notes.insert(report.notes.end(), notes.begin(), notes.end());
  report.format = "matrix of analytes by samples";
  report.scale = MassSpecReport::Scale::unknown;
  return report;
}

MassSpecReport read_plain_matrix(const SourceFile& file, const LoadOptions& options) {
  std::optional<QuantityTable> table = find_plain_matrix(file);
  if (!table) throw InputError("{}: no matrix of analytes by samples was found.", file.name());
  table->use(options);
  const ColumnKinds kinds = kinds_of(*table);
  if (auto report = read_samples_down(*table, kinds)) {
    if (options.samples.empty()) note_guessed_samples(*report, "columns", "rows");
    return *std::move(report);
  }
  refuse_list_of_matches(*table);
  const AnalyteColumns analytes = plain_analytes(*table, kinds);
  MassSpecReport report = read_renamed_samples(
      *table, analytes, table->column({"Localization probability", "Localisation probability"}));
  if (options.samples.empty() && report.injections.size() < 2) {
    throw InputError(
        "{}: this table holds statistics, not a column for each sample. Export the quantities of the "
        "samples.",
        table->grid().place(table->header_row()));
  }
  if (options.samples.empty()) note_guessed_samples(report, "rows", "columns");
  const auto is_numbered = [](const Analyte& analyte) { return analyte.name.ends_with(" (2)"); };
  const auto repeat = std::ranges::find_if(report.analytes, is_numbered);
  if (repeat != report.analytes.end() && !analytes.protein && !analytes.gene)
    report.notes.push_back(
        fmt::format("Rows with the same name were kept apart and numbered, such as \"{}\".", repeat->name));
  return report;
}

}  // namespace kinetrace
