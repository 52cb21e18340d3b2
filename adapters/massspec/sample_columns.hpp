#pragma once
// Which of a matrix's columns of numbers are samples.
#include "adapters/massspec/quantity_table.hpp"

namespace kinetrace {

/// Empty, or what R and pandas put in an empty header.
bool is_unnamed(std::string_view header);

/// A sheet may list "Area a" as "a".
std::string_view without_measure(std::string_view header);

/// Progenesis lists its samples once for each kind of quantity, which it names above them. Gives the
/// normalised ones, or else all of `columns`. Its peptides' modifications are not read, so those tables
/// stay refused.
std::vector<std::size_t> normalised_columns(const QuantityTable& table, std::vector<std::size_t> columns);

/// Without a sheet, only a sample with a time in its name can be placed. Beside the names of raw files,
/// other columns are a search engine's scores.
std::vector<QuantityColumns> sample_columns(const QuantityTable& table,
                                            const std::vector<std::size_t>& columns,
                                            std::vector<std::string>& notes);

}  // namespace kinetrace
