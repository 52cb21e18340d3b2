#include "adapters/tables/wells.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/tables/text.hpp"

namespace kinetrace {

std::optional<unsigned> parse_well_row(std::string_view text) {
  if (text.empty() || text.size() > 2 || !is_letter(text.back())) return {};
  if (text.size() == 2 && lower_case(text[0]) != 'a') return {};
  const unsigned row = (text.size() == 2 ? 26 : 0) + lower_case(text.back()) - 'a';
  return row < Well::row_limit ? std::optional(row) : std::nullopt;
}

std::optional<unsigned> parse_well_column(std::string_view text) {
  const auto number = parse_ungrouped(text);
  if (!number || *number < 1 || *number > Well::column_limit || *number != std::floor(*number)) return {};
  return static_cast<unsigned>(*number) - 1;
}

std::optional<Well> parse_well(std::string_view text) {
  if (text.size() < 2 || !is_letter(text[0])) return {};
  const std::size_t letters = is_letter(text[1]) ? 2 : 1;
  const auto row = parse_well_row(text.substr(0, letters));
  const std::string_view digits = trimmed(text.substr(letters));
  if (digits.size() > 3 || !std::ranges::all_of(digits, is_digit)) return {};
  const auto column = parse_well_column(digits);
  if (!row || !column) return {};
  return Well{*row, *column};
}

std::optional<Well> well_in_label(std::string_view label) {
  if (label.size() < 6) return parse_well(label);
  if (starts_ignoring_case(label, "well")) return parse_well(label.substr(is_letter(label[4]) ? 4 : 5));
  const std::size_t open = label.ends_with(')') ? label.rfind('(') : label.npos;
  // "Histone (H3)" is no well, so this form needs its two digits.
  return open != label.npos && label.size() - open == 5 ? parse_well(label.substr(open + 1, 3))
                                                        : std::nullopt;
}

std::string well_name(Well well) {
  std::string name = well.row < 26 ? "" : "A";
  name += static_cast<char>('A' + well.row % 26);
  return name + std::to_string(well.column + 1);
}

}  // namespace kinetrace
