#pragma once
// Wall clocks jump when summer time begins or ends, and some leave out AM and PM.
#include <span>
#include <string_view>

namespace kinetrace {

inline constexpr std::string_view summer_time_note =
    "The clock changed by an hour for summer time during the run. Later times were corrected.";

/// Takes the hour of a change of summer time out of dates, in seconds since 1970 and in the order in which
/// they were written. Returns whether there was one.
bool undo_summer_time(std::span<double> dates_s);

/// Whether a step leads from before 13:00 to just after 1:00, as on a clock that shows no AM and PM. Dates
/// may be in the times. `longest_step_s` is the run's longest elsewhere.
bool is_twelve_hour_fall(double from_s, double to_s, double longest_step_s);

/// The longest step forward; 0 if there is none.
double longest_step(std::span<const double> times);

}  // namespace kinetrace
