#include "adapters/common/number_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace kinetrace {
namespace {

constexpr int most_quick_digits = 9;
constexpr std::array<double, 13> powers_of_ten = {1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                                  1e7, 1e8, 1e9, 1e10, 1e11, 1e12};

/// Appends whole / 10^decimals, without zeros at the end of its fraction.
void append_decimal(std::string& text, bool negative, std::uint32_t whole, int decimals) {
  for (; decimals > 0 && whole % 10 == 0; --decimals) whole /= 10;
  std::array<char, 16> buffer;
  char* const end = buffer.data() + buffer.size();
  char* first = end;
  for (int place = 0; whole > 0 || place <= decimals; ++place, whole /= 10) {
    if (place == decimals && place > 0) *--first = '.';
    *--first = static_cast<char>('0' + whole % 10);
  }
  if (negative) *--first = '-';
  text.append(first, static_cast<std::size_t>(end - first));
}

}  // namespace

void append_rounded(std::string& text, double value, int digits) {
  const double size = std::abs(value);
  if (digits <= most_quick_digits && size >= 1e-4 && size < powers_of_ten[digits] - 1) {
    int decimals = digits + 3;
    while (size * powers_of_ten[decimals] >= powers_of_ten[digits]) --decimals;
    const double scaled = size * powers_of_ten[decimals];
    const auto below = static_cast<std::uint32_t>(scaled);
    // Near a tie, the product's own rounding could decide.
    if (const double past_half = scaled - below - 0.5; std::abs(past_half) > 1e-6)
      return append_decimal(text, value < 0, below + (past_half > 0 ? 1 : 0), decimals);
  }
  std::array<char, 32> buffer;
  const auto written = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value,
                                     std::chars_format::general, std::min(digits, 17));
  text.append(buffer.data(), written.ptr);
}

}  // namespace kinetrace
