// What the lines and labels of an instrument's export say, whichever block they belong to.
#pragma once
#include <optional>
#include <string_view>
#include <vector>

#include "adapters/tables/grid.hpp"

namespace kinetrace {

/// Wells are named within the first few columns.
inline constexpr std::size_t margin_columns = 8;

/// The cells of a row that are not empty, but at most `most`.
std::vector<std::string_view> filled_cells(const Grid& grid, std::size_t row, std::size_t most = 3);
/// Looks only at the first few columns, and gives the next if they are empty.
std::size_t first_filled_column(const Grid& grid, std::size_t row);
/// The nearest row that is not empty; grid.rows() if there is none.
std::size_t filled_row_after(const Grid& grid, std::size_t row);
std::optional<std::size_t> filled_row_before(const Grid& grid, std::size_t row, std::size_t floor);

/// The unit, perhaps empty, if the cell heads times in any language.
std::optional<std::string_view> time_label_unit(std::string_view label);
bool is_temperature_label(std::string_view label);
bool is_cycle_label(std::string_view label);
/// "OD:600" from Gen5's heading "T° OD:600"; empty for any other.
std::string_view channel_in_temperature_label(std::string_view label);

/// A duration, also one that a spreadsheet has turned into a time of day or a date in 1900.
std::optional<double> parse_elapsed_s(std::string_view text);

/// A clock that a spreadsheet has wrapped at 24 h falls by nearly a day. Gives the time with its days put
/// back.
double unwrapped_s(double time_s, double last_s);

/// Whether a line of so many values, in a grid that names neither rows nor columns, can be this row of a
/// whole plate.
bool is_whole_plate_row(std::size_t values, unsigned plate_row);

}  // namespace kinetrace
