#pragma once
// Names and numbers as people write them. Case is folded for ASCII letters only; nothing reads the locale.
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kinetrace {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_letter(char c) { return lower_case(c) >= 'a' && lower_case(c) <= 'z'; }

/// Cuts the digits off the front of the text, and returns them.
std::string_view take_digits(std::string_view& text);

/// Without outer white space, no-break spaces included.
std::string_view trimmed(std::string_view text);

/// In lower case, without spaces, dots and underscores: the form in which column names are compared.
std::string folded(std::string_view name);

/// Whether the folded text is one of these.
bool folds_to(std::string_view text, std::initializer_list<std::string_view> words);

/// Cuts the first line off the text, at LF, CR or both, and returns it without them.
std::string_view take_line(std::string_view& text);

/// Its runs of letters and digits.
std::vector<std::string_view> words_of(std::string_view text);

/// Whether one of its words is one of these, whatever its case.
bool has_word(std::string_view text, std::initializer_list<std::string_view> wanted);

/// With a space between them, unless one is empty.
std::string spaced(std::string_view first, std::string_view second);

/// For messages: the first few distinct names in quotes, and how many more there are.
std::string quoted_few(std::span<const std::string_view> names);

bool equals_ignoring_case(std::string_view text, std::string_view other);
bool starts_ignoring_case(std::string_view text, std::string_view prefix);
bool contains_ignoring_case(std::string_view text, std::string_view part);
/// Whatever its case.
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words);

/// Orders runs of digits by their value: "A2" comes before "A10".
bool natural_less(std::string_view left, std::string_view right);

/// A finite number with this decimal mark, perhaps with its thousands grouped.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

/// A number of a kind that is never grouped, such as a time or an m/z: either mark is its decimal mark.
inline std::optional<double> parse_ungrouped(std::string_view text) {
  return parse_number(text, text.find(',') == std::string_view::npos ? '.' : ',');
}

inline bool is_number_by_any_mark(std::string_view text) {
  return parse_number(text, '.') || parse_number(text, ',');
}

/// Whether a cell says that there is no value: empty, NA, NaN, #N/A, a dash and the like.
bool means_missing(std::string_view text);

}  // namespace kinetrace
