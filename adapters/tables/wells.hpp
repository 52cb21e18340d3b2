#pragma once
#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace kinetrace {

/// A position on a plate of up to 1,536 wells, counted from 0. Wells sort row by row.
struct Well {
  static constexpr unsigned row_limit = 32;
  static constexpr unsigned column_limit = 48;
  unsigned row = 0;
  unsigned column = 0;
  auto operator<=>(const Well&) const = default;  // NOLINT(modernize-use-nullptr): misfires on <=>
};

/// "A" to "Z", then "AA" to "AF", in either case.
std::optional<unsigned> parse_well_row(std::string_view text);
/// "1" to "48", perhaps written "01" or "1.0".
std::optional<unsigned> parse_well_column(std::string_view text);
/// "A1", "a01", "A 1" or "AF48".
std::optional<Well> parse_well(std::string_view text);
/// A well alone, or as in "Well A1" and "Un0001 (A01)".
std::optional<Well> well_in_label(std::string_view label);
/// "A1".
std::string well_name(Well well);

}  // namespace kinetrace
