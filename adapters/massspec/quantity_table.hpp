#pragma once
// What the readers of tabular reports share. A format says which columns hold what; this reads the rows.
#include <functional>
#include <initializer_list>

#include "adapters/massspec/report.hpp"

namespace kinetrace {

using ReportColumn = std::optional<std::size_t>;
using ColumnNames = std::initializer_list<std::string_view>;

/// Any of these may be absent.
struct AnalyteColumns {
  /// Joined by slashes, they tell one analyte from another.
  std::vector<ReportColumn> name;
  ReportColumn protein;
  ReportColumn gene;
  /// The proteins of a group, if the genes are listed in the same order.
  ReportColumn genes_proteins;
  ReportColumn modified_sequence;
  /// A peptide's sites in its protein, or else the position of its first residue.
  ReportColumn site_list;
  ReportColumn peptide_start;
  /// In a table of sites.
  ReportColumn residue;
  ReportColumn position;
  ReportColumn modification;
  /// "precursor" or a fragment.
  ReportColumn ion;
  ReportColumn label;
  /// Marks.
  ReportColumn decoy;
  ReportColumn contaminant;
  ReportColumn standard;
  /// The name leaves out what goes without saying: a light label, and a precursor's charge as a product.
  bool is_name_short = false;
  /// Rows with the same name are different analytes.
  bool numbers_repeats = false;
  /// Reads what is written in the format's own notation, and gives any reason to leave the analyte out.
  std::function<Fate(std::size_t row, Analyte&)> complete;
};

/// One quantity of a row, and what it is judged by.
struct QuantityColumns {
  std::size_t value = 0;
  ReportColumn q_value;
  ReportColumn localisation;
  ReportColumn excluded;
  /// In a matrix.
  Injection injection;
  /// Further shares of the value, which are added to it.
  std::vector<std::size_t> shares;
  /// Further q-values: of any analyte, and of a modified one.
  std::vector<std::size_t> other_q_values;
  std::vector<std::size_t> form_q_values;
  /// A sequence with the probability of each possible site, such as "AS(0.9)T(0.1)K".
  ReportColumn site_probabilities;
  /// A mark that the row must have.
  ReportColumn required;
};

/// What names the injection in a long report. Any of these may be absent.
struct RunColumns {
  ReportColumn run;
  ReportColumn alias;
  /// Tells apart the samples that were labelled and injected together.
  ReportColumn label;
};

class QuantityTable {
 public:
  /// Says whether a header's folded names are a format's.
  using Signature = bool (*)(const QuantityTable&);

  /// The first sheet and row with this signature.
  static std::optional<QuantityTable> find(const SourceFile& file, Signature signature);
  QuantityTable(const Grid& grid, std::size_t header_row);

  /// The user's own names for columns, which the caller keeps alive.
  void use(const LoadOptions& options) { options_ = &options; }

  const LoadOptions& options() const { return *options_; }
  const Grid& grid() const { return *grid_; }
  std::size_t header_row() const { return header_row_; }
  std::span<const std::string_view> header() const { return grid_->row(header_row_); }
  const std::vector<std::string>& folded_header() const { return folded_; }

  /// The first of these that is there, whatever its case, spaces, dots and underscores.
  ReportColumn column(ColumnNames names) const;
  /// The same, but throws an InputError that says how to name another column.
  std::size_t require(ColumnNames names) const;

  /// Those of them that are there.
  std::vector<std::size_t> columns(ColumnNames names) const;

  /// A row for each analyte in each injection. Several quantities are those of labels, which they name.
  MassSpecReport read_long(const AnalyteColumns& analytes, const std::vector<QuantityColumns>& quantities,
                           const RunColumns& runs) const;
  /// A row for each analyte, and a column for each injection.
  MassSpecReport read_matrix(const AnalyteColumns& analytes,
                             const std::vector<QuantityColumns>& quantities) const;

 private:
  const Grid* grid_;
  std::size_t header_row_;
  std::vector<std::string> folded_;
  const LoadOptions* options_ = nullptr;
};

/// A format whose files are tables.
struct ReportFormat {
  std::string_view name;
  QuantityTable::Signature signature;
  MassSpecReport (*read)(const QuantityTable&);
};

extern const ReportFormat maxquant_format;
extern const ReportFormat fragpipe_format;
extern const ReportFormat discoverer_format;
extern const ReportFormat diann_format;
extern const ReportFormat spectronaut_format;
extern const ReportFormat skyline_format;

/// The injection of a file that holds just one and does not name it.
std::string injection_of_file(const std::string& file_name);

}  // namespace kinetrace
