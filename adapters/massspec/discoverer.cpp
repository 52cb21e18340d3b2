// Proteome Discoverer's tables of proteins, peptide groups and peptide isoforms.
#include <fmt/format.h>

#include <algorithm>

#include "adapters/layout/run_names.hpp"
#include "adapters/massspec/peptides.hpp"
#include "adapters/massspec/plain_matrix.hpp"
#include "adapters/massspec/quantity_table.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// The columns of one kind, such as "Abundances (Normalized): F1: 126, Sample, EGF, 5 min": a file, perhaps a
/// label, the type of sample and the study's factors. An export for R has spaces or dots for all those marks.
std::vector<QuantityColumns> abundance_columns(const QuantityTable& table, std::string_view kind) {
  std::vector<QuantityColumns> samples;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string_view header = table.header()[column];
    if (!starts_ignoring_case(header, "Abundance")) continue;
    const auto all_words = words_of(header);
    auto words = std::span(all_words).subspan(1);
    if (!kind.empty() && (words.empty() || !equals_ignoring_case(words[0], kind))) continue;
    words = words.subspan(kind.empty() ? 0 : 1);
    if (words.empty() || words[0].size() < 2 || words[0][0] != 'F' || !is_digit(words[0][1])) continue;
    Injection injection{std::string(words[0]), std::string(header)};
    words = words.subspan(1);
    if (!words.empty() && (is_digit(words[0][0]) || is_one_of(words[0], {"Light", "Medium", "Heavy"}))) {
      injection.run = injection.name;
      injection.label = words[0];
      injection.name += fmt::format(" {}", words[0]);
      words = words.subspan(1);
    }
    if (words.size() > 1)
      std::erase(injection.design["condition"] = header.substr(words[1].data() - header.data()), ',');
    samples.push_back({.value = column, .injection = std::move(injection)});
  }
  return samples;
}

/// "Abundances (Grouped): EGF, 5 min" sums up the samples that share those factors. Its spread and count
/// follow it.
std::vector<QuantityColumns> grouped_columns(const QuantityTable& table) {
  std::vector<QuantityColumns> groups;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string_view header = table.header()[column];
    if (!starts_ignoring_case(header, "Abundance")) continue;
    const auto words = words_of(header);
    if (words.size() < 3 || !equals_ignoring_case(words[1], "Grouped") ||
        is_one_of(words[2], {"CV", "Count", "Standard", "SE"}))
      continue;
    std::string name(header.substr(words[2].data() - header.data()));
    std::erase(name, ',');
    groups.push_back({.value = column, .injection = {name, std::string(header)}});
  }
  return groups;
}

std::vector<QuantityColumns> discoverer_samples(const QuantityTable& table) {
  for (const std::string_view kind : {"Normalized", "", "Scaled"}) {
    if (auto samples = abundance_columns(table, kind); !samples.empty()) return samples;
  }
  return grouped_columns(table);
}

/// Peptide groups are known by their annotations, so that renamed samples do not cost them their sites.
bool is_discoverer(const QuantityTable& table) {
  if (table.column({"Annotated Sequence"}) &&
      table.column({"Modifications in Master Proteins", "Positions in Master Proteins"}) &&
      !table.column({"Spectrum File", "First Scan", "Charge"}))
    return true;
  return table.column({"Master Protein Accessions", "Annotated Sequence", "Accession"}) &&
         !discoverer_samples(table).empty();
}

struct ListedSite {
  std::string_view modification;
  /// Such as "S12"; empty if it was not localised.
  std::string_view place;
  double probability = 1;
};

/// From "1xOxidation [M3]; 2xPhospho [S5(99.2); T/Y]", without artefacts. Of a list for several proteins,
/// which has an accession before each one's modifications, those of the first.
std::vector<ListedSite> listed_sites(std::string_view list) {
  std::vector<ListedSite> sites;
  for (bool is_first = true; list.find(']') != list.npos; is_first = false) {
    const std::size_t open = std::min(list.find('['), list.find(']'));
    const std::string_view head = trimmed(list.substr(0, open).substr(list.starts_with(';') ? 1 : 0));
    const std::string_view places = list.substr(open + 1, list.find(']') - open - 1);
    list.remove_prefix(list.find(']') + 1);
    std::string_view count = head;
    const bool names_protein = take_digits(count).empty() || !count.starts_with('x');
    if (names_protein && !is_first) break;
    std::string_view name = names_protein ? head.substr(head.find(' ') + 1) : head;
    const auto listed =
        static_cast<std::size_t>(std::min(parse_number(take_digits(name)).value_or(1), 100.0));
    name = name.substr(std::min<std::size_t>(1, name.size()));
    if (is_artefact(name) || starts_ignoring_case(name, "Met-loss") ||
        contains_ignoring_case(places, "-Term"))
      continue;
    std::vector<std::string_view> parts = split_list(places);
    parts.resize(std::max(parts.size(), listed));
    for (const std::string_view part : parts) {
      const std::size_t bracket = std::min(part.size(), part.find('('));
      const auto percent = part.ends_with(')') && bracket < part.size()
                               ? parse_ungrouped(part.substr(bracket + 1, part.size() - bracket - 2))
                               : std::nullopt;
      const bool is_placed = bracket > 1 && is_digit(part[1]);
      sites.push_back(
          {name, is_placed ? part.substr(0, bracket) : "", is_placed ? percent.value_or(100) / 100 : 0});
    }
  }
  return sites;
}

