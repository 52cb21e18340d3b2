#pragma once
// Which columns of a wide or long table tell its series apart.
#include "adapters/tables/column_search.hpp"

namespace kinetrace {

/// Those whose headers say what they are: "condition", "well", "batch" and so on.
void take_named_labels(ColumnSearch& search);
/// PEtab's table of measurements. The rest of its columns describe a model of the data.
void take_petab_labels(ColumnSearch& search);
void take_as_label(ColumnSearch& search, std::size_t column);
/// Rows that differ in a stimulus, a dose or a mouse must not be averaged as replicates.
void take_other_labels(ColumnSearch& search);
/// Samples that were each taken at one time are replicates, unless their names or conditions say otherwise.
void take_courses_from_samples(ColumnSearch& search);

}  // namespace kinetrace
