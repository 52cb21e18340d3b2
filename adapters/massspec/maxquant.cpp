// MaxQuant's tables of sites, protein groups, peptides and evidence: label-free, with reporter ions, or
// SILAC.
#include <algorithm>

#include "adapters/massspec/peptides.hpp"
#include "adapters/massspec/plain_matrix.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// What follows the words of `measure` in a header, whichever marks R or pandas have put between them.
std::optional<std::string_view> after_measure(std::string_view header, std::string_view measure) {
  const auto is_mark = [](char letter) {
    return std::string_view(" ._/").find(letter) != std::string_view::npos;
  };
  const auto is_same = [&](char left, char right) {
    return lower_case(left) == lower_case(right) || (is_mark(left) && is_mark(right));
  };
  if (!std::ranges::equal(header.substr(0, measure.size()), measure, is_same)) return std::nullopt;
  if (header.size() == measure.size()) return "";
  if (!is_mark(header[measure.size()])) return std::nullopt;
  return header.substr(measure.size() + 1);
}

/// A measure's columns, by what follows it in their headers.
using MeasureColumns = std::map<std::string_view, std::size_t>;

/// "EXPERIMENT___2" is the share of doubly modified peptides. Tools that tidy names make it "EXPERIMENT_2",
/// which is told from a replicate by the plain column beside it.
std::optional<std::string_view> whole_of_share(std::string_view name, const MeasureColumns& columns) {
  if (name.starts_with("__")) return "";
  if (const std::size_t mark = name.find("___"); mark != std::string_view::npos) return name.substr(0, mark);
  if (name.size() < 3 || name.back() < '1' || name.back() > '3') return std::nullopt;
  const std::string_view stem = name.substr(0, name.size() - 1);
  const std::string_view whole = stem.substr(0, stem.find_last_not_of(" ._") + 1);
  const auto has = [&](char count) { return columns.contains(std::string(stem) + count); };
  const bool is_share =
      !whole.empty() && whole != stem && columns.contains(whole) && has('1') && has('2') && has('3');
  return is_share ? std::optional(whole) : std::nullopt;
}

/// A measure's column for each experiment, named `prefix EXPERIMENT`; the total only if there are none.
/// Intensities that come only as shares, as reporter ions do, are added up.
std::vector<QuantityColumns> measure_columns(const QuantityTable& table, std::string_view measure,
                                             std::string_view prefix) {
  const bool is_ratio = measure.starts_with("Ratio");
  const ColumnNames statistics = {"normalized", "unmod",     "localized", "nmods", "variability",
                                  "count",      "iso-count", "iso.count", "type"};
  std::vector<std::pair<std::string_view, std::size_t>> found;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const auto name = after_measure(table.header()[column], measure);
    const auto is_statistic = [&](std::string_view word) { return after_measure(*name, word).has_value(); };
    if (name && !(is_ratio && std::ranges::any_of(statistics, is_statistic)))
      found.emplace_back(*name, column);
  }
  const MeasureColumns by_name(found.begin(), found.end());
  const bool is_tidied = std::ranges::any_of(found, [&](const auto& each) {
    return each.first.find("__") == std::string_view::npos && whole_of_share(each.first, by_name);
  });
  std::vector<QuantityColumns> experiments;
  std::vector<QuantityColumns> total;
  std::map<std::string_view, std::size_t> summed;
  for (const auto& [written, column] : found) {
    // The total's three shares follow it.
    if (is_tidied && by_name.contains("") && is_one_of(written, {"1", "2", "3"}) &&
        column - by_name.at("") <= 3)
      continue;
    const auto whole = whole_of_share(written, by_name);
    if (whole && (is_ratio || by_name.contains(*whole))) continue;
    const std::string_view experiment = whole.value_or(written);
    auto& list = experiment.empty() ? total : experiments;
    if (whole && !summed.try_emplace(*whole, list.size()).second) {
      list[summed[*whole]].shares.push_back(column);
      continue;
    }
    std::string name(trimmed(fmt::format("{} {}", prefix, experiment)));
    if (name.empty()) name = injection_of_file(table.grid().file_name());
    const std::string_view header = table.header()[column];
    list.push_back({.value = column, .injection = {name, std::string(header.substr(0, header.find("___")))}});
  }
  return experiments.empty() ? total : experiments;
}

std::vector<QuantityColumns> ratio_columns(const QuantityTable& table, std::string_view ratio,
                                           std::string_view prefix) {
  const auto normalized = measure_columns(table, fmt::format("Ratio {} normalized", ratio), prefix);
  return normalized.empty() ? measure_columns(table, fmt::format("Ratio {}", ratio), prefix) : normalized;
}

/// Ratios to the light label, which are more precise than intensities. A sample sheet may choose the others.
std::vector<QuantityColumns> silac_columns(const QuantityTable& table) {
  std::vector<QuantityColumns> columns = ratio_columns(table, "M/L", "M/L");
  const auto append = [&](std::vector<QuantityColumns> more, bool is_alternative) {
    for (QuantityColumns& each : more) each.injection.is_alternative = is_alternative;
    columns.insert(columns.end(), more.begin(), more.end());
  };
  append(ratio_columns(table, "H/L", columns.empty() ? "" : "H/L"), false);
  const bool has_ratios = !columns.empty();
  if (!has_ratios && !(table.column({"Intensity L"}) && table.column({"Intensity H"}))) return {};
  append(ratio_columns(table, "H/M", "H/M"), true);
  for (const std::string_view label : {"L", "M", "H"}) {
    append(measure_columns(table, fmt::format("Intensity {}", label), label), has_ratios);
  }
  return columns;
}

