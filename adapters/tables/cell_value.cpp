#include "adapters/tables/cell_value.hpp"

#include "adapters/tables/text.hpp"

namespace kinetrace {

std::optional<CellValue> try_marked_value(std::string_view text) {
  const auto inner_number = [](std::string_view inner) {
    inner = trimmed(inner);
    return parse_number(inner, inner.rfind(',') + 1 > inner.rfind('.') + 1 ? ',' : '.');
  };
  // BMG's readers write "Inj." for a cycle in which they only inject.
  if (means_missing(text) || text.find_first_not_of("*?#") == std::string_view::npos ||
      is_one_of(text, {"invalid", "ungültig", "missed", "error", "#err", "#low", "under", "range?", "path?",
                       "NoFit", "n.def.", "<min", "<LOD", "<LOQ", "BLQ", "BDL", "Inj."})) {
    return CellValue{};
  }
  if (is_one_of(text, {"OVRFLW", "over", "overflow", "overfl", "#over", "overload", "#sat", "sat",
                       "saturated", ">max", "überlauf"})) {
    return CellValue{no_value, Flag::saturated};
  }
  if (is_one_of(text, {"masked", "excluded"})) return CellValue{no_value, Flag::excluded};
  if (text.size() > 2 && text.starts_with('*') && text.ends_with('*')) {
    return CellValue{inner_number(text.substr(1, text.size() - 2)).value_or(no_value), Flag::excluded};
  }
  if (text.starts_with('>') || text.starts_with('<')) {
    const auto bound = inner_number(text.substr(1));
    if (bound) return text[0] == '>' ? CellValue{*bound, Flag::saturated} : CellValue{};
  }
  return {};
}

bool is_reading(std::string_view text) {
  return !text.empty() && (is_number_by_any_mark(text) || try_marked_value(text));
}

CellValue read_value(const Grid& grid, std::size_t row, std::size_t column) {
  if (const auto value = grid.try_number(row, column)) return {*value, Flag::ok};
  if (const auto marked = try_marked_value(grid.cell(row, column))) return *marked;
  return {grid.number(row, column)};
}

}  // namespace kinetrace
