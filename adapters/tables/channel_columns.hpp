#pragma once
// Which columns of a long table name what was measured.
#include "adapters/tables/column_search.hpp"

namespace kinetrace {

/// By its header. With `has_values`, the table has a column such as "value", so names may be numbers.
void take_channel(ColumnSearch& search, bool has_values);
/// Beside a lone column such as "mean", names such as "pERK" are species under any header but a plasmid's.
void take_label_as_channel(ColumnSearch& search);

}  // namespace kinetrace
