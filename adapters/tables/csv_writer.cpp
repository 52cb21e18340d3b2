#include "adapters/tables/csv_writer.hpp"

#include <csv.h>
#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <cmath>

#include "adapters/common/number_text.hpp"
#include "adapters/tables/storage.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {

CsvWriter::CsvWriter(std::initializer_list<std::string_view> header) {
  for (const std::string_view name : header) text(name);
  end_row();
}

inline void CsvWriter::separate() {
  if (in_row_) text_ += ',';
  in_row_ = true;
}

CsvWriter& CsvWriter::text(std::string_view text) {
  std::string guarded;
  if (starts_like_formula(trimmed(text)) && !parse_number(text)) text = guarded.append("'").append(text);
  // Spreadsheets in some languages split at semicolons.
  if (text.find_first_of(",;\"\t\r\n") == std::string_view::npos) return cells(text);
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return cells(quoted);
}

CsvWriter& CsvWriter::number(double value, int digits) {
  if (std::isnan(value)) return cells({});
  if (digits > 0) {
    separate();
    append_rounded(text_, value, digits);
    return *this;
  }
  std::array<char, 64> buffer;
  char* const first = buffer.data();
  char* const last = first + buffer.size();
  const bool plain = std::abs(value) >= 1e-4 && std::abs(value) < 1e15;
  return cells({first, plain ? fmt::format_to(first, FMT_COMPILE("{}"), value)
                             : std::to_chars(first, last, value).ptr});
}

CsvWriter& CsvWriter::integer(std::uint64_t value) { return cells(std::to_string(value)); }

CsvWriter& CsvWriter::cells(std::string_view written) {
  separate();
  text_ += written;
  return *this;
}

CsvWriter& CsvWriter::end_row() {
  text_ += '\n';
  in_row_ = false;
  return *this;
}

}  // namespace kinetrace
