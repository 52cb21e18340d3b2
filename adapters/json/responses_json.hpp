#pragma once
#include <string>

#include "lib/run/run_results.hpp"

namespace kinetrace {

/// A group's members "responses", "differences" and "kinases", each followed by a comma. Only the responses
/// that have a plot are listed.
std::string response_members(const GroupResults& group);

}  // namespace kinetrace
