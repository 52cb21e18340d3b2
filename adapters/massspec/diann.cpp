// DIA-NN's main report, and its matrices of precursors, proteins, genes and sites.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "adapters/layout/run_names.hpp"
#include "adapters/massspec/labels.hpp"
#include "adapters/massspec/quantity_table.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

bool is_diann(const QuantityTable& table) {
  return table.column({"Precursor.Id"}) ||
         (table.column({"Protein.Group"}) &&
          table.column({"Protein.Names", "Protein.Ids", "Genes", "Run"})) ||
         (table.column({"Genes"}) && table.column({"N.Sequences"})) ||
         (table.column({"Protein"}) && table.column({"Residue"}) && table.column({"Site"}));
}

/// Any column that is no known annotation, and holds numbers or nothing. New releases add annotations, so
/// where some columns are named like files, only those count.
std::vector<QuantityColumns> diann_runs(const QuantityTable& table) {
  std::vector<QuantityColumns> runs;
  const auto is_file = [](const QuantityColumns& run) {
    return run_key(run.injection.name).size() < run.injection.name.size();
  };
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const bool is_annotation = is_one_of(table.folded_header()[column], {"",
                                                                         "x",
                                                                         "proteingroup",
                                                                         "proteinids",
                                                                         "proteinnames",
                                                                         "genes",
                                                                         "genenames",
                                                                         "firstproteindescription",
                                                                         "proteotypic",
                                                                         "strippedsequence",
                                                                         "modifiedsequence",
                                                                         "precursorcharge",
                                                                         "precursorid",
                                                                         "nsequences",
                                                                         "nproteotypicsequences",
                                                                         "allmappedproteins",
                                                                         "allmappedgenes",
                                                                         "protein",
                                                                         "residue",
                                                                         "site",
                                                                         "sequence"});
    if (!is_annotation) runs.push_back({.value = column, .injection = {std::string(table.header()[column])}});
  }
  if (std::ranges::any_of(runs, is_file)) std::erase_if(runs, std::not_fn(is_file));
  return runs;
}

/// Before 1.9, DIA-NN wrote a precursor's label into its name: "PEPK(SILAC-K-H)2", with the set of labels,
/// the residue and the label. Takes those out, and gives the label; nothing if there is none, or they differ.
std::string take_diann_label(std::string& name) {
  std::set<std::string> labels;
  for (std::size_t open = name.find('('); open != std::string::npos;) {
    const std::size_t close = name.find(')', open);
    if (close == std::string::npos) break;
    const std::string_view inside = std::string_view(name).substr(open + 1, close - open - 1);
    const std::size_t dash = inside.rfind('-');
    const bool is_label =
        dash != std::string_view::npos && dash > 2 && dash + 1 < inside.size() && inside[dash - 2] == '-';
    if (is_label) {
      labels.emplace(inside.substr(dash + 1));
      name.erase(open, close + 1 - open);
    }
    open = name.find('(', is_label ? open : close);
  }
  return labels.size() == 1 ? *labels.begin() : "";
}

/// With the filters that DIA-NN's manual asks for: in the run, over all runs, and in the library made from
/// them.
QuantityColumns diann_quantity(const QuantityTable& table, std::size_t value) {
  return {.value = value,
          .q_value = table.column({"Q.Value"}),
          .localisation = table.column({"PTM.Site.Confidence", "Probability"}),
          .other_q_values = table.columns(
              {"Global.Q.Value", "Global.PG.Q.Value", "Lib.Q.Value", "Lib.PG.Q.Value", "Channel.Q.Value"}),
          .form_q_values = table.columns({"Peptidoform.Q.Value", "Lib.Peptidoform.Q.Value"}),
          .required = table.column({"Occupied"})};
}

MassSpecReport read_diann(const QuantityTable& table) {
  AnalyteColumns columns{.protein = table.column({"Protein.Group", "Protein.Ids", "Protein"}),
                         .gene = table.column({"Genes", "Gene.Names"}),
                         .modified_sequence = table.column({"Modified.Sequence", "Stripped.Sequence"}),
                         .site_list = table.column({"Protein.Sites"}),
                         .residue = table.column({"Residue"}),
                         .position = table.column({"Site"}),
                         .modification = table.column({"Modification"}),
                         .decoy = table.column({"Decoy"})};
  const ReportColumn precursor = table.column({"Precursor.Id"});
  if (precursor) {
    columns.name = {precursor};
    // The site report has a row for each residue of a precursor that could be modified.
    if (columns.position)
      columns.name = {precursor, columns.protein, columns.residue, columns.position, columns.modification};
  } else if (columns.modified_sequence) {
    columns.name = {columns.modified_sequence, table.column({"Precursor.Charge"})};
  } else {
    columns.name = {columns.protein ? columns.protein : columns.gene, columns.residue, columns.position};
  }
  const ColumnNames quantities = {"Precursor.Quantity", "Precursor.Normalised", "Ms1.Area", "PG.MaxLFQ",
                                  "Fragment.Sum"};
  const bool is_long = table.column({"Run", "File.Name"}) || table.column(quantities);
  MassSpecReport report;
  if (is_long) {
    std::size_t value = table.require(quantities);
    const bool is_chosen = std::ranges::any_of(table.options().columns, [&](const auto& names) {
      return folded(names.second) == table.folded_header()[value];
    });
    if (!is_chosen && !table.options().as_measured)
      value = table.column({"Precursor.Normalised"}).value_or(value);
    report = table.read_long(columns, {diann_quantity(table, value)},
                             {table.require({"Run", "File.Name"}), {}, table.column({"Channel"})});
  } else {
    report = table.read_matrix(columns, diann_runs(table));
  }
  if (!table.column({"Channel"})) part_by_labels(report, take_diann_label);
  const std::string_view rows = columns.position                         ? "site"
                                : columns.modified_sequence || precursor ? "precursor"
                                                                         : "protein";
  report.format = is_long ? "DIA-NN report" : fmt::format("DIA-NN {} matrix", rows);
  return report;
}

}  // namespace

const ReportFormat diann_format{"DIA-NN", is_diann, read_diann};

}  // namespace kinetrace
