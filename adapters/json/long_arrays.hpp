#pragma once
// A group's edges and curves are nearly all of its JSON, so they go straight into the text.
#include <span>

#include "adapters/json/results_json.hpp"

namespace kinetrace {

void append_edges(std::string& json, const GroupResults& group, const JsonExtent& extent);
void append_curves(std::string& json, const GroupResults& group, const JsonExtent& extent);
void append_wells(std::string& json, std::span<const Reading> readings);

}  // namespace kinetrace
