#pragma once
// Which series each row of a wide or long table belongs to.
#include "adapters/tables/table_columns.hpp"

namespace kinetrace {

/// Adds the series to the builder, and gives each row's. `times` has one entry for each row, and so has
/// `titles` if they name series. Throws InputError.
std::vector<Index> find_table_series(const Grid& grid, const TableOutline& table, const TableColumns& columns,
                                     std::span<const double> times, std::span<const std::string_view> titles,
                                     TableBuilder& builder);

}  // namespace kinetrace
