#pragma once
#include "adapters/tables/format.hpp"

namespace kinetrace {

/// Throws an InputError that says what a file of no known format seems to be, and what to do about it.
[[noreturn]] void refuse_unknown_file(const SourceFile& file);

/// What to say of an instrument's export that is known, but not read. Empty for any other file.
std::string_view unread_export(const SourceFile& file);

/// Throws if a table's first column is parted by tabs and the rest otherwise, which makes one name of two
/// cells.
void refuse_two_separators(const SourceFile& file);

}  // namespace kinetrace
