#pragma once
#include "adapters/tables/format.hpp"

namespace kinetrace {

/// Throws an InputError that says what a file of no known format seems to be, and what to do about it.
[[noreturn]] void refuse_unknown_file(const SourceFile& file);

/// Throws if a table's first column is parted by tabs and the rest otherwise, which makes one name of two
/// cells.
void refuse_two_separators(const SourceFile& file);

}  // namespace kinetrace
