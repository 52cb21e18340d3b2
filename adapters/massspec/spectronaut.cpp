// Spectronaut's long and pivot reports. A column's prefix says what it describes: a run (R), protein group
// (PG), peptide (PEP), elution group (EG), precursor (FG), fragment (F) or site (PTM).
#include <algorithm>

#include "adapters/massspec/quantity_table.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// The finest first.
const ColumnNames spectronaut_quantities = {
    "F.PeakArea",       "F.NormalizedPeakArea", "PTM.Quantity",
    "FG.Quantity",      "FG.MS2Quantity",       "EG.TotalQuantity (Settings)",
    "EG.TotalQuantity", "FG.MS1Quantity",       "PEP.Quantity",
    "PEP.MS2Quantity",  "PEP.MS1Quantity",      "PG.Quantity",
    "PG.MS2Quantity"};
const ColumnNames spectronaut_q_values = {"EG.Qvalue"};
const ColumnNames spectronaut_localisations = {"PTM.SiteProbability", "EG.PTMAssayProbability"};
const ColumnNames spectronaut_proteins = {"PTM.ProteinId", "PG.ProteinGroups", "PG.ProteinAccessions",
                                          "PG.UniProtIds"};
const ColumnNames spectronaut_peptides = {"EG.ModifiedSequence", "EG.ModifiedPeptide", "PEP.GroupingKey",
                                          "PEP.StrippedSequence"};

/// By run, the columns named "[3] RUN.raw.MEASURE".
std::map<std::string_view, std::size_t> pivot_columns(const QuantityTable& table, std::string_view measure) {
  std::map<std::string_view, std::size_t> columns;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    std::string_view run = table.header()[column];
    if (run.size() < measure.size() + 2 ||
        !equals_ignoring_case(run.substr(run.size() - measure.size()), measure))
      continue;
    run.remove_suffix(measure.size());
    if (run.ends_with('.')) columns[run.substr(0, run.size() - 1)] = column;
  }
  return columns;
}

/// The first of these measures that the pivot report has.
std::pair<std::string_view, std::map<std::string_view, std::size_t>> first_pivoted(const QuantityTable& table,
                                                                                   ColumnNames measures) {
  for (const std::string_view measure : measures) {
    if (auto columns = pivot_columns(table, measure); !columns.empty()) return {measure, std::move(columns)};
  }
  return {};
}

/// "pg" for "PG.Quantity".
std::string level_of(std::string_view measure) {
  return folded(measure.substr(0, measure.find_first_of("._ ")));
}

AnalyteColumns spectronaut_analytes(const QuantityTable& table, std::string_view level) {
  AnalyteColumns columns{
      .protein = table.column(spectronaut_proteins),
      .gene = table.column({"PG.Genes"}),
      .genes_proteins = table.column({"PG.ProteinGroups", "PG.ProteinAccessions", "PG.UniProtIds"}),
      .decoy = table.column({"EG.IsDecoy"})};
  if (level == "pg") {
    columns.name = {columns.protein ? columns.protein : columns.gene};
    return columns;
  }
  if (level == "ptm") {
    columns.residue = table.column({"PTM.SiteAA"});
    columns.position = table.column({"PTM.SiteLocation"});
    columns.modification = table.column({"PTM.ModificationTitle"});
    columns.name = {columns.protein ? columns.protein : columns.gene, columns.residue, columns.position,
                    columns.modification, table.column({"PTM.Multiplicity"})};
    if (const ReportColumn key = table.column({"PTM.CollapseKey"})) columns.name = {key};
    if (!columns.position) columns.modified_sequence = table.require({"PTM.CollapseKey"});
    return columns;
  }
  const ReportColumn precursor = table.column({"EG.PrecursorId"});
  columns.modified_sequence =
      table.column({"EG.ModifiedSequence", "EG.ModifiedPeptide", "EG.PrecursorId", "FG.LabeledSequence"});
  if (!columns.modified_sequence) columns.modified_sequence = table.require(spectronaut_peptides);
  columns.site_list = table.column({"EG.ProteinPTMLocations"});
  columns.peptide_start = table.column({"PEP.PeptidePosition"});
  columns.name = {precursor};
  if (!precursor) columns.name = {columns.modified_sequence, table.column({"FG.Charge"})};
  if (level == "pep") {
    columns.modified_sequence =
        table.require({"PEP.GroupingKey", "PEP.StrippedSequence", "EG.ModifiedSequence"});
    columns.name = {columns.modified_sequence};
  } else if (level == "f") {
    columns.name.insert(columns.name.end(), {table.require({"F.FrgIon", "F.FrgMz"}),
                                             table.column({"F.Charge"}), table.column({"F.FrgLossType"})});
  }
  return columns;
}

