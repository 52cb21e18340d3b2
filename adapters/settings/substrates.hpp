#pragma once
#include "adapters/settings/edge_list.hpp"

namespace kinetrace {

/// Edges from kinases to sites, from a table `kinase,site` or a download of OmniPath, SIGNOR or
/// PhosphoSitePlus. A download's site has its name by gene and by accession, as in "AKT1_S473|P31749_S473".
/// Throws InputError.
std::vector<NamedEdge> read_substrates(const std::filesystem::path& path);

}  // namespace kinetrace
