#include "adapters/tables/column_search.hpp"

#include "adapters/tables/text.hpp"

namespace kinetrace {

std::vector<std::size_t> ColumnSearch::columns_left() const {
  std::vector<std::size_t> left;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (!taken[column]) left.push_back(column);
  }
  return left;
}

OptionalColumn ColumnSearch::first_named(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    for (const std::size_t column : columns_left()) {
      if (folded(header[column]) == name) return column;
    }
  }
  return {};
}

std::size_t ColumnSearch::take(std::size_t column) {
  taken[column] = true;
  return column;
}

OptionalColumn ColumnSearch::take_named(std::initializer_list<std::string_view> names) {
  const OptionalColumn column = first_named(names);
  return column ? OptionalColumn(take(*column)) : std::nullopt;
}

std::vector<std::size_t> ColumnSearch::series_labels() const {
  std::vector<std::size_t> labels = found.names;
  if (found.plate) labels.push_back(*found.plate);
  return labels;
}

std::vector<std::size_t> ColumnSearch::reading_labels() const {
  std::vector<std::size_t> labels = series_labels();
  for (const OptionalColumn column : {found.channel, found.site}) {
    if (column) labels.push_back(*column);
  }
  return labels;
}

bool ColumnSearch::parts_replicates(std::size_t column) const {
  return cells.parts_replicates(column, reading_labels());
}

bool ColumnSearch::holds_steady(std::size_t column) const {
  return cells.holds_steady(column, series_labels(), 3);
}

}  // namespace kinetrace
