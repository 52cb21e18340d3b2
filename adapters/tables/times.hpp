#pragma once
// Times, durations and dates as people and instruments write them.
#include <optional>
#include <string_view>
#include <vector>

namespace kinetrace {

inline constexpr double hour_s = 3600;
inline constexpr double day_s = 86400;

/// "s", "min", "h" or "d" for any spelling of one, such as "Minutes" or "hrs"; otherwise empty.
std::string_view canonical_time_unit(std::string_view word);
/// Nothing if the word is no unit of time.
std::optional<double> seconds_per(std::string_view unit);

/// The unit of a header such as "Time", "time (min)", "Zeit [s]" or "time_h": empty if it gives none,
/// and nothing if the header does not name a time.
std::optional<std::string_view> time_header_unit(std::string_view header);

/// What two numbers around one colon mean.
enum class ShortClock { refused, minutes_seconds, hours_minutes };

/// What a header such as "time (h:mm)", or else the column's unit, says of that.
ShortClock short_clock_of(std::string_view header, std::string_view unit);

/// Seconds from "25min", "1 h 30 min", "0,5 h", "2401s", "26:05:00", "1.02:05:00" or "0:00:41.29".
/// Nothing for a bare number, which has no unit.
std::optional<double> parse_duration_s(std::string_view text, ShortClock short_clock = ShortClock::refused);

/// Seconds since midnight from "13:02", "1:02:03 PM" or "14:02:03+01:00", and 0 for no text.
std::optional<double> parse_time_of_day_s(std::string_view text);
/// A duration, or a time with AM or PM, which is how a spreadsheet may show one.
std::optional<double> parse_clock_or_duration_s(std::string_view text, ShortClock short_clock);

/// Seconds since 1970, without a time zone, for each way in which a date with an optional time of day can be
/// read: none if it is no date, and two for "01/02/2024 13:00", month first and then day first.
std::vector<double> parse_date_time_s(std::string_view text);
/// One reading of each date: all month first or all day first, whichever keeps them closer together.
/// Nothing if one is no date.
std::optional<std::vector<double>> resolve_dates_s(const std::vector<std::vector<double>>& dates);

}  // namespace kinetrace
