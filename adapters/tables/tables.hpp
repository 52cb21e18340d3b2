#pragma once
// Tables that no instrument wrote.
#include "adapters/tables/format.hpp"

namespace kinetrace {

/// A row for each series and time (wide), or for each reading (long).
extern const Format time_column_format;
/// The same, headed as Kinetrace heads its own. Its names may be those of any instrument.
extern const Format own_table_format;
/// A row for each channel, and a column for each time.
extern const Format time_row_format;
extern const Format midas_format;

}  // namespace kinetrace
