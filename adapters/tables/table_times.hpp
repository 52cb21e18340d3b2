#pragma once
// The times of a plain table.
#include "adapters/tables/table_builder.hpp"

namespace kinetrace {

struct TableTimes {
  std::vector<double> values;
  std::string unit;
  /// If they were written as dates: that of time 0, in seconds since 1970.
  std::optional<double> origin_s;
};

/// As time_header_unit, but also for "min" and for a phrase such as "Time after EGF (min)".
std::optional<std::string_view> table_time_unit(std::string_view header);

/// Reads cells that hold numbers, durations or dates. `header` may give their unit.
TableTimes read_times(const Grid& grid, std::span<const CellAddress> cells, std::string_view header,
                      const LoadOptions& options);

/// Makes times of day run on past midnight: by the column of dates or, without one, where the times of a
/// series rise but for one fall from evening to morning. Takes changes of summer time out of dates,
/// and refuses a clock that falls in any other way. `series` has one entry for each cell.
void follow_clock(const Grid& grid, std::span<const CellAddress> cells, std::span<const Index> series,
                  std::optional<std::size_t> date_column, TableTimes& times, std::vector<std::string>& notes);

}  // namespace kinetrace