bool is_spectronaut(const QuantityTable& table) {
  return table.column(spectronaut_proteins) || table.column(spectronaut_peptides) ||
         table.column({"EG.PrecursorId", "PTM.CollapseKey", "PG.Genes"});
}

MassSpecReport read_spectronaut_pivot(const QuantityTable& table) {
  const auto [measure, runs] = first_pivoted(table, spectronaut_quantities);
  const auto q_values = first_pivoted(table, spectronaut_q_values).second;
  const auto localisations = first_pivoted(table, spectronaut_localisations).second;
  std::vector<QuantityColumns> quantities;
  for (const auto& [run, column] : runs) {
    const std::string_view name = run.starts_with('[') ? trimmed(run.substr(run.find(']') + 1)) : run;
    QuantityColumns& quantity = quantities.emplace_back();
    quantity = {.value = column, .injection = {std::string(name), std::string(run)}};
    if (q_values.contains(run)) quantity.q_value = q_values.at(run);
    quantity.localisation =
        localisations.contains(run) ? localisations.at(run) : table.column(spectronaut_localisations);
  }
  std::ranges::sort(quantities, {}, &QuantityColumns::value);
  MassSpecReport report = table.read_matrix(spectronaut_analytes(table, level_of(measure)), quantities);
  report.format = "Spectronaut pivot report";
  return report;
}

/// The light and heavy precursor of a peptide differ in nothing but their labelled sequence, and would be
/// taken for repeats. A labelled report has them throughout, so its first rows tell.
void refuse_unnamed_labels(const QuantityTable& table) {
  constexpr std::size_t most_rows = 2000;
  const ReportColumn sequence = table.column({"FG.LabeledSequence"});
  if (!sequence || table.column({"Channel"})) return;
  const Grid& grid = table.grid();
  for (std::size_t row = table.header_row() + 1; row < std::min(grid.rows(), most_rows); ++row) {
    const std::string_view text = grid.cell(row, *sequence);
    for (const std::string_view label : {"K[Lys", "R[Arg", "[Label:", "[13C", "[SILAC"}) {
      if (text.find(label) == std::string_view::npos) continue;
      throw InputError(
          "{}: \"{:.60}\" has an isotope label, but no column says which sample that is. Add a column "
          "\"Channel\" with L or H in each row.",
          grid.place(row, *sequence), text);
    }
  }
}

MassSpecReport read_spectronaut(const QuantityTable& table) {
  if (!first_pivoted(table, spectronaut_quantities).second.empty()) return read_spectronaut_pivot(table);
  const std::size_t value = table.require(spectronaut_quantities);
  const std::string level = level_of(table.header()[value]);
  if (level == "fg" || level == "f") refuse_unnamed_labels(table);
  const QuantityColumns quantity{
      .value = value,
      .q_value = table.column(level == "pg" ? ColumnNames{"PG.Qvalue"} : spectronaut_q_values),
      .localisation = table.column(spectronaut_localisations),
      .excluded = level == "f" ? table.column({"F.ExcludedFromQuantification"}) : std::nullopt};
  MassSpecReport report = table.read_long(
      spectronaut_analytes(table, level), {quantity},
      {table.require({"R.FileName", "R.Label", "R.Raw File Name"}), {}, table.column({"Channel"})});
  report.format = "Spectronaut report";
  return report;
}

}  // namespace

const ReportFormat spectronaut_format{"Spectronaut", is_spectronaut, read_spectronaut};

}  // namespace kinetrace
