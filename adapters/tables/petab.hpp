// What PEtab's table of measurements has that other long tables have not.
#pragma once
#include <span>
#include <string>
#include <vector>

#include "adapters/tables/table_builder.hpp"

namespace kinetrace {

/// Removes the rows whose time is "inf", and notes it. Throws InputError if none is left.
void leave_out_steady_states(const Grid& grid, CellAddress time, std::vector<std::size_t>& rows,
                             std::vector<std::string>& notes);

/// An observable that was measured on several gels or days has an unknown scale for each, named in
/// `parameters`. For each row, "scale 1", "scale 2" and so on; empty if no observable has more than one.
std::vector<std::string> petab_scales(const Grid& grid, std::span<const std::size_t> rows,
                                      std::size_t observable, std::size_t parameters);

}  // namespace kinetrace
