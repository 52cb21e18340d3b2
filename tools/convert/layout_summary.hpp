#pragma once
#include <string>
#include <vector>

#include "adapters/layout/layout.hpp"

namespace kinetrace::cli {

/// How a layout is understood, as lines for a terminal: its roles, reporters, times and conditions, and what
/// was guessed; or why it would be refused.
std::vector<std::string> summarise_layout(const Layout& layout, const LoadOptions& options);

}  // namespace kinetrace::cli
