#include "lib/run/number_words.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace kinetrace {
namespace {

struct SpokenUnit {
  std::string_view name;
  double seconds;
  /// It is used from so many seconds on.
  double from_s;
};

// The page has the same rule in format.ts.
constexpr std::array<SpokenUnit, 4> spoken_units{
    {{"s", 1, 0}, {"min", 60, 60}, {"h", 3600, 2 * 3600}, {"d", 86400, 4 * 86400}}};

double to_digits(double value, int digits) {
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, digits - 1).ptr;
  std::from_chars(text.data(), end, value);
  return value;
}

std::string shortest_within(double value, double slack) {
  int digits = 2;
  while (digits < 6 && std::abs(to_digits(value, digits) - value) > slack) ++digits;
  return amount_text(value, digits);
}

std::string with_unit(const std::string& number, std::string_view unit) {
  return unit.empty() ? "time " + number : number + " " + std::string(unit);
}

}  // namespace

std::string amount_text(double value, int digits) {
  std::array<char, 32> text{};
  return {
      text.data(),
      std::to_chars(text.begin(), text.end(), to_digits(value, digits), std::chars_format::general, 9).ptr};
}

std::string time_in_words(double time, std::string_view unit, double slack) {
  const auto* given = std::ranges::find(spoken_units, unit, &SpokenUnit::name);
  if (given == spoken_units.end() || time == 0 || !std::isfinite(time))
    return with_unit(shortest_within(time, slack), unit);
  const double seconds = time * given->seconds;
  const double slack_s = slack * given->seconds;
  const auto* suited = std::ranges::upper_bound(spoken_units, std::abs(seconds), {}, &SpokenUnit::from_s) - 1;
  if (suited == spoken_units.begin()) return with_unit(shortest_within(seconds, slack_s), suited->name);

  const SpokenUnit& smaller = *(suited - 1);
  for (const double steps_per_unit : {1.0, 10.0}) {
    const double rounded = std::round(seconds / suited->seconds * steps_per_unit) / steps_per_unit;
    if (std::abs(rounded * suited->seconds - seconds) <= std::max(slack_s, smaller.seconds / 2))
      return with_unit(amount_text(rounded), suited->name);
  }
  const double whole = std::trunc(seconds / suited->seconds);
  const double rest = std::round(std::abs(seconds - whole * suited->seconds) / smaller.seconds);
  return with_unit(amount_text(whole), suited->name) + " " + with_unit(amount_text(rest), smaller.name);
}

std::string rough_time_in_words(double time, std::string_view unit, double since) {
  return time_in_words(time, unit, std::abs(time - since) / 20);
}

}  // namespace kinetrace
