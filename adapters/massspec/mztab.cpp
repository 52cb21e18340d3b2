// mzTab 1.0 and mzTab-M: one file of sections, each row tagged in its first cell.
#include "adapters/massspec/mztab.hpp"

#include <algorithm>

#include "adapters/massspec/peptides.hpp"
#include "adapters/massspec/quantity_table.hpp"
#include "adapters/tables/table_builder.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

struct MzTabSection {
  QuantityTable table;
  std::vector<std::size_t> rows;
  /// Each column of abundances, with "assay[1]" or "study_variable[1]".
  std::vector<std::pair<std::size_t, std::string>> abundances;
};

std::optional<MzTabSection> find_section(const Grid& grid, std::string_view header_tag,
                                         std::string_view row_tag) {
  std::optional<MzTabSection> section;
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    const std::string_view tag = grid.cell(row, 0);
    if (!section && equals_ignoring_case(tag, header_tag)) section = {QuantityTable(grid, row)};
    if (section && equals_ignoring_case(tag, row_tag)) section->rows.push_back(row);
  }
  if (!section || section->rows.empty()) return std::nullopt;
  for (const std::string_view kind : {"assay", "study_variable"}) {
    const std::string words = folded(fmt::format("abundance_{}[", kind));
    for (std::size_t column = 0; column < section->table.header().size(); ++column) {
      const std::string& name = section->table.folded_header()[column];
      const std::size_t found = name.find(words);
      if (found == name.npos || name.starts_with("opt")) continue;
      section->abundances.emplace_back(column, std::string(kind) + name.substr(found + words.size() - 1));
    }
    if (!section->abundances.empty()) return section;
  }
  return std::nullopt;
}

/// Splits outside square brackets.
std::vector<std::string_view> split_terms(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  int depth = 0;
  std::size_t from = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (depth == 0 && separators.find(text[at]) != separators.npos)) {
      parts.push_back(trimmed(text.substr(from, at - from)));
      from = at + 1;
    } else {
      depth += (text[at] == '[' ? 1 : 0) - (text[at] == ']' ? 1 : 0);
    }
  }
  return parts;
}

/// A sequence with modifications such as "3[MS, MS:1001876, modification probability, 0.8]|4[...]-UNIMOD:21"
/// put in at their likeliest places, and the least probability of those.
std::pair<std::string, double> modified_sequence(std::string_view sequence, std::string_view modifications) {
  std::map<double, std::string_view, std::greater<>> placed;
  double least = 1;
  for (const std::string_view term : split_terms(modifications, ",")) {
    const std::vector<std::string_view> halves = split_terms(term, "-");
    if (means_missing(term) || term == "0" || term.starts_with('[') ||
        is_artefact(halves.size() < 2 ? term : halves[1]))
      continue;
    if (halves.size() < 2 || means_missing(halves[0])) {
      // It is somewhere in the peptide.
      placed[static_cast<double>(sequence.size())] = halves.back();
      least = 0;
      continue;
    }
    const std::vector<std::string_view> candidates = split_terms(halves[0], "|");
    std::pair<double, double> best{-1, 0};
    for (const std::string_view candidate : candidates) {
      const std::string_view score = trimmed(candidate.substr(candidate.rfind(',') + 1));
      const auto stated =
          score.ends_with(']') ? parse_number(trimmed(score.substr(0, score.size() - 1))) : std::nullopt;
      const double position = parse_number(candidate.substr(0, candidate.find('['))).value_or(0);
      best = std::max(best, {stated.value_or(1.0 / candidates.size()), position});
    }
    least = std::min(least, best.first);
    if (best.second >= 1 && best.second <= sequence.size()) placed[best.second] = halves[1];
  }
  std::string modified(sequence);
  for (const auto& [position, name] : placed)
    modified.insert(static_cast<std::size_t>(position), fmt::format("({})", name));
  return {modified, least};
}

