#pragma once
#include <string_view>

#include "adapters/tables/units.hpp"

namespace kinetrace {

/// A number with or without a unit, or a word such as "none".
bool is_dose(std::string_view text);
bool has_dose_unit(std::string_view text);

}  // namespace kinetrace
