#include "adapters/tables/petab.hpp"

#include <algorithm>
#include <map>

#include "adapters/tables/text.hpp"

namespace kinetrace {

void leave_out_steady_states(const Grid& grid, CellAddress time, std::vector<std::size_t>& rows,
                             std::vector<std::string>& notes) {
  if (std::ranges::count(grid.row(time.row), "observableid", folded) == 0) return;
  const auto count = std::erase_if(
      rows, [&](std::size_t row) { return equals_ignoring_case(grid.cell(row, time.column), "inf"); });
  if (rows.empty()) throw InputError("{}: holds only steady states, and no time course.", grid.file_name());
  if (count > 0) notes.push_back(fmt::format("{} measurements at steady state were left out.", count));
}

std::vector<std::string> petab_scales(const Grid& grid, std::span<const std::size_t> rows,
                                      std::size_t observable, std::size_t parameters) {
  std::map<std::string_view, std::map<std::string_view, std::size_t>> numbers;
  const auto number_of = [&](std::size_t row) -> std::size_t& {
    return numbers[grid.cell(row, observable)][grid.cell(row, parameters)];
  };
  for (const std::size_t row : rows) number_of(row);
  std::size_t most = 0;
  for (auto& [name, own] : numbers) {
    std::size_t count = 0;
    for (auto& [scale, number] : own) number = ++count;
    most = std::max(most, count);
  }
  std::vector<std::string> scales;
  if (most < 2) return scales;
  for (const std::size_t row : rows) scales.push_back(fmt::format("scale {}", number_of(row)));
  return scales;
}

}  // namespace kinetrace
