#pragma once
// Which of a table's columns of numbers were measured.
#include "adapters/tables/column_search.hpp"

namespace kinetrace {

/// Row numbers, labels and remarks are left out. Any other column with a number in it is read, or refused.
bool holds_readings(const ColumnSearch& search, std::size_t column);

/// A column "concentration" may have been measured, but then its values hardly ever recur.
bool holds_few_doses(const TableOutline& table, const ColumnCells& cells, std::size_t column);

/// In a table that was not written for Kinetrace, a column may count the frames, describe each series, or be
/// worked out from its neighbours. A control that others were divided by is 1 throughout, and stays. `labels`
/// tell the series apart. Throws InputError for a column that may be an input.
void keep_measured_columns(const Grid& grid, const TableOutline& table, const ColumnCells& cells,
                           std::span<const std::size_t> labels, std::vector<std::size_t>& readings);

/// A column that is headed as a ratio, and is that of two before it, is analysed in their place.
void replace_sources_of_ratios(const TableOutline& table, const ColumnCells& cells,
                               std::vector<std::size_t>& readings, std::vector<std::string>& notes);

/// Beside the names of genes, Ct values are no amounts. Throws InputError if there is nothing else.
void leave_out_pcr_cycles(ColumnSearch& search);
/// Beside numbered cells, their average and the background are no further cells.
void leave_out_summaries_of_cells(const TableOutline& table, std::vector<std::size_t>& readings);

}  // namespace kinetrace
