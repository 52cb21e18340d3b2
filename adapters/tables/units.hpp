#pragma once
// Units of dose, and units in headers.
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kinetrace {

struct DoseUnit {
  /// Units with the same base convert into each other: "M", "g/l", "U/l" or "%".
  std::string_view base;
  int power_of_ten = 0;
  std::string written;
};

/// "nM", "ng/ml", "µg/mL", "U/ml", "%" and the like.
std::optional<DoseUnit> dose_unit(std::string_view text);

/// "EGF (ng/ml)", "EGF [nM]" and "EGF_nM" are a name and a unit of dose or time. The unit is empty if there
/// is none.
std::pair<std::string_view, std::string_view> name_and_unit(std::string_view header);

}  // namespace kinetrace
