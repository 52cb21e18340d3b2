// FragPipe: IonQuant's combined tables of sites, peptides, ions and proteins, and TMT-Integrator's reports.
#include <algorithm>

#include "adapters/massspec/peptides.hpp"
#include "adapters/massspec/plain_matrix.hpp"
#include "adapters/massspec/quantity_table.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// The columns "SAMPLE MEASURE", where MEASURE is "Intensity" or ends in it.
std::vector<QuantityColumns> fragpipe_samples(const QuantityTable& table, std::string_view measure) {
  std::vector<QuantityColumns> samples;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string_view header = table.header()[column];
    if (header.size() < measure.size() + 2 ||
        folded(header.substr(header.size() - measure.size() - 1)) != folded(measure))
      continue;
    const std::string_view name = header.substr(0, header.size() - measure.size() - 1);
    const auto words = words_of(name);
    if (words.empty() || folded(name).ends_with("maxlfq") ||
        is_one_of(words.back(), {"Total", "Unique", "Razor"}))
      continue;
    samples.push_back({.value = column, .injection = {std::string(name), std::string(header)}});
  }
  return samples;
}

/// Early releases give a protein's total, unique and razor intensity. The last is what later ones call its
/// intensity.
std::vector<QuantityColumns> fragpipe_intensities(const QuantityTable& table) {
  const auto samples = fragpipe_samples(table, "Intensity");
  return samples.empty() ? fragpipe_samples(table, "Razor Intensity") : samples;
}

/// TMT-Integrator names a column after each sample, and no more.
std::vector<QuantityColumns> tmt_samples(const QuantityTable& table) {
  std::vector<QuantityColumns> samples;
  for (const std::size_t column : numeric_columns(table)) {
    const std::string& name = table.folded_header()[column];
    const bool is_annotation =
        name.starts_with("refint") ||
        is_one_of(name, {"", "index", "gene", "numberpsm", "maxpepprob", "referenceintensity", "start", "end",
                         "length", "spectrumnumber"});
    if (!is_annotation)
      samples.push_back({.value = column, .injection = {std::string(table.header()[column])}});
  }
  return samples;
}

bool is_fragpipe(const QuantityTable& table) {
  if (table.column({"ReferenceIntensity"})) return true;
  return table.column({"Protein ID", "Best Localization Probability"}) && table.column({"Protein"}) &&
         table.column({"Gene", "Gene Names"}) && !table.column({"Spectrum"}) &&
         !fragpipe_intensities(table).empty();
}

/// An index is "P00533_Y1092" for a site. For several it is "P00533_1080_1100_2_2_S1081Y1092": the first and
/// last that could be modified, how many are, how many of those were localised, and which.
Fate read_site_index(std::string_view index, Analyte& analyte) {
  const std::size_t last = index.rfind('_') + 1;
  std::string sites;
  std::string_view rest = index.substr(last);
  while (last > 0 && rest.size() > 1 && is_letter(rest[0]) && is_digit(rest[1])) {
    const char residue = rest[0];
    rest.remove_prefix(1);
    sites += fmt::format("{}{}{}", sites.empty() ? "" : "_", residue, take_digits(rest));
  }
  if (!rest.empty()) sites.clear();
  const auto words = words_of(index);
  const std::size_t numbers_end = words.size() - (sites.empty() ? 0 : 1);
  const auto is_number = [](std::string_view word) { return is_digit(word[0]); };
  const bool has_counts = numbers_end >= 5 && std::all_of(words.begin() + numbers_end - 4,
                                                          words.begin() + numbers_end, is_number);
  if (has_counts && (sites.empty() || words[numbers_end - 1] != words[numbers_end - 2]))
    return Fate::badly_localised;
  analyte.sites = std::move(sites);
  return Fate::kept;
}

MassSpecReport read_fragpipe(const QuantityTable& table) {
  const Grid& grid = table.grid();
  const ReportColumn index = table.column({"Index"});
  const ReportColumn reference = table.column({"ReferenceIntensity"});
  AnalyteColumns columns{.protein = table.column({"Protein", "Protein ID"}),
                         .gene = table.column({"Gene", "Gene Names"})};
  if (index) {
    columns.name = {index};
    if (!columns.protein) columns.protein = index;
    columns.complete = [&, peptide = table.column({"Peptide"})](std::size_t row, Analyte& analyte) {
      if (!peptide) return Fate::kept;
      const Fate fate = read_site_index(grid.cell(row, *index), analyte);
      const std::string_view gene = columns.gene ? grid.cell(row, *columns.gene) : "";
      if (!analyte.sites.empty() && !gene.empty()) analyte.name = fmt::format("{}_{}", gene, analyte.sites);
      if (analyte.sites.empty()) analyte.peptide = grid.cell(row, *peptide);
      return fate;
    };
  } else {
    columns.modified_sequence = table.column({"Modified Sequence", "Peptide Sequence", "Sequence"});
    columns.peptide_start = table.column({"Start"});
    columns.name = {columns.modified_sequence ? columns.modified_sequence : table.column({"Protein ID"}),
                    table.column({"Charge"})};
  }
  std::vector<QuantityColumns> samples;
  if (reference) {
    samples = tmt_samples(table);
  } else if (!index && !columns.modified_sequence) {
    samples = fragpipe_samples(table, "MaxLFQ Intensity");
  }
  if (samples.empty()) samples = fragpipe_intensities(table);
  const ReportColumn localisation = table.column({"Best Localization Probability"});
  for (QuantityColumns& sample : samples) {
    sample.localisation = localisation;
    sample.site_probabilities = table.column({sample.injection.name + " Localization"});
  }
  MassSpecReport report = table.read_matrix(columns, samples);
  if (reference) report.scale = MassSpecReport::Scale::log2_if_small;
  report.format = reference ? "FragPipe TMT report" : "FragPipe combined table";
  return report;
}

}  // namespace

const ReportFormat fragpipe_format{"FragPipe", is_fragpipe, read_fragpipe};

}  // namespace kinetrace
