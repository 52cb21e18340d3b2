#pragma once
#include "adapters/export/folder.hpp"

namespace kinetrace {

/// model.sbml, and its data as a PEtab problem (format 1) in petab.yaml and four tables. With groups, the
/// names end in the group's. A group that cycles do not account for has none.
std::vector<ResultFile> model_files(std::span<const GroupResults> groups);

}  // namespace kinetrace
