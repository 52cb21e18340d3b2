#pragma once
// Several files as the batches of one experiment. Each has its own samples and its own time 0.
#include "adapters/tables/format.hpp"

namespace kinetrace {

/// Channels and inputs are joined by name. Each file is a plate, and a batch unless its samples name theirs.
/// The order of the files leaves no trace. Throws InputError.
Dataset load_batches(std::vector<std::string> paths, const LoadOptions& options);

}  // namespace kinetrace