/// "PEPTIDEK" from "[K].PEPtIDEK.[A]".
std::string bare_sequence(std::string_view annotated) {
  const std::size_t first = annotated.find('.');
  std::string sequence(first == annotated.rfind('.')
                           ? annotated
                           : annotated.substr(first + 1, annotated.rfind('.') - first - 1));
  for (char& letter : sequence)
    letter = is_letter(letter) ? static_cast<char>(lower_case(letter) - 'a' + 'A') : letter;
  return sequence;
}

struct DiscovererPeptides {
  const Grid& grid;
  std::size_t sequence;
  ReportColumn modifications, in_proteins, positions;
  double least_localisation;

  Fate operator()(std::size_t row, Analyte& analyte) const {
    const auto cell = [&](ReportColumn column) {
      return column ? grid.cell(row, *column) : std::string_view();
    };
    const auto in_peptide = listed_sites(cell(modifications));
    const auto in_protein = listed_sites(cell(in_proteins));
    analyte.name = analyte.peptide = bare_sequence(cell(sequence));
    const std::string_view written = modifications ? cell(modifications) : cell(in_proteins);
    if (!written.empty()) analyte.name += fmt::format("/{}", written);
    std::map<std::size_t, std::string, std::greater<>> marks;
    for (const ListedSite& site : in_peptide) {
      const double position =
          site.place.empty() ? 1e6 : std::min(parse_number(site.place.substr(1)).value_or(1e6), 1e6);
      const std::string ending = site_ending(site.modification);
      marks[std::min(static_cast<std::size_t>(std::max(position, 0.0)), analyte.peptide.size())] +=
          ending.empty() ? "(ph)" : ending;
    }
    for (const auto& [position, mark] : marks) analyte.peptide.insert(position, mark);
    for (const ListedSite& site : in_protein)
      analyte.sites +=
          fmt::format("{}{}{}", analyte.sites.empty() ? "" : "_", site.place, site_ending(site.modification));
    // The sites are those of the protein that is named before them: "P00533 [1087-1099]".
    const std::string_view placed = in_protein.empty() ? cell(positions) : cell(in_proteins);
    if (in_protein.empty()) {
      std::string_view start = placed.substr(placed.find('[') + 1);
      analyte.sites = sites_from_start(analyte.peptide, take_digits(start));
    }
    if (!analyte.sites.empty()) analyte.protein = first_accession(placed.substr(0, placed.find(' ')));
    const auto is_doubtful = [&](const ListedSite& site) { return site.probability < least_localisation; };
    return std::ranges::any_of(in_peptide, is_doubtful) || std::ranges::any_of(in_protein, is_doubtful)
               ? Fate::badly_localised
               : Fate::kept;
  }
};

MassSpecReport read_discoverer(const QuantityTable& table) {
  AnalyteColumns columns{.protein = table.column({"Master Protein Accessions", "Accession"}),
                         .gene = table.column({"Gene Symbol", "Gene"}),
                         .contaminant = table.column({"Contaminant"})};
  columns.name = {columns.protein};
  if (const ReportColumn sequence = table.column({"Annotated Sequence", "Sequence"});
      sequence && !table.column({"Accession"})) {
    const DiscovererPeptides peptides{table.grid(),
                                      *sequence,
                                      table.column({"Modifications"}),
                                      table.column({"Modifications in Master Proteins"}),
                                      table.column({"Positions in Master Proteins"}),
                                      table.options().least_localisation};
    columns.name = {sequence, peptides.modifications, peptides.in_proteins};
    columns.complete = peptides;
  }
  const std::vector<QuantityColumns> samples = discoverer_samples(table);
  if (samples.empty() && table.options().samples.empty() && table.options().layout.empty() &&
      std::ranges::count_if(table.header(), names_a_time) < 2) {
    throw InputError(
        "{}: Proteome Discoverer's peptide groups, without columns such as \"Abundance: F1\". Export them "
        "with "
        "abundances or, if those were renamed, list their headers in a sample sheet (--samples).",
        table.grid().place(table.header_row()));
  }
  if (samples.empty()) return read_renamed_samples(table, columns, {});
  MassSpecReport report = table.read_matrix(columns, samples);
  report.format = "Proteome Discoverer";
  return report;
}

}  // namespace

const ReportFormat discoverer_format{"Proteome Discoverer", is_discoverer, read_discoverer};

}  // namespace kinetrace
