#pragma once
// A row for each site, peptide or protein and a column for each sample, as such data are published.
#include "adapters/massspec/quantity_table.hpp"

namespace kinetrace {

bool is_plain_matrix(const SourceFile& file);
/// Whether it is one, and the sample sheet lists several of its columns.
bool is_listed_matrix(const SourceFile& file, const LoadOptions& options);
MassSpecReport read_plain_matrix(const SourceFile& file, const LoadOptions& options);

/// Those whose first rows hold mostly numbers, or nothing at all.
std::vector<std::size_t> numeric_columns(const QuantityTable& table);

/// For a table that has a program's columns of annotations, but whose samples have been renamed.
MassSpecReport read_renamed_samples(const QuantityTable& table, const AnalyteColumns& analytes,
                                    ReportColumn localisation);

}  // namespace kinetrace
