#include "adapters/massspec/quantity_table.hpp"

#include <algorithm>

#include "adapters/common/large_buffer.hpp"
#include "adapters/layout/meanings.hpp"
#include "adapters/layout/readers.hpp"
#include "adapters/massspec/labels.hpp"
#include "adapters/massspec/row_reader.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// Without remarks of one cell, or a total that was added below.
std::vector<std::size_t> report_rows(const Grid& grid, std::size_t header_row) {
  std::vector<std::size_t> rows = data_rows(grid, header_row);
  const auto is_total = [&](std::size_t row) {
    return std::ranges::any_of(grid.row(row), [](std::string_view cell) {
      return is_one_of(cell, {"total", "grand total", "sum", "mean", "average"});
    });
  };
  while (!rows.empty() && (grid.width(rows.back()) == 1 || is_total(rows.back()))) rows.pop_back();
  return rows;
}

/// The columns of a long report that a sample sheet could have.
std::vector<std::size_t> design_columns(const QuantityTable& table, ReportColumn run, ReportColumn alias) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const Meaning meaning = meaning_of_header(table.header()[column]).meaning;
    const bool is_design = meaning == Meaning::condition || meaning == Meaning::series ||
                           meaning == Meaning::time || meaning == Meaning::replicate ||
                           meaning == Meaning::input || meaning == Meaning::batch;
    if (is_design && column != run && column != alias) columns.push_back(column);
  }
  return columns;
}

/// A run whose header was lost. The first column may well number the rows.
void note_unnamed_columns(const QuantityTable& table, std::span<const std::size_t> rows,
                          std::vector<std::string>& notes) {
  const auto some_rows = rows.first(std::min<std::size_t>(rows.size(), 100));
  for (std::size_t column = 1; column < table.header().size(); ++column) {
    const auto has_number = [&](std::size_t row) { return table.grid().try_number(row, column).has_value(); };
    if (!table.header()[column].empty() || std::ranges::none_of(some_rows, has_number)) continue;
    notes.push_back(fmt::format("{}: this column of numbers has no name and was left out.",
                                table.grid().place(table.header_row(), column)));
  }
}

}  // namespace

std::string injection_of_file(const std::string& file_name) {
  return std::filesystem::path(file_name).stem().string();
}

QuantityTable::QuantityTable(const Grid& grid, std::size_t header_row)
    : grid_(&grid), header_row_(header_row) {
  for (const std::string_view name : header()) folded_.push_back(folded(name));
}

std::optional<QuantityTable> QuantityTable::find(const SourceFile& file, Signature signature) {
  constexpr std::size_t most_rows_above = 30;
  for (const Grid& grid : file.grids()) {
    for (std::size_t row = 0; row < std::min(grid.rows(), most_rows_above); ++row) {
      const std::size_t cells = grid.width(row);
      // The first cells are asked first, as they are read without splitting the row.
      if (cells < 2 || (grid.try_number(row, 0) && grid.try_number(row, 1)) ||
          grid.try_number(row, cells / 2))
        continue;
      if (QuantityTable table(grid, row); signature(table)) return table;
    }
  }
  return std::nullopt;
}

ReportColumn QuantityTable::column(ColumnNames names) const {
  const auto position = [&](std::string_view name) -> ReportColumn {
    const auto found = std::ranges::find(folded_, folded(name));
    return found == folded_.end() ? ReportColumn() : ReportColumn(found - folded_.begin());
  };
  if (options_ != nullptr) {
    for (const auto& [usual, own] : options_->columns) {
      if (std::ranges::count(names, folded(usual), folded) == 0) continue;
      if (position(own)) return position(own);
      throw InputError("{}: has no column \"{}\", which the settings name.", grid_->place(header_row_), own);
    }
  }
  for (const std::string_view name : names) {
    if (const ReportColumn found = position(name)) return found;
  }
  return std::nullopt;
}

std::size_t QuantityTable::require(ColumnNames names) const {
  if (const ReportColumn found = column(names)) return *found;
  throw InputError(
      "{0}: the header has no column \"{1}\". Export it, or set \"{1}\" = \"ITS NAME HERE\" under [columns] "
      "in the settings.",
      grid_->place(header_row_), *names.begin());
}

