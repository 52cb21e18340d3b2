#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>

#include "adapters/tables/text.hpp"

namespace kinetrace {

/// Eight bytes are worked on at once, because branches on the lengths of numbers cannot be predicted, and
/// would take most of the time.
namespace eight_bytes {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::uint64_t ones = 0x0101010101010101;
inline constexpr std::uint64_t high_bits = 0x80 * ones;

inline std::uint64_t load(const char* at) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

/// Has a bit in the first byte that is over 9, and none before it.
inline std::uint64_t over_nine(std::uint64_t bytes) { return ((bytes + 0x76 * ones) | bytes) & high_bits; }

/// The number whose digits are the first `count` bytes, of at most 7.
inline std::uint32_t number_of(std::uint64_t digits, unsigned count) {
  // Neighbours are joined into numbers of 2, 4 and then 8 digits.
  digits = digits << 8U << (56 - 8 * count);
  digits = (digits * 10 + (digits >> 8U)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16U)) & 0x0000ffff0000ffff;
  return static_cast<std::uint32_t>(digits * 10000 + (digits >> 32U));
}

}  // namespace eight_bytes

/// Appends the digits at `at` to `number`, passes over them, and returns how many there were.
[[gnu::always_inline]] inline std::ptrdiff_t add_digits(const char*& at, const char* end,
                                                        std::uint64_t& number) {
  const char* const first = at;
  for (; at != end && is_digit(*at); ++at) number = number * 10 + (*at - '0');
  return at - first;
}

/// The same for up to 7 digits at once, or for none if the text is too short for that.
[[gnu::always_inline]] inline std::ptrdiff_t add_first_digits(const char*& at, const char* end,
                                                              std::uint64_t& number) {
  static constexpr std::array<std::uint32_t, 8> powers{1,      10,      100,       1'000,
                                                       10'000, 100'000, 1'000'000, 10'000'000};
  if (end - at < 8) return 0;
  const std::uint64_t digits = eight_bytes::load(at) ^ ('0' * eight_bytes::ones);
  const int count = std::min(std::countr_zero(eight_bytes::over_nine(digits)) / 8, 7);
  number = number * powers[count] + eight_bytes::number_of(digits, count);
  at += count;
  return count;
}

/// Reads a number such as "12.5" or "3.1e-06" and returns its end, or nullptr if there is none of this kind.
/// Up to 15 digits, and powers of ten up to 1e22, are exact in a double, so one division or multiplication
/// rounds correctly (Clinger 1990). Nearly every cell of an export is of this kind.
[[gnu::always_inline]] inline const char* scan_short_decimal(const char* at, const char* end, char mark,
                                                             double& value) {
  static constexpr std::array<double, 23> powers{1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  std::uint64_t digits = 0;
  const auto whole = add_digits(at, end, digits);
  std::ptrdiff_t decimals = 0;
  if (at != end && *at == mark) {
    ++at;
    decimals = add_first_digits(at, end, digits);
    decimals += add_digits(at, end, digits);
  }
  if (whole + decimals == 0 || whole + decimals > 15) return nullptr;
  if (end - at > 2 && (*at == 'e' || *at == 'E') && (at[1] == '-' || at[1] == '+')) {
    const bool negative = at[1] == '-';
    at += 2;
    std::uint64_t exponent = 0;
    if (const auto count = add_digits(at, end, exponent); count == 0 || count > 3) return nullptr;
    decimals += negative ? static_cast<std::ptrdiff_t>(exponent) : -static_cast<std::ptrdiff_t>(exponent);
    if (decimals > 22 || decimals < -22) return nullptr;
  }
  value = static_cast<double>(static_cast<std::int64_t>(digits));
  if (decimals != 0) value = decimals > 0 ? value / powers[decimals] : value * powers[-decimals];
  return at;
}

/// Reads a cell of up to 7 digits and marks, or an empty one as NaN, and returns the start of the next cell;
/// nullptr for any other.
[[gnu::always_inline]] inline const char* scan_short_cell(const char* at, const char* end, char separator,
                                                          char mark, double& value) {
  using eight_bytes::high_bits, eight_bytes::ones;
  static constexpr std::array<double, 8> divisors{1,   1e1, 1e2, 1e3,
                                                  1e4, 1e5, 1e6, std::numeric_limits<double>::quiet_NaN()};
  if (end - at < 8) return nullptr;
  const std::uint64_t bytes = eight_bytes::load(at);
  const auto position_of = [&](char wanted) {
    const std::uint64_t others = bytes ^ (static_cast<unsigned char>(wanted) * ones);
    return static_cast<unsigned>(std::countr_zero((others - ones) & ~others & high_bits)) / 8;
  };
  const auto first_bytes = [](unsigned count) { return (std::uint64_t{1} << (8 * count)) - 1; };
  const unsigned size = position_of(separator);
  if (size == 8) return nullptr;
  const unsigned whole = std::min(position_of(mark), size);
  const unsigned count = size - static_cast<unsigned>(whole < size);
  std::uint64_t digits = (bytes ^ ('0' * ones)) & first_bytes(size);
  digits = (digits & first_bytes(whole)) | ((digits >> 8U) & ~first_bytes(whole));
  const bool is_lone_mark = count + size == 1;
  if (eight_bytes::over_nine(digits) != 0 || is_lone_mark) return nullptr;
  value =
      eight_bytes::number_of(digits, count) / divisors[count - whole + 7 * static_cast<unsigned>(size == 0)];
  return at + size + 1;
}

}  // namespace kinetrace
