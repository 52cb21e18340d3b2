#include "adapters/tables/times.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

std::string_view take_letters(std::string_view& text) {
  const std::string_view letters = text.substr(0, std::ranges::find_if_not(text, is_letter) - text.begin());
  text.remove_prefix(letters.size());
  return letters;
}

std::optional<double> take_decimal(std::string_view& text) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789.,"));
  text.remove_prefix(number.size());
  return parse_ungrouped(number);
}

/// "1 h 30 min", and "1h30" with the last unit left out.
std::optional<double> parse_with_units_s(std::string_view text) {
  double total = 0;
  double last_unit = 0;
  while (!text.empty()) {
    const auto amount = take_decimal(text);
    text = trimmed(text);
    const auto unit = text.empty() && last_unit == 3600 ? 60 : seconds_per(take_letters(text));
    if (!amount || !unit) return {};
    total += *amount * *unit;
    last_unit = *unit;
    text = trimmed(text.substr(text.starts_with('.') ? 1 : 0));
  }
  return last_unit > 0 ? std::optional(total) : std::nullopt;
}

std::optional<double> parse_clock_s(std::string_view text, ShortClock short_clock) {
  double days = 0;
  // .NET writes "1.02:05:00", pandas "1 days 02:05:00".
  const std::size_t gap = text.substr(0, text.find(':')).find_last_of(". ");
  if (gap != std::string_view::npos) {
    const std::string_view head = trimmed(text.substr(0, gap));
    const auto count = parse_number(head);
    const auto seconds = count ? *count * day_s : parse_with_units_s(head.substr(0, head.find(',')));
    if (!seconds) return {};
    days = *seconds;
    text.remove_prefix(gap + 1);
  }
  std::array<double, 4> parts{};
  std::size_t count = 0;
  for (;; text.remove_prefix(1)) {
    const auto part = take_decimal(text);
    if (!part || count == parts.size() || (count > 0 && *part > 60)) return {};
    parts[count++] = *part;
    if (!text.starts_with(':')) break;
  }
  if (!text.empty() || count < 2 || (count == 2 && short_clock == ShortClock::refused)) return {};
  if (count == 4) return parts[0] * day_s + parts[1] * 3600 + parts[2] * 60 + parts[3];
  if (count == 2 && short_clock == ShortClock::minutes_seconds) return days + parts[0] * 60 + parts[1];
  return days + parts[0] * 3600 + parts[1] * 60 + parts[2];
}

/// "min" for a header with "hh:mm" or "hr:min", and "s" for one with "m:ss". Empty if it has no such pattern.
std::string_view last_clock_unit(std::string_view header) {
  const std::size_t colon = header.rfind(':');
  if (colon == std::string_view::npos) return {};
  const auto unit_of = [](std::string_view word) {
    return canonical_time_unit(is_one_of(word, {"hhh", "hh", "mm", "ss"}) ? word.substr(0, 1) : word);
  };
  const auto before = words_of(header.substr(0, colon));
  std::string_view after = trimmed(header.substr(colon + 1));
  return before.empty() || unit_of(before.back()).empty() ? "" : unit_of(take_letters(after));
}

struct DatePart {
  int value = 0;
  bool is_year = false;
  bool is_month = false;
};

std::optional<DatePart> take_date_part(std::string_view& text) {
  static constexpr std::array<std::string_view, 12> months{"jan", "feb", "mar", "apr", "may", "jun",
                                                           "jul", "aug", "sep", "oct", "nov", "dec"};
  const std::string_view digits = take_digits(text);
  if (digits.size() > 4) return {};
  if (!digits.empty()) return DatePart{static_cast<int>(*parse_number(digits)), digits.size() == 4};
  const std::string_view word = take_letters(text);
  for (std::size_t month = 0; month < months.size(); ++month) {
    if (starts_ignoring_case(word, months[month])) return DatePart{static_cast<int>(month + 1), false, true};
  }
  return {};
}

}  // namespace

std::string_view canonical_time_unit(std::string_view word) {
  if (is_one_of(word, {"s", "sec", "secs", "second", "seconds", "sek", "sekunden"})) return "s";
  if (is_one_of(word, {"m", "min", "mins", "minute", "minutes", "minuten"})) return "min";
  if (is_one_of(word, {"h", "hr", "hrs", "hour", "hours", "std", "stunden"})) return "h";
  if (is_one_of(word, {"d", "day", "days", "tage"})) return "d";
  return {};
}

std::optional<double> seconds_per(std::string_view unit) {
  if (is_one_of(unit, {"ms", "msec"})) return 1e-3;
  unit = canonical_time_unit(unit);
  if (unit.empty()) return {};
  return unit == "s" ? 1 : unit == "min" ? 60 : unit == "h" ? 3600 : day_s;
}

