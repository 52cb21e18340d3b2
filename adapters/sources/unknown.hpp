#pragma once
#include "adapters/tables/format.hpp"

namespace kinetrace {

/// Throws an InputError that says what a file of no known format seems to be, and what to do about it.
[[noreturn]] void refuse_unknown_file(const SourceFile& file);

}  // namespace kinetrace