std::vector<Injection> mztab_injections(const Grid& grid, const MzTabSection& section) {
  std::map<std::string, std::string_view> metadata;
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    if (equals_ignoring_case(grid.cell(row, 0), "MTD"))
      metadata[folded(grid.cell(row, 1))] = grid.cell(row, 2);
  }
  const auto lookup = [&](std::string_view subject, std::string_view property) {
    const auto found = metadata.find(folded(fmt::format("{}{}", subject, property)));
    return std::string(found == metadata.end() ? "" : found->second);
  };
  std::map<std::string, std::string> conditions;
  for (std::size_t number = 1; number <= metadata.size(); ++number) {
    const std::string variable = fmt::format("study_variable[{}]", number);
    const std::string description =
        lookup(variable, "").empty() ? lookup(variable, "-description") : lookup(variable, "");
    if (description.empty()) continue;
    conditions[folded(variable)] = description;
    const std::string assays = lookup(variable, "-assay_refs");
    for (const std::string_view assay : split_terms(assays, ",|")) conditions[folded(assay)] = description;
  }
  std::vector<Injection> injections;
  injections.reserve(section.abundances.size());
  for (const auto& [column, name] : section.abundances) {
    injections.push_back(
        {name, lookup(lookup(name, "-ms_run_ref"), "-location"), {{"condition", conditions[folded(name)]}}});
  }
  return injections;
}

MassSpecReport read_section(const Grid& grid, const MzTabSection& section, const LoadOptions& options) {
  const QuantityTable& table = section.table;
  const ReportColumn sequence = table.column({"sequence"});
  const std::size_t subject = table.require({"accession", "chemical_name", "identifier"});
  const ReportColumn modifications = table.column({"modifications"});
  const ReportColumn charge = table.column({"charge"});
  const ReportColumn decoy =
      table.column({"opt_global_cv_MS:1002217_decoy_peptide", "opt_global_cv_PRIDE:0000303_decoy_hit"});
  MassSpecReport report{grid.file_name(), "mzTab"};
  for (Injection& injection : mztab_injections(grid, section)) report.add_injection(std::move(injection));
  check_table_size(grid, section.rows.size() * section.abundances.size());
  ExactNumbering numbers;
  for (const std::size_t row : section.rows) {
    const auto cell = [&](ReportColumn column) { return column ? grid.cell(row, *column) : ""; };
    // No cell of mzTab is empty, so a short row is a cut one.
    const bool is_short = grid.width(row) <= section.abundances.back().first && row + 1 == grid.rows();
    if (is_short || grid.row_is_cut(row)) refuse_cut_row(grid);
    grid.mark_read(row);
    Analyte analyte{std::string(cell(subject)),
                    means_missing(cell(subject)) ? "" : first_accession(cell(subject))};
    if (analyte.protein.empty()) analyte.name = cell(1);
    Fate fate = is_one_of(cell(decoy), {"1", "true"}) ? Fate::decoy : fate_of_protein(cell(subject));
    if (sequence) {
      const auto [modified, localisation] = modified_sequence(cell(sequence), cell(modifications));
      analyte.peptide = peptide_form(modified);
      analyte.name = fmt::format("{}/{}/{}", cell(sequence), cell(modifications), cell(charge));
      if (localisation < options.least_localisation) fate = std::max(fate, Fate::badly_localised);
    }
    const auto [number, is_new] = numbers.add(analyte.name);
    if (is_new) {
      report.analytes.push_back(analyte);
    } else if (analyte.protein < report.analytes[number].protein) {
      report.analytes[number] = analyte;
    }
    for (Index injection = 0; injection < section.abundances.size(); ++injection) {
      report.add_quantity(injection, number, grid.number(row, section.abundances[injection].first), fate);
    }
  }
  return report;
}

}  // namespace

bool is_mztab(const SourceFile& file) {
  constexpr std::size_t most_rows_above = 100;
  const Grid& grid = file.grids().front();
  for (std::size_t row = 0; row < std::min(grid.rows(), most_rows_above); ++row) {
    if (equals_ignoring_case(grid.cell(row, 0), "MTD")) return true;
  }
  return false;
}

MassSpecReport read_mztab(const SourceFile& file, const LoadOptions& options) {
  const Grid& grid = file.grids().front();
  std::optional<MassSpecReport> peptides;
  if (const auto section = find_section(grid, "PEH", "PEP")) peptides = read_section(grid, *section, options);
  if (peptides && std::ranges::any_of(peptides->analytes, &Analyte::is_modified)) return *std::move(peptides);
  if (const auto section = find_section(grid, "PRH", "PRT")) return read_section(grid, *section, options);
  if (peptides) return *std::move(peptides);
  if (const auto section = find_section(grid, "SMH", "SML")) return read_section(grid, *section, options);
  throw UnfinishedInput(
      "{}: no protein, peptide or small molecule has abundances. Export a quantification report.",
      file.name());
}

}  // namespace kinetrace