std::optional<std::string_view> time_header_unit(std::string_view header) {
  if (header.empty() || header.size() > 40 || !is_letter(header[0])) return {};
  if (is_one_of(header, {"t", "timestamp", "datetime"}) || header == "times" || header == "Times") return "";
  std::string name = folded(header);
  std::erase_if(name, [](char c) { return std::string_view("()[]/,-").find(c) != std::string_view::npos; });
  if (name.size() > 2 && !canonical_time_unit(name).empty() && name != "min" && name != "sec" &&
      name != "std") {
    return canonical_time_unit(name);
  }
  for (const std::string_view word : {"time", "times", "timepoint", "elapsedtime", "meastime", "elapsed",
                                      "zeit", "temps", "tiempo", "tempo", "tijd", "t"}) {
    if (!name.starts_with(word) || (word == "t" && is_letter(header[1]))) continue;
    std::string_view unit = std::string_view(name).substr(word.size());
    if (unit.empty() || (unit.find(':') != unit.npos && !last_clock_unit(header).empty())) return "";
    if (unit.starts_with("in")) unit.remove_prefix(2);
    if (unit == "ms") return "ms";
    if (!canonical_time_unit(unit).empty()) return canonical_time_unit(unit);
  }
  return {};
}

ShortClock short_clock_of(std::string_view header, std::string_view unit) {
  if (last_clock_unit(header) == "min" || unit == "h") return ShortClock::hours_minutes;
  if (last_clock_unit(header) == "s" || unit == "min") return ShortClock::minutes_seconds;
  return ShortClock::refused;
}

std::optional<double> parse_duration_s(std::string_view text, ShortClock short_clock) {
  text = trimmed(text);
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty() || !(is_digit(text[0]) || text[0] == '.')) return {};
  if (text.ends_with('\''))
    return parse_duration_s(std::string(negative ? "-" : "").append(text, 0, text.size() - 1) + "min");
  const auto seconds =
      text.find(':') == std::string_view::npos ? parse_with_units_s(text) : parse_clock_s(text, short_clock);
  return seconds && negative ? -*seconds : seconds;
}

std::optional<double> parse_time_of_day_s(std::string_view text) {
  if (text.empty()) return 0;
  // Chinese, Japanese and Korean put their words for a.m. and p.m. first.
  const std::size_t digits = std::min(text.size(), text.find_first_of("0123456789"));
  const std::string_view before = trimmed(text.substr(0, digits));
  const bool am_first = is_one_of(before, {"上午", "午前", "오전"});
  const bool pm_first = is_one_of(before, {"下午", "午後", "오후"});
  if (am_first || pm_first) text.remove_prefix(digits);
  const std::size_t end = std::min(text.size(), text.find_first_not_of("0123456789:.,"));
  const auto seconds = parse_clock_s(text.substr(0, end), ShortClock::hours_minutes);
  const std::string rest = folded(text.substr(end));
  if (!seconds) return {};
  const bool after_noon = *seconds >= 43200;
  if (pm_first || rest.ends_with("pm")) return *seconds + (after_noon ? 0 : 43200);
  if (am_first || rest.ends_with("am")) return *seconds - (after_noon ? 43200 : 0);
  if (rest.empty() || rest == "z" || rest == "utc") return seconds;
  const auto zone = parse_clock_s(std::string_view(rest).substr(1), ShortClock::hours_minutes);
  if (!zone || (rest[0] != '+' && rest[0] != '-')) return {};
  return *seconds + (rest[0] == '+' ? -*zone : *zone);
}

std::optional<double> parse_clock_or_duration_s(std::string_view text, ShortClock short_clock) {
  if (const auto seconds = parse_duration_s(text, short_clock)) return seconds;
  const std::string letters = folded(text);
  return letters.ends_with("am") || letters.ends_with("pm") ? parse_time_of_day_s(text) : std::nullopt;
}

std::vector<double> parse_date_time_s(std::string_view text) {
  if (const std::size_t weekday = text.find("day,"); weekday < 7) text = trimmed(text.substr(weekday + 4));
  const bool dotted = text.substr(0, 3).find('.') != std::string_view::npos;
  std::array<DatePart, 3> parts;
  for (DatePart& part : parts) {
    const auto taken = take_date_part(text);
    if (!taken) return {};
    part = *taken;
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" ./-,T")));
  }
  const auto time_of_day = parse_time_of_day_s(text);
  if (!time_of_day) return {};
  std::vector<double> readings;
  const auto add = [&](DatePart year, DatePart month, DatePart day) {
    const std::chrono::year_month_day date(std::chrono::year(year.value + (year.is_year ? 0 : 2000)),
                                           std::chrono::month(month.value), std::chrono::day(day.value));
    if (!date.ok() || month.value > 12 || day.value > 31 || day.is_month || year.is_month) return;
    readings.push_back(day_s * std::chrono::sys_days(date).time_since_epoch().count() + *time_of_day);
  };
  if (parts[0].is_year) {
    add(parts[0], parts[1], parts[2]);
  } else {
    if (!dotted && parts[0].value != parts[1].value) add(parts[2], parts[0], parts[1]);
    add(parts[2], parts[1], parts[0]);
    if (readings.empty()) add(parts[2], parts[0], parts[1]);
  }
  return readings;
}

std::optional<std::vector<double>> resolve_dates_s(const std::vector<std::vector<double>>& dates) {
  // A date that can be read in one way only fits both orders here; the wrong order spreads a run over months.
  std::array<std::vector<double>, 2> orders;
  for (const auto& readings : dates) {
    if (readings.empty()) return {};
    orders[0].push_back(readings.front());
    orders[1].push_back(readings.back());
  }
  if (dates.empty()) return orders[0];
  const auto span = [](const std::vector<double>& times) {
    return std::ranges::max(times) - std::ranges::min(times);
  };
  return span(orders[0]) <= span(orders[1]) ? orders[0] : orders[1];
}

}  // namespace kinetrace
