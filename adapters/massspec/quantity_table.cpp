#include "adapters/massspec/quantity_table.hpp"

#include <algorithm>
#include <tuple>

#include "adapters/common/large_buffer.hpp"
#include "adapters/layout/meanings.hpp"
#include "adapters/layout/readers.hpp"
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

MassSpecReport QuantityTable::read_long(const AnalyteColumns& analytes, const QuantityColumns& quantity,
                                        ReportColumn run, ReportColumn alias) const {
  RowReader reader(*this, analytes, *options_);
  reader.need({run, alias, quantity.value, quantity.q_value, quantity.localisation, quantity.excluded});
  const std::vector<std::size_t> design = design_columns(*this, run, alias);
  const std::vector<std::size_t> rows = report_rows(*grid_, header_row_);
  const std::string only_run = injection_of_file(grid_->file_name());
  std::vector<Injection>& injections = reader.report.injections;
  reserve_large(reader.report.quantities, rows.size());
  ExactNumbering numbers;
  Index injection = 0;
  for (const std::size_t row : rows) {
    if (!reader.start_row(row, quantity.value)) continue;
    const std::string_view name = run ? reader.cell(run) : only_run;
    bool is_new = false;
    if (injections.empty() || injections[injection].name != name) {
      // Skyline lists targets that have no results.
      if (means_missing(name) && means_missing(reader.cell(quantity.value))) continue;
      if (means_missing(name)) throw InputError("{}: the row names no run.", grid_->place(row));
      std::tie(injection, is_new) = numbers.add(name);
    }
    if (is_new) {
      reader.report.add_injection({std::string(name), std::string(reader.cell(alias))});
      for (const std::size_t column : design) {
        injections.back().design[std::string(header()[column])] = layout_value(*grid_, row, column);
      }
    } else if (injections[injection].alias != reader.cell(alias)) {
      // One raw file holds several injections.
      return read_long(analytes, quantity, alias, std::nullopt);
    }
    reader.add_quantity(injection, quantity);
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
      throw InputError("{}: run \"{}\" has two columns.", grid_->place(header_row_), columns.injection.name);
    }
    reader.report.add_injection(columns.injection);
    reader.need({columns.excluded});
  }
  reader.is_matrix = true;
  const std::vector<std::size_t> rows = report_rows(*grid_, header_row_);
  check_table_size(*grid_, rows.size() * quantities.size());
  reserve_large(reader.report.quantities, rows.size() * quantities.size());
  for (const std::size_t row : rows) {
    if (!reader.start_row(row, quantities[0].value)) continue;
    reader.add_quantities(quantities);
  }
  return std::move(reader.report);
}

}  // namespace kinetrace
