#include "adapters/tables/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "adapters/tables/short_decimal.hpp"

namespace kinetrace {
namespace {

constexpr std::string_view no_break_space = "\u00a0";

bool same_letter(char left, char right) { return lower_case(left) == lower_case(right); }

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

bool take_group_mark(std::string_view& text, char decimal_mark) {
  const std::array<std::string_view, 6> marks{
      decimal_mark == '.' ? "," : ".", " ", "'", no_break_space, "\u202f", "\u2019"};
  return std::ranges::any_of(marks, [&](std::string_view mark) { return take_prefix(text, mark); });
}

std::optional<double> parse_unsigned(std::string_view text, char mark) {
  if (text.empty() || !(is_digit(text[0]) || text[0] == mark)) return {};
  const char* const end = text.data() + text.size();
  double short_value = 0;
  const char* const stop = scan_short_decimal(text.data(), end, mark, short_value);
  if (stop == end) return short_value;
  if (stop != nullptr && *stop == ':') return {};
  if (mark == '.') {
    if (const auto value = parse_plain(text)) return value;
  }
  std::string plain(take_digits(text));
  const bool may_group = !plain.empty() && plain.size() <= 3 && plain[0] != '0';
  while (may_group && take_group_mark(text, mark)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return {};
    plain += group;
  }
  if (text.starts_with(mark)) {
    plain += '.';
    text.remove_prefix(1);
  }
  if (text.find('.') != std::string_view::npos) return {};
  return parse_plain(plain.append(text));
}

}  // namespace

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else if (!take_prefix(text, no_break_space) && !take_prefix(text, "\ufeff")) {
      break;
    }
  }
  return text;
}

std::string folded(std::string_view name) {
  std::string result(name.size(), ' ');
  char* end = result.data();
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == no_break_space[0] && name.substr(at).starts_with(no_break_space)) {
      ++at;
    } else if (name[at] != ' ' && name[at] != '.' && name[at] != '_') {
      *end++ = lower_case(name[at]);
    }
  }
  result.resize(end - result.data());
  return result;
}

bool folds_to(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, folded(text)) != words.end();
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_end));
  text.remove_prefix(line.size());
  take_prefix(text, "\r");
  take_prefix(text, "\n");
  return line;
}

std::vector<std::string_view> words_of(std::string_view text) {
  const auto is_in_word = [](char c) {
    return is_letter(c) || is_digit(c) || static_cast<signed char>(c) < 0;
  };
  std::vector<std::string_view> words;
  for (const char* at = text.begin(); (at = std::find_if(at, text.end(), is_in_word)) != text.end();) {
    const char* const first = std::exchange(at, std::find_if_not(at, text.end(), is_in_word));
    words.emplace_back(first, at);
  }
  return words;
}

bool has_word(std::string_view text, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(words_of(text), [&](std::string_view word) { return is_one_of(word, wanted); });
}

std::string spaced(std::string_view first, std::string_view second) {
  return std::string(first).append(first.empty() || second.empty() ? "" : " ").append(second);
}

std::string quoted_few(std::span<const std::string_view> names) {
  constexpr std::size_t most_shown = 24;
  std::unordered_set<std::string_view> seen;
  std::string text;
  for (const std::string_view name : names) {
    if (seen.insert(name).second && seen.size() <= most_shown)
      text.append(text.empty() ? "\"" : ", \"").append(name) += '"';
  }
  return seen.size() > most_shown ? text + " and " + std::to_string(seen.size() - most_shown) + " more"
                                  : text;
}

bool equals_ignoring_case(std::string_view text, std::string_view other) {
  return std::ranges::equal(text, other, same_letter);
}

bool starts_ignoring_case(std::string_view text, std::string_view prefix) {
  return equals_ignoring_case(text.substr(0, prefix.size()), prefix);
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  return std::search(text.begin(), text.end(), part.begin(), part.end(), same_letter) != text.end();
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return text.size() == word.size() && equals_ignoring_case(text, word);
  });
}

bool natural_less(std::string_view left, std::string_view right) {
  const auto take_number = [](std::string_view& text) {
    std::string_view digits = take_digits(text);
    while (digits.starts_with('0')) digits.remove_prefix(1);
    return std::pair(digits.size(), digits);
  };
  std::string_view a = left;
  std::string_view b = right;
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      const auto order = take_number(a) <=> take_number(b);
      if (std::is_neq(order)) return std::is_lt(order);
    } else if (same_letter(a[0], b[0])) {
      a.remove_prefix(1);
      b.remove_prefix(1);
    } else {
      return static_cast<unsigned char>(lower_case(a[0])) < static_cast<unsigned char>(lower_case(b[0]));
    }
  }
  return a.empty() && b.empty() ? left < right : a.empty();
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  if (text.empty() || is_letter(text[0])) return {};
  if (is_digit(text[0])) return parse_unsigned(text, decimal_mark);
  const bool negative = take_prefix(text, "-") || take_prefix(text, "\u2212");
  if (!negative) take_prefix(text, "+");
  const auto value = parse_unsigned(text, decimal_mark);
  return value && negative ? -*value : value;
}

bool means_missing(std::string_view text) {
  return text.empty() || is_one_of(text, {"NA",     "NaN",    "N/A",  "#N/A", "#NV",     "<NA>",  "n.a.",
                                          "ND",     "n.d.",   "null", "none", "missing", "-",     "--",
                                          "\u2013", "\u2014", ".",    "?",    "#DIV/0!", "#NUM!", "#VALUE!"});
}

}  // namespace kinetrace
