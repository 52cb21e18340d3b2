#pragma once
// SILAC, plexDIA and TMT put several samples into one injection.
#include "adapters/massspec/report.hpp"

namespace kinetrace {

/// Makes the injection one label of its run, unless the label is empty.
void add_label(Injection& injection, std::string_view label);

/// Where the analytes' names hold several labels, gives each label injections of its own, and joins the
/// analytes that differ in nothing else. `take_label` takes the label out of a name, and gives it.
void part_by_labels(MassSpecReport& report, std::string (*take_label)(std::string& name));

/// Replaces each row of the sheet that names a whole run by a row for each of its labels, and notes it.
void list_each_label(Layout& sheet, std::span<const MassSpecReport* const> reports,
                     const LoadOptions& options, std::vector<std::string>& notes);

}  // namespace kinetrace
