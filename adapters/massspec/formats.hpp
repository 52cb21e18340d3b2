#pragma once
#include <span>

#include "adapters/tables/format.hpp"

namespace kinetrace {

/// Formats that are not tables come first. Their `load` applies the sample sheet itself, whether it is given
/// as LoadOptions::samples or as LoadOptions::layout.
std::span<const Format> massspec_formats();

/// It has no mark of its own, so it is tried after every other table.
const Format& plain_matrix_format();

}  // namespace kinetrace
