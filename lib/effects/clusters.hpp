#pragma once
#include "lib/effects/responses.hpp"

namespace kinetrace {

/// Sorts the responders into a few clusters by the shape of their curves, whatever their size. Every
/// responder must have a plot.
void cluster_responders(Responses& responses);

}  // namespace kinetrace
