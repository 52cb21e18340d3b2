#include "adapters/tables/clock_changes.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "adapters/tables/times.hpp"
#include "lib/core/quantile.hpp"

namespace kinetrace {
namespace {

/// The hours by which clocks go forward (1) or back (-1) between two readings of them, or 0. Europe, North
/// America, Australia and New Zealand all change between 1:00 and 3:00 on a Sunday in one of these weeks.
int summer_time_change(double from_s, double to_s) {
  const double day = std::floor(to_s / day_s);
  if (to_s - day * day_s < hour_s || from_s - day * day_s > 4 * hour_s) return 0;
  const std::chrono::sys_days date{std::chrono::days(static_cast<int>(day))};
  if (std::chrono::weekday(date) != std::chrono::Sunday) return 0;
  const std::chrono::year_month_day calendar(date);
  const unsigned month_day = 100 * unsigned(calendar.month()) + unsigned(calendar.day());
  const auto is_in_week = [&](unsigned first) { return month_day >= first && month_day < first + 7; };
  if (is_in_week(308) || is_in_week(325) || is_in_week(924) || is_in_week(1001)) return 1;
  return is_in_week(401) || is_in_week(1025) || is_in_week(1101) ? -1 : 0;
}

}  // namespace

bool undo_summer_time(std::span<double> dates_s) {
  // With fewer steps, a gap of an hour may as well be meant.
  constexpr std::size_t least_even_steps = 3;
  std::vector<double> steps;
  std::size_t repeats = 0;
  for (std::size_t i = 1; i < dates_s.size(); ++i) {
    if (dates_s[i] > dates_s[i - 1]) steps.push_back(dates_s[i] - dates_s[i - 1]);
    repeats += dates_s[i] == dates_s[i - 1] ? 1 : 0;
  }
  if (steps.empty()) return false;
  const double usual_s = select_rank(steps, (steps.size() - 1) / 2);
  const auto is_near = [&](double step, double other) {
    return std::abs(step - other) <= std::min(usual_s, hour_s) / 4;
  };
  const auto even_steps = std::ranges::count_if(steps, [&](double step) { return is_near(step, usual_s); });
  const bool is_even =
      static_cast<std::size_t>(even_steps) >= std::max(least_even_steps, 3 * steps.size() / 4);
  bool has_changed = false;
  double shift_s = 0;
  double last_s = dates_s[0];
  for (double& date_s : dates_s.subspan(1)) {
    const double step = date_s - last_s;
    const int change = summer_time_change(last_s, date_s);
    const bool lacks_or_has_hour =
        is_even && is_near(step, usual_s + change * hour_s) && (step != 0 || repeats == 1);
    if (change != 0 && shift_s == 0 && (lacks_or_has_hour || (change < 0 && step < 0 && step > -hour_s))) {
      shift_s = -change * hour_s;
      has_changed = true;
    } else if (step < 0) {
      // The times start again, for another channel or replicate.
      shift_s = 0;
    }
    last_s = date_s;
    date_s += shift_s;
  }
  return has_changed;
}

bool is_twelve_hour_fall(double from_s, double to_s, double longest_step_s) {
  const double step = to_s + 12 * hour_s - from_s;
  const auto time_of_day = [](double time_s) { return time_s - day_s * std::floor(time_s / day_s); };
  return to_s < from_s && step > 0 && step <= 2 * longest_step_s && time_of_day(from_s) < 13 * hour_s &&
         time_of_day(to_s) >= hour_s;
}

double longest_step(std::span<const double> times) {
  double longest = 0;
  for (std::size_t i = 1; i < times.size(); ++i) longest = std::max(longest, times[i] - times[i - 1]);
  return longest;
}

}  // namespace kinetrace