std::vector<std::size_t> QuantityTable::columns(ColumnNames names) const {
  std::vector<std::size_t> found;
  for (const std::string_view name : names) {
    if (const ReportColumn one = column({name})) found.push_back(*one);
  }
  return found;
}

MassSpecReport QuantityTable::read_long(const AnalyteColumns& analytes,
                                        const std::vector<QuantityColumns>& quantities,
                                        const RunColumns& runs) const {
  RowReader reader(*this, analytes, *options_);
  reader.need({runs.run, runs.alias, runs.label});
  for (const QuantityColumns& quantity : quantities) reader.need(quantity);
  const std::vector<std::size_t> design = design_columns(*this, runs.run, runs.alias);
  const std::vector<std::size_t> rows = report_rows(*grid_, header_row_);
  check_table_size(*grid_, rows.size() * quantities.size());
  const std::string only_run = injection_of_file(grid_->file_name());
  const std::vector<Injection>& injections = reader.report.injections;
  reserve_large(reader.report.quantities, rows.size() * quantities.size());
  ExactNumbering numbers;
  std::string_view run, label;
  std::string key;
  Index first = 0;
  for (const std::size_t row : rows) {
    if (!reader.start_row(row, quantities[0].value)) continue;
    const std::string_view name = runs.run ? reader.cell(runs.run) : only_run;
    if (injections.empty() || name != run || reader.cell(runs.label) != label) {
      // Skyline lists targets that have no results.
      if (means_missing(name) && means_missing(reader.cell(quantities[0].value))) continue;
      if (means_missing(name)) throw InputError("{}: the row names no run.", grid_->place(row));
      run = name;
      label = reader.cell(runs.label);
      const auto [number, is_new] = numbers.add(key.assign(run).append("\n").append(label));
      first = number * quantities.size();
      for (std::size_t at = 0; is_new && at < quantities.size(); ++at) {
        Injection injection{std::string(run), std::string(reader.cell(runs.alias))};
        for (const std::size_t column : design)
          injection.design[std::string(header()[column])] = layout_value(*grid_, row, column);
        add_label(injection, quantities.size() > 1 ? quantities[at].injection.name : label);
        reader.report.add_injection(std::move(injection));
      }
    }
    if (runs.alias && injections[first].label.empty() && injections[first].alias != reader.cell(runs.alias)) {
      // One raw file holds several injections.
      return read_long(analytes, quantities, {runs.alias, std::nullopt, runs.label});
    }
    for (Index at = 0; at < quantities.size(); ++at) reader.add_quantity(first + at, quantities[at]);
  }
  return std::move(reader.report);
}

MassSpecReport QuantityTable::read_matrix(const AnalyteColumns& analytes,
                                          const std::vector<QuantityColumns>& quantities) const {
  if (quantities.empty())
    throw InputError("{}: no column holds a run's quantities.", grid_->place(header_row_));
  RowReader reader(*this, analytes, *options_);
  ExactNumbering numbers;
  for (const QuantityColumns& columns : quantities) {
    if (!numbers.add(columns.injection.name).second) {
      throw InputError(
          "{}: run \"{}\" has two columns. Rename one or, if the table has several kinds of quantity, keep "
          "only one kind.",
          grid_->place(header_row_), columns.injection.name);
    }
    reader.report.add_injection(columns.injection);
    reader.need({columns.excluded, columns.site_probabilities});
  }
  reader.is_matrix = true;
  const std::vector<std::size_t> rows = report_rows(*grid_, header_row_);
  check_table_size(*grid_, rows.size() * quantities.size());
  reserve_large(reader.report.quantities, rows.size() * quantities.size());
  note_unnamed_columns(*this, rows, reader.report.notes);
  for (const std::size_t row : rows) {
    if (!reader.start_row(row, quantities[0].value)) continue;
    reader.add_quantities(quantities);
  }
  return std::move(reader.report);
}

}  // namespace kinetrace
