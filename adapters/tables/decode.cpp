#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include "adapters/common/error.hpp"
#include "adapters/common/large_buffer.hpp"
#include "adapters/tables/storage.hpp"

namespace kinetrace {
namespace {

/// The length of the blocks at the start that are plain ASCII.
std::size_t ascii_blocks(std::string_view bytes) {
  constexpr std::size_t block = 256;
  const auto is_other = [](char c) { return static_cast<signed char>(c) <= 0; };
  std::size_t size = 0;
  while (size < bytes.size() && count_bytes(bytes.substr(size, block), is_other) == 0) size += block;
  return std::min(size, bytes.size());
}

/// On a lone µ or ° among numbers ICU is unsure, or names some ISO 8859 language; instruments write those in
/// Windows-1252. It also ranks a language above UTF-8 where a few words fit one.
std::string detect_encoding(std::string_view sample) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
  int count = 0;
  const UCharsetMatch** const matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  std::string_view best;
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const std::string_view name = ucsdet_getName(match, &status);
    if (ucsdet_getConfidence(match, &status) >= 50 && (best.empty() || name == "UTF-8")) best = name;
  }
  return std::string(best.empty() || best.starts_with("ISO-8859") ? "windows-1252" : best);
}

}  // namespace

bool is_plain_ascii(std::string_view bytes) { return ascii_blocks(bytes) == bytes.size(); }

// ICU is slow, and columns of digits need neither detecting nor converting, so it gets only the lines with
// other bytes. The first of them decides the encoding, which then stays the same while a file grows.
std::string decode_text(std::string_view bytes, const std::string& file_name) {
  std::string text;
  reserve_large(text, bytes.size() + 1024);
  std::string encoding;
  while (true) {
    const std::size_t plain = ascii_blocks(bytes);
    text += bytes.substr(0, plain);
    bytes.remove_prefix(plain);
    if (bytes.empty()) break;
    if (encoding.empty()) encoding = detect_encoding(bytes.substr(0, 512));
    const bool wide = encoding.starts_with("UTF-16") || encoding.starts_with("UTF-32");
    const std::string_view piece = bytes.substr(0, wide ? bytes.size() : bytes.find_first_of("\r\n", 256));
    if (piece.size() > (1U << 29U))
      throw InputError("{}: over the limit of 512 MiB for {}.", file_name, encoding);
    icu::UnicodeString(piece.data(), static_cast<int>(piece.size()), encoding.c_str()).toUTF8String(text);
    bytes.remove_prefix(piece.size());
  }
  if (text.starts_with("\ufeff")) text.erase(0, 3);
  return text;
}

}  // namespace kinetrace
