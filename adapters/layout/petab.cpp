// PEtab 1's table of conditions: a row for each, and a column for each quantity of the model that they set.
#include <algorithm>
#include <set>

#include "adapters/layout/readers.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {

std::optional<Layout> read_petab_conditions(const Grid& grid) {
  if (grid.cell(0, 0) != "conditionId" || grid.width(0) > layout_column_limit) return std::nullopt;
  const std::vector<std::size_t> rows = data_rows(grid, 0);
  Layout layout{grid.file_name(), {"condition"}};
  for (const std::size_t row : rows)
    layout.rows.push_back(
        {std::string(grid.cell(row, 0)), "", {std::string(grid.cell(row, 0))}, grid.place(row)});
  for (std::size_t column = 1; column < grid.width(0); ++column) {
    std::set<double> levels;
    // A column that names parameters of the model holds no doses, and one that never changes is no input.
    const bool holds_doses = std::ranges::all_of(rows, [&](std::size_t row) {
      const auto level = grid.try_number(row, column);
      levels.insert(level.value_or(0));
      return level ? *level >= 0 : means_missing(grid.cell(row, column));
    });
    const std::string_view name = grid.cell(0, column);
    if (!holds_doses && name != "conditionName")
      layout.notes.push_back(fmt::format("Condition column \"{}\" holds no doses and was left out.", name));
    if (!holds_doses || levels.size() < 2) continue;
    layout.columns.push_back(input_name(name).value_or(fmt::format("stim:{}", name)));
    for (std::size_t at = 0; at < rows.size(); ++at)
      layout.rows[at].values.push_back(layout_value(grid, rows[at], column));
  }
  return layout;
}

}  // namespace kinetrace
