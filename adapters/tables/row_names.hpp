#pragma once
// What names the series and species of each row, in a table whose times run across.
#include "adapters/tables/table_builder.hpp"

namespace kinetrace {

/// Where the times stand.
struct TimeRow {
  std::size_t row = 0;
  std::size_t column = 0;
  std::size_t end_column = 0;
  /// Neither a word nor a unit says that the numbers are times.
  bool is_bare = false;
};

/// The columns before the times.
struct RowLabels {
  std::vector<std::size_t> series;
  /// As many as it takes to tell the rows of a series apart, such as a gene and its site.
  std::vector<std::size_t> channel;
  /// One of `series` whose heading does not say so.
  std::optional<std::size_t> guessed_series;
};

struct RowName {
  /// Empty if nothing names one.
  std::string series;
  std::string channel;
};

/// `titles` has one for each of `rows`, or is empty.
RowLabels find_row_labels(const Grid& grid, const TimeRow& times, std::span<const std::size_t> rows,
                          std::span<const std::string_view> titles, std::string_view names_are);
/// Throws InputError.
std::vector<RowName> name_rows(const Grid& grid, const TimeRow& first, std::span<const std::size_t> rows,
                               std::span<const std::string_view> titles, const RowLabels& labels,
                               const LoadOptions& options, std::vector<std::string>& notes);

}  // namespace kinetrace
