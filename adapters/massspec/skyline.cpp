// Skyline's reports, long or pivoted by replicate, and the MSstats table that derives from them.
#include <algorithm>
#include <array>
#include <set>

#include "adapters/massspec/quantity_table.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"

namespace kinetrace {
namespace {

/// The best first: "Total Area" adds precursors to fragments.
const ColumnNames skyline_areas = {
    "Area",       "Intensity",       "Total Area Fragment", "Total Area MS1",
    "Total Area", "Normalized Area", "Ratio To Standard",   "Protein Abundance"};
const ColumnNames skyline_peptides = {"Peptide Modified Sequence",
                                      "Modified Sequence",
                                      "Peptide Sequence",
                                      "Peptide",
                                      "Molecule Name",
                                      "Molecule"};

/// "REPLICATE Total Area" is the column of that replicate's total area, not of the area of "REPLICATE Total".
std::vector<QuantityColumns> pivoted_areas(const QuantityTable& table) {
  std::map<std::size_t, std::vector<QuantityColumns>> by_preference;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string_view header = table.header()[column];
    for (std::size_t split = header.find_first_of(" ._"); split != header.npos;
         split = header.find_first_of(" ._", split + 1)) {
      const auto* area = std::ranges::find(skyline_areas, folded(header.substr(split)), folded);
      if (area == skyline_areas.end() || *area == "Intensity") continue;
      if (folds_to(header.substr(0, split), {"avg", "average", "mean", "sum"})) break;
      by_preference[area - skyline_areas.begin()].push_back(
          {.value = column, .injection = {std::string(header.substr(0, split))}});
      break;
    }
  }
  return by_preference.empty() ? std::vector<QuantityColumns>() : by_preference.begin()->second;
}

bool is_skyline(const QuantityTable& table) {
  if (table.column({"Protein Name", "Protein"}) && table.column(skyline_peptides) &&
      table.column({"Run", "File Name", "Replicate Name"})) {
    return true;
  }
  // With times instead of runs, it is a long table.
  const auto heads_times = [](std::string_view header) { return time_header_unit(header).has_value(); };
  if (!table.column({"Run", "File Name", "Replicate Name"}) &&
      std::ranges::any_of(table.header(), heads_times))
    return false;
  const bool has_proteins =
      table.column({"Protein Name"}) || (table.column({"Protein"}) && table.column({"Protein Abundance"}));
  if (!table.column(skyline_peptides) && !has_proteins) return false;
  if (table.column(skyline_peptides) && table.column({"Protein"}) && table.column({"Replicate"})) return true;
  return table.column(skyline_areas) || !pivoted_areas(table).empty();
}

/// Names start "PEPTIDE/CHARGE/MZ". Where a peptide has several m/z at one charge, each is a species.
void part_forms_by_mz(std::vector<Analyte>& analytes) {
  const auto split = [](std::string_view name) {
    const std::size_t slash = name.find('/', name.find('/') + 1);
    const std::string_view rest = name.substr(slash + 1);
    return std::pair(name.substr(0, slash), rest.substr(0, rest.find('/')));
  };
  std::map<std::string_view, std::set<std::string_view>> masses;
  for (const Analyte& analyte : analytes) {
    if (!analyte.is_heavy) masses[split(analyte.name).first].insert(split(analyte.name).second);
  }
  for (Analyte& analyte : analytes) {
    const auto [precursor, mz] = split(analyte.name);
    if (masses[precursor].size() < 2) continue;
    analyte.peptide += fmt::format("({})", mz);
    analyte.sites.clear();
  }
}

/// FragPipe adds a column such as "STY:79.9663" to its table for MSstats.
ReportColumn phosphate_probabilities(const QuantityTable& table) {
  const auto& names = table.folded_header();
  const auto found = std::ranges::find_if(names, [](std::string_view name) {
    return name.starts_with("sty:7996") || name.starts_with("sty7996");
  });
  return found == names.end() ? ReportColumn() : ReportColumn(found - names.begin());
}

/// The light and the heavy ones of the columns "REPLICATE light Total Area" and the like, named by their
/// replicates alone. None unless the report is pivoted by these two labels.
std::optional<std::array<std::vector<QuantityColumns>, 2>> by_isotope_label(
    std::vector<QuantityColumns> areas) {
  std::array<std::vector<QuantityColumns>, 2> labels;
  for (QuantityColumns& area : areas) {
    std::string& name = area.injection.name;
    const std::size_t start = name.find_last_of(" ._") + 1;
    if (!is_one_of(name.substr(start), {"light", "heavy"})) return {};
    const bool is_heavy = equals_ignoring_case(name.substr(start), "heavy");
    name.resize(start == 0 ? 0 : start - 1);
    labels[is_heavy ? 1 : 0].push_back(std::move(area));
  }
  return labels[0].empty() || labels[1].empty() ? std::nullopt : std::optional(labels);
}

void add_heavy_standards(MassSpecReport& report, MassSpecReport heavy) {
  if (!std::ranges::equal(report.injections, heavy.injections, {}, &Injection::name, &Injection::name)) {
    throw InputError("{}: the light and heavy columns are not of the same runs. Export both for each.",
                     report.file_name);
  }
  for (Quantity quantity : heavy.quantities) {
    quantity.analyte += report.analytes.size();
    report.quantities.push_back(quantity);
  }
  for (Analyte& analyte : heavy.analytes) {
    analyte.name += "/heavy";
    analyte.is_heavy = true;
    report.analytes.push_back(std::move(analyte));
  }
}

/// A ratio is of a whole peptide, and an abundance of a whole protein, however many rows repeat it.
void name_by_level(std::string_view quantity, AnalyteColumns& columns) {
  if (folded(quantity).ends_with("proteinabundance")) {
    columns.modified_sequence = std::nullopt;
  } else if (!folded(quantity).ends_with("ratiotostandard")) {
    return;
  }
  columns.name = {columns.modified_sequence ? columns.modified_sequence : columns.protein};
  columns.ion = columns.label = std::nullopt;
}

MassSpecReport read_skyline(const QuantityTable& table) {
  AnalyteColumns columns{.protein = table.column({"Protein Name", "Protein", "Protein Accession"}),
                         .gene = table.column({"Protein Gene"}),
                         .modified_sequence = table.column(skyline_peptides),
                         .peptide_start = table.column({"First Position", "Protein Start"}),
                         .ion = table.column({"Fragment Ion", "Transition"}),
                         .label = table.column({"Isotope Label Type"}),
                         .decoy = table.column({"Is Decoy"}),
                         .standard = table.column({"Standard Type"})};
  columns.name = {columns.modified_sequence ? columns.modified_sequence : columns.protein,
                  table.column({"Precursor Charge", "Precursor Mz", "Charge"}),
                  columns.ion ? columns.ion : table.column({"Product Mz"}),
                  table.column({"Product Charge"}),
                  table.column({"Losses"}),
                  columns.label};
  // The standard report "Transition Results" tells labelled and modified forms apart by their m/z alone.
  const bool goes_by_mz = !table.column({"Peptide Modified Sequence", "Modified Sequence"}) || !columns.label;
  const ReportColumn mz =
      goes_by_mz && table.column({"Precursor Charge"}) ? table.column({"Precursor Mz"}) : std::nullopt;
  if (mz) columns.name.insert(columns.name.begin() + 2, mz);
  const bool is_msstats = table.column({"Intensity"}) && !table.column({"Area"});
  columns.is_name_short = !is_msstats;
  const ReportColumn replicate = table.column({"Replicate Name", "Replicate"});
  const ReportColumn file = table.column({"Run", "File Name"});
  const ReportColumn area = table.column(skyline_areas);
  const bool is_long = file || replicate || area;
  std::vector<QuantityColumns> areas = pivoted_areas(table);
  const auto labels = area ? std::nullopt : by_isotope_label(areas);
  if (is_long && !(labels && (*labels)[0].size() == 1)) areas = {{.value = table.require(skyline_areas)}};
  if (!areas.empty()) name_by_level(table.header()[areas[0].value], columns);

  const auto read = [&](const std::vector<QuantityColumns>& own) {
    if (!is_long) return table.read_matrix(columns, own);
    const QuantityColumns quantity{.value = own[0].value,
                                   .q_value = table.column({"Detection Q Value", "annotation_QValue"}),
                                   .excluded = table.column({"Truncated"}),
                                   .site_probabilities = phosphate_probabilities(table)};
    // Beside a run, "Replicate" is a number within its condition.
    return table.read_long(
        columns, {quantity},
        {file ? file : replicate, file ? table.column({"Replicate Name"}) : file, table.column({"Channel"})});
  };
  MassSpecReport report = read(labels ? (*labels)[0] : areas);
  if (labels) add_heavy_standards(report, read((*labels)[1]));
  if (mz && columns.name.size() > 1) part_forms_by_mz(report.analytes);
  report.format = is_msstats ? "MSstats table" : "Skyline report";
  return report;
}

}  // namespace

const ReportFormat skyline_format{"Skyline or MSstats", is_skyline, read_skyline};

}  // namespace kinetrace
