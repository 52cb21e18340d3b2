#pragma once
// Which column of a plain table holds the times.
#include "adapters/tables/table_builder.hpp"

namespace kinetrace {

/// `chosen` is the header that the settings give, or empty.
std::optional<CellAddress> find_time_header(const Grid& grid, std::string_view chosen);

/// Whether a header only has the word in it, as "exp_time" has.
bool is_doubtful_time_header(std::string_view header, std::string_view chosen);

/// The unit of time, if the row has units such as "(min), a.u., a.u." instead of readings.
std::string_view unit_in_row(const Grid& grid, CellAddress time);

}  // namespace kinetrace
