#include "adapters/massspec/sample_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "adapters/layout/run_names.hpp"
#include "adapters/tables/header_words.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

bool heads_annotation(std::string_view folded_name) {
  const auto starts = [&](std::string_view start) { return folded_name.starts_with(start); };
  const bool is_count = starts("#") && folded_name.size() > 1 && is_letter(folded_name[1]);
  const auto ends = [&](std::string_view end) { return folded_name.ends_with(end); };
  return is_count ||
         std::ranges::any_of(
             std::array{"spectralcount", "ioncount", "peptides", "psms", "probability", "proteinlength"},
             ends) ||
         is_one_of(folded_name, {"",          "x",       "id",    "index",        "unnamed:0", "position",
                                 "positions", "site",    "start", "end",          "charge",    "length",
                                 "mass",      "score",   "pep",   "multiplicity", "pvalue",    "p-value",
                                 "qvalue",    "q-value", "fdr",   "adjpval",      "logfc",     "log2fc",
                                 "geneid",    "entrezid"}) ||
         std::ranges::any_of(
             std::array{"locali", "coverage", "sequencecoverage", "mw[", "molweight", "calcpi"}, starts);
}

/// Those of these columns that have no number in any row.
std::set<std::size_t> columns_without_numbers(const QuantityTable& table,
                                              std::span<const std::size_t> columns) {
  std::set<std::size_t> left(columns.begin(), columns.end());
  std::vector<double> numbers;
  for (std::size_t row = table.header_row() + 1; row < table.grid().rows() && !left.empty(); ++row) {
    table.grid().try_numbers(row, numbers);
    std::erase_if(
        left, [&](std::size_t column) { return column < numbers.size() && !std::isnan(numbers[column]); });
  }
  return left;
}

}  // namespace

bool is_unnamed(std::string_view header) {
  return header.empty() || (header.starts_with("X.") && without_number(header) == "X") ||
         header.starts_with("...") || header.starts_with("Unnamed: ");
}

std::string_view without_measure(std::string_view header) {
  for (const std::string_view measure : {"LFQ intensity", "Intensity", "Area", "Abundance"}) {
    if (header.size() > measure.size() + 1 && starts_ignoring_case(header, measure) &&
        !is_letter(header[measure.size()]))
      return trimmed(header.substr(measure.size() + 1));
  }
  return header;
}

std::vector<std::size_t> normalised_columns(const QuantityTable& table, std::vector<std::size_t> columns) {
  if (table.header_row() < 2 || table.column({"Modifications"})) return columns;
  const auto kinds = table.grid().row(table.header_row() - 2);
  const auto first = std::ranges::find(kinds, "normalizedabundance", folded);
  if (first == kinds.end()) return columns;
  const auto next = std::find_if_not(first + 1, kinds.end(), is_unnamed);
  std::erase_if(columns, [&](std::size_t column) {
    return std::cmp_less(column, first - kinds.begin()) ||
           (next != kinds.end() && std::cmp_greater_equal(column, next - kinds.begin()));
  });
  return columns;
}

std::vector<QuantityColumns> sample_columns(const QuantityTable& table,
                                            const std::vector<std::size_t>& columns,
                                            std::vector<std::string>& notes) {
  const auto header = table.header();
  const auto is_timed = [&](std::size_t column) { return names_a_time(header[column]); };
  const bool goes_by_names = table.options().samples.empty() && table.options().layout.empty() &&
                             std::ranges::count_if(columns, is_timed) >= 2;
  const auto is_file = [&](std::size_t column) { return names_a_raw_file(header[column]); };
  const bool goes_by_files = table.options().samples.empty() && std::ranges::count_if(columns, is_file) >= 2;
  const std::vector<bool> controls = find_starting_controls(header);
  const std::set<std::size_t> empty =
      table.options().samples.empty() ? columns_without_numbers(table, columns) : std::set<std::size_t>();
  const auto is_other = [&](std::size_t column) {
    const auto words = words_of(header[column]);
    const bool is_id_or_empty =
        (!words.empty() && is_one_of(words.back(), {"id", "ids"})) || empty.contains(column);
    return heads_annotation(table.folded_header()[column]) || heads_statistic(header[column]) ||
           (is_id_or_empty && !is_timed(column) && !is_file(column)) ||
           (goes_by_names && !is_timed(column) && !controls[column]) || (goes_by_files && !is_file(column));
  };
  // Means and comparisons are the samples only of a table that has little else.
  const auto is_derived = [&](std::size_t column) {
    return heads_average(header[column]) ||
           has_word(header[column], {"fc", "logfc", "log2fc", "fold", "foldchange", "v", "vs"}) ||
           is_one_of(header[column], {"min", "max"});
  };
  std::vector<std::size_t> candidates = columns;
  std::erase_if(candidates, is_other);
  const bool has_measured = table.options().samples.empty() &&
                            3 * std::ranges::count_if(candidates, is_derived) <= 2 * std::ssize(candidates);
  std::vector<QuantityColumns> samples;
  std::vector<std::string_view> left_out;
  for (const std::size_t column : columns) {
    if (is_other(column) || (has_measured && is_derived(column))) {
      if (!header[column].empty()) left_out.push_back(header[column]);
    } else {
      samples.push_back(
          {.value = column,
           .injection = {std::string(header[column]), std::string(without_measure(header[column]))}});
    }
  }
  if (!left_out.empty())
    notes.push_back(fmt::format("These columns were not taken as samples: {}.", fmt::join(left_out, ", ")));
  return samples;
}

}  // namespace kinetrace
