#pragma once
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace kinetrace {

/// Builds CSV text cell by cell: `csv.text(name).number(value).end_row()`.
class CsvWriter {
 public:
  CsvWriter() = default;
  explicit CsvWriter(std::initializer_list<std::string_view> header);

  /// Text that a spreadsheet would run as a formula gets a leading apostrophe, which Grid takes off again.
  CsvWriter& text(std::string_view text);
  /// The shortest digits that read back exactly, or `digits` significant ones. NaN leaves the cell empty.
  CsvWriter& number(double value, int digits = 0);
  CsvWriter& integer(std::uint64_t value);
  /// Cells that another CsvWriter has written, without their end of row.
  CsvWriter& cells(std::string_view written);
  CsvWriter& end_row();

  void reserve(std::size_t bytes) { text_.reserve(bytes); }
  const std::string& str() const { return text_; }
  /// Hands over what has been written, and starts again.
  std::string take() { return std::exchange(text_, {}); }

 private:
  void separate();

  std::string text_;
  bool in_row_ = false;
};

}  // namespace kinetrace
