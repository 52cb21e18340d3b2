#pragma once
// The rows of a tabular report as analytes and their quantities.
#include "adapters/massspec/quantity_table.hpp"

namespace kinetrace {

class RowReader {
 public:
  RowReader(const QuantityTable& table, const AnalyteColumns& columns, const LoadOptions& options);

  /// Cells beyond the last that is needed are not looked at.
  void need(const std::vector<ReportColumn>& columns);
  void need(const QuantityColumns& quantity);

  MassSpecReport report;
  /// Most cells are numbers, so each row's are read in one go.
  bool is_matrix = false;

  std::string_view cell(ReportColumn column) const { return column ? cells_[*column] : std::string_view(); }

  /// False for a row of units or the like, which names no analyte and has no number at `value`.
  bool start_row(std::size_t row, std::size_t value);
  void add_quantity(Index injection, const QuantityColumns& columns);
  /// One for each injection.
  void add_quantities(std::span<const QuantityColumns> quantities);

 private:
  /// What each further row of an analyte needs, close together.
  struct KnownAnalyte {
    std::string name;
    std::string proteins;
    /// The analyte of the row that last followed one of this.
    Index next = 0;
    Fate fate = Fate::kept;
    bool is_modified = false;
    std::uint8_t phosphates = 0;
    /// With this name, where they are numbered.
    Index rows = 1;
  };

  void read_name();
  double score(std::size_t column);
  double score_of_text(std::size_t column);
  bool is_marked(ReportColumn column) const;
  void find_analyte();
  Fate read_fate() const;
  Analyte read_analyte() const;
  void read_gene(Analyte& analyte) const;
  bool fails_q_values(const QuantityColumns& columns);
  bool is_badly_localised(const QuantityColumns& columns);

  const Grid& grid_;
  const AnalyteColumns& columns_;
  const LoadOptions& options_;
  ExactNumbering numbers_;
  std::vector<KnownAnalyte> known_;
  std::size_t row_ = 0;
  std::size_t needed_ = 0;
  std::size_t text_end_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<double> numbers_of_row_;
  std::string name_;
  Index analyte_ = 0;
  Fate row_fate_ = Fate::kept;
};

}  // namespace kinetrace
