#include "adapters/sources/summer_time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

constexpr double hour_s = 3600;

/// The length of most steps, if they are steady; otherwise NaN.
double steady_interval_s(std::span<const double> clocks_s) {
  std::vector<double> steps_s;
  for (std::size_t at = 1; at < clocks_s.size(); ++at) steps_s.push_back(clocks_s[at] - clocks_s[at - 1]);
  std::ranges::sort(steps_s);
  const double median_s = steps_s[steps_s.size() / 2];
  const auto steady = std::ranges::count_if(
      steps_s, [&](double step_s) { return std::abs(step_s - median_s) < 0.1 * median_s; });
  return 3 * steady >= 2 * std::ssize(steps_s) ? median_s : std::nan("");
}

/// Clocks are changed at about 2:00 on the Sunday that falls into the week from this day on.
struct ChangeOfClocks {
  std::chrono::month_day week;
  bool is_forward;
};

/// Whether Europe, North America, Australia or New Zealand changed its clocks that way between these times.
bool spans_change(double from_s, double to_s, bool is_forward) {
  using namespace std::chrono;
  constexpr ChangeOfClocks changes[] = {{March / 8, true},      {March / 25, true},  {April / 1, false},
                                        {September / 24, true}, {October / 1, true}, {October / 25, false},
                                        {November / 1, false}};
  const year in = year_month_day(sys_days(days(static_cast<int>(to_s / day_s)))).year();
  return std::ranges::any_of(changes, [&](const ChangeOfClocks& change) {
    const sys_days first = in / change.week;
    const double midnight_s = day_s * (first + (Sunday - weekday(first))).time_since_epoch().count();
    return change.is_forward == is_forward && from_s < midnight_s + 4 * hour_s && to_s >= midnight_s + hour_s;
  });
}

}  // namespace

std::vector<std::string> undo_clock_changes(std::span<double> clocks_s) {
  if (clocks_s.size() < 4) return {};
  const std::vector<double> written_s(clocks_s.begin(), clocks_s.end());
  const double interval_s = steady_interval_s(written_s);
  std::vector<std::string> notes;
  double moved_s = 0;
  for (std::size_t at = 1; at < written_s.size(); ++at) {
    const double before_s = written_s[at - 1];
    const double now_s = written_s[at];
    const double excess_s = now_s - before_s - interval_s;
    // A pause or a late file can look the same, so either the calendar must agree, or that time is taken.
    const auto is_now = [&](double earlier_s) { return std::abs(earlier_s - now_s) < 0.6 * interval_s; };
    if (std::abs(std::abs(excess_s) - hour_s) < 0.1 * std::min(interval_s, hour_s) &&
        (spans_change(before_s, now_s, excess_s > 0) ||
         (now_s < before_s && std::ranges::any_of(std::span(written_s).first(at), is_now)))) {
      moved_s -= std::copysign(hour_s, excess_s);
      const auto minutes = static_cast<int>(std::fmod(now_s, day_s) / 60);
      notes.push_back(
          fmt::format("The clock was put {} an hour before the read of {}:{:02}. That and later reads were "
                      "moved, so that "
                      "they keep the steady interval.",
                      excess_s > 0 ? "forward" : "back", minutes / 60, minutes % 60));
    }
    clocks_s[at] += moved_s;
  }
  return notes;
}

}  // namespace kinetrace
