#pragma once
// SILAC, plexDIA and TMT put several samples into one injection.
#include "adapters/massspec/report.hpp"

namespace kinetrace {

/// Replaces each row of the sheet that names a whole run by a row for each of its labels, and notes it.
void list_each_label(Layout& sheet, std::span<const MassSpecReport* const> reports,
                     const LoadOptions& options, std::vector<std::string>& notes);

}  // namespace kinetrace
