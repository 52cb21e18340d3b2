#pragma once
// The ways of writing a layout.
#include "adapters/layout/layout.hpp"

namespace kinetrace {

inline constexpr std::size_t layout_column_limit = 256;

/// A cell's text, with a number in it spelled with a decimal point, and empty for NA and the like.
std::string layout_value(const Grid& grid, std::size_t row, std::size_t column);

/// Grids of a plate, each with a property's name in its corner. Nothing if the sheet has no such grid, or, if
/// `strict`, has more than a few rows beside them.
std::optional<Layout> read_plater(const Grid& grid, bool strict);

/// A row for each well or injection. Nothing if no column names them, or, if `strict`, one is listed twice.
std::optional<Layout> read_long_layout(const Grid& grid, const LoadOptions& options, bool strict);

/// SDRF-Proteomics. Nothing if the sheet is none.
std::optional<Layout> read_sdrf(const Grid& grid);

/// PEtab 2's table of experiments, with the conditions of the tables in its folder. Nothing if the sheet is
/// none.
std::optional<Layout> read_petab_experiments(const Grid& grid);
/// PEtab 1's table of conditions, whose numbers are inputs. Nothing if the sheet is none.
std::optional<Layout> read_petab_conditions(const Grid& grid);

bool is_wellmap(const SourceFile& file);
Layout read_wellmap(const SourceFile& file);

}  // namespace kinetrace
