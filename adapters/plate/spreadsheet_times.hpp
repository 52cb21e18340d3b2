#pragma once
// Times that a spreadsheet has changed when the export was opened in it.
#include "adapters/tables/table_builder.hpp"

namespace kinetrace {

/// SoftMax writes "10:30" for minutes and seconds. A spreadsheet takes that for hours, and keeps it as
/// 10:30:00.
class StretchedTimes {
 public:
  StretchedTimes() = default;
  /// By the interval in SoftMax's header.
  explicit StretchedTimes(double interval_s) : interval_s_(interval_s) {}
  /// By the times below `heading`, where that header is gone. Throws InputError if they may be hours or
  /// minutes, and the options do not say.
  StretchedTimes(const Grid& grid, CellAddress heading, std::span<const std::string_view> cells,
                 const LoadOptions& options);

  /// The time that the instrument wrote, from the one that the cell shows and the one before.
  double undone_s(std::string_view cell, double time_s, double last_s) const;

 private:
  double interval_s_ = no_value;
  bool is_throughout_ = false;
};

/// Whether SoftMax's heading of the temperatures follows this one of the times.
bool heads_softmax_times(const Grid& grid, CellAddress heading);

/// Excel shows "01:10:23.45" as "10:23.5", and saves text as it shows it.
bool may_lack_hours(std::string_view cell);
/// With the hours put back that make it follow `last_s` by one interval. As it is, if none do.
double with_hours_s(double time_s, double last_s, double interval_s);
[[noreturn]] void refuse_lost_hours(const std::string& place, std::string_view cell);

}  // namespace kinetrace