bool is_site_table(const QuantityTable& table) {
  return table.column({"Localization prob", "Positions within proteins"}) ||
         (table.column({"Amino acid"}) && table.column({"Position", "Positions"}));
}

bool is_evidence(const QuantityTable& table) {
  return table.column({"Raw file"}) && table.column({"Modified sequence"});
}

bool is_maxquant(const QuantityTable& table) {
  if (is_site_table(table) || is_evidence(table) || table.column({"Majority protein IDs"})) return true;
  if (table.column({"Protein.Group"})) return false;
  if (!table.column({"Protein IDs"}) && !(table.column({"Sequence"}) && table.column({"Proteins"})))
    return false;
  return std::ranges::any_of(table.header(), [](std::string_view header) {
    return after_measure(header, "Intensity") || after_measure(header, "LFQ intensity") ||
           after_measure(header, "Reporter intensity");
  });
}

AnalyteColumns maxquant_analytes(const QuantityTable& table) {
  AnalyteColumns columns{.gene = table.column({"Gene names"}),
                         .decoy = table.column({"Reverse", "Decoy"}),
                         .contaminant = table.column({"Potential contaminant", "Contaminant"})};
  const Grid& grid = table.grid();
  if (is_site_table(table)) {
    columns.protein = table.column({"Protein", "Leading proteins", "Proteins"});
    columns.genes_proteins = table.column({"Proteins"});
    columns.residue = table.column({"Amino acid"});
    // Each list of proteins has its own list of positions.
    columns.position = columns.protein == columns.genes_proteins
                           ? table.require({"Positions within proteins", "Position", "Positions"})
                           : table.require({"Position", "Positions", "Positions within proteins"});
    columns.name = {table.column({"id"})};
    if (!columns.name[0])
      columns.name = {columns.protein ? columns.protein : columns.gene, columns.residue, columns.position};
  } else if (const ReportColumn sequence = table.column({"Modified sequence", "Sequence"})) {
    columns.protein = table.column({"Leading razor protein", "Leading proteins", "Proteins"});
    columns.genes_proteins = table.column({"Proteins"});
    columns.modified_sequence = sequence;
    const ReportColumn modifications =
        table.column({"Modified sequence"}) ? std::nullopt : table.column({"Modifications"});
    columns.name = {sequence, modifications, table.column({"Charge"})};
    // modificationSpecificPeptides.txt says what a peptide carries, but not where.
    columns.complete = [&grid, modifications](std::size_t row, Analyte& analyte) {
      for (const std::string_view one : split_list(modifications ? grid.cell(row, *modifications) : "")) {
        std::string_view name = one;
        take_digits(name);
        if (one != "Unmodified" && !is_artefact(trimmed(name)))
          analyte.peptide += fmt::format("({})", one.substr(0, one.find(" (")));
      }
      return Fate::kept;
    };
  } else {
    columns.protein = table.require({"Majority protein IDs", "Protein IDs"});
    columns.name = {columns.protein};
    columns.complete = [&grid, by_site = table.column({"Only identified by site"})](std::size_t row,
                                                                                    Analyte&) {
      return by_site && grid.cell(row, *by_site) == "+" ? Fate::excluded_by_report : Fate::kept;
    };
  }
  return columns;
}

/// A row for each time that a precursor was seen in a raw file.
MassSpecReport read_evidence(const QuantityTable& table, const AnalyteColumns& columns) {
  std::vector<QuantityColumns> quantities = measure_columns(table, "Reporter intensity corrected", "");
  for (const char* label : {"L", "M", "H"}) {
    if (const ReportColumn value = table.column({fmt::format("Intensity {}", label)}))
      quantities.push_back({.value = *value, .injection = {label}});
  }
  if (quantities.empty()) quantities.push_back({.value = table.require({"Intensity"})});
  for (QuantityColumns& quantity : quantities)
    quantity.site_probabilities = table.column({"Phospho (STY) Probabilities"});
  const ReportColumn experiment = table.column({"Experiment"});
  const bool has_fractions = experiment && table.column({"Fraction"});
  MassSpecReport report = table.read_long(
      columns, quantities,
      has_fractions ? RunColumns{experiment} : RunColumns{table.column({"Raw file"}), experiment});
  report.adds_repeats = true;
  report.format = "MaxQuant evidence";
  return report;
}

MassSpecReport read_maxquant(const QuantityTable& table) {
  const AnalyteColumns columns = maxquant_analytes(table);
  if (is_evidence(table) && !is_site_table(table)) return read_evidence(table, columns);
  std::vector<QuantityColumns> quantities = silac_columns(table);
  const bool is_silac = !quantities.empty();
  for (const std::string_view measure : {"Reporter intensity corrected", "LFQ intensity", "Intensity"}) {
    if (quantities.empty()) quantities = measure_columns(table, measure, "");
  }
  // The best over all runs, so that a site matched between runs keeps its values.
  const ReportColumn localisation = table.column({"Localization prob"});
  if (quantities.empty()) return read_renamed_samples(table, columns, localisation);
  for (QuantityColumns& quantity : quantities) quantity.localisation = localisation;
  MassSpecReport report = table.read_matrix(columns, quantities);
  report.format = fmt::format("MaxQuant {}{}",
                              columns.position            ? "sites"
                              : columns.modified_sequence ? "peptides"
                                                          : "protein groups",
                              is_silac ? ", SILAC" : "");
  return report;
}

}  // namespace

const ReportFormat maxquant_format{"MaxQuant", is_maxquant, read_maxquant};

}  // namespace kinetrace
