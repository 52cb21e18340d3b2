#include "adapters/massspec/row_reader.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "adapters/massspec/peptides.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {

RowReader::RowReader(const QuantityTable& table, const AnalyteColumns& columns, const LoadOptions& options)
    : grid_(table.grid()), columns_(columns), options_(options) {
  report.file_name = grid_.file_name();
  if (columns.ion) report.level_column = table.header()[*columns.ion];
  need(columns.name);
  need({columns.protein, columns.gene, columns.genes_proteins, columns.modified_sequence, columns.site_list,
        columns.peptide_start, columns.residue, columns.position, columns.modification, columns.ion,
        columns.label, columns.decoy, columns.contaminant, columns.standard});
}

void RowReader::need(const std::vector<ReportColumn>& columns) {
  for (const ReportColumn& column : columns) needed_ = std::max(needed_, column ? *column + 1 : 0);
}

void RowReader::need(const QuantityColumns& quantity) {
  need({quantity.value, quantity.q_value, quantity.localisation, quantity.excluded,
        quantity.site_probabilities, quantity.required});
  for (const auto* list : {&quantity.other_q_values, &quantity.form_q_values})
    need(std::vector<ReportColumn>(list->begin(), list->end()));
}

bool RowReader::start_row(std::size_t row, std::size_t value) {
  row_ = row;
  grid_.first_cells(row, needed_, cells_);
  if (is_matrix) text_end_ = grid_.try_numbers(row, numbers_of_row_);
  read_name();
  if (name_.empty() || name_ == "-") {
    if (!grid_.try_number(row, value)) return false;
    throw InputError("{}: the row names no analyte.", grid_.place(row));
  }
  find_analyte();
  row_fate_ = known_[analyte_].fate;
  if (is_marked(columns_.standard)) row_fate_ = std::max(row_fate_, Fate::standard);
  if (is_marked(columns_.contaminant)) row_fate_ = std::max(row_fate_, Fate::contaminant);
  if (is_marked(columns_.decoy)) row_fate_ = Fate::decoy;
  return true;
}

void RowReader::add_quantity(Index injection, const QuantityColumns& columns) {
  Fate fate = is_marked(columns.excluded) ? Fate::excluded_by_report : Fate::kept;
  if (columns.required && !is_marked(columns.required)) fate = Fate::excluded_by_report;
  if (fails_q_values(columns)) fate = Fate::above_q_value;
  if (known_[analyte_].is_modified && is_badly_localised(columns)) fate = Fate::badly_localised;
  double value = score(columns.value);
  for (const std::size_t column : columns.shares) {
    if (const double share = score(column); share > 0) value = std::fmax(value, 0) + share;
  }
  report.add_quantity(injection, analyte_, value, std::max(fate, row_fate_));
}

bool RowReader::fails_q_values(const QuantityColumns& columns) {
  const auto fails = [&](std::size_t column) { return score(column) > options_.most_q_value; };
  return (columns.q_value && fails(*columns.q_value)) || std::ranges::any_of(columns.other_q_values, fails) ||
         (known_[analyte_].is_modified && std::ranges::any_of(columns.form_q_values, fails));
}

bool RowReader::is_badly_localised(const QuantityColumns& columns) {
  if (columns.localisation) return score(*columns.localisation) < options_.least_localisation;
  return columns.site_probabilities &&
         least_site_probability(cell(columns.site_probabilities), known_[analyte_].phosphates) <
             options_.least_localisation;
}

void RowReader::add_quantities(std::span<const QuantityColumns> quantities) {
  for (Index injection = 0; injection < quantities.size(); ++injection) {
    const QuantityColumns& columns = quantities[injection];
    if (columns.excluded || columns.q_value || columns.localisation || columns.site_probabilities ||
        !columns.shares.empty()) {
      add_quantity(injection, columns);
    } else {
      report.add_quantity(injection, analyte_, score(columns.value), row_fate_);
    }
  }
}

void RowReader::read_name() {
  name_.clear();
  bool is_after_precursor = false;
  for (const ReportColumn& column : columns_.name) {
    const std::string_view part = cell(column);
    if (part.empty()) continue;
    if (columns_.is_name_short) {
      if (column == columns_.label ? equals_ignoring_case(part, "light") : is_after_precursor) continue;
      is_after_precursor = column == columns_.ion && starts_ignoring_case(part, "precursor");
    }
    if (!name_.empty()) name_ += '/';
    name_ += part;
  }
}

inline double RowReader::score(std::size_t column) {
  if (is_matrix && column >= numbers_of_row_.size()) return no_value;
  if (is_matrix && (column >= text_end_ || !std::isnan(numbers_of_row_[column])))
    return numbers_of_row_[column];
  return score_of_text(column);
}

/// Spectronaut writes words for what it left out or took from another run.
double RowReader::score_of_text(std::size_t column) {
  if (column >= cells_.size()) grid_.first_cells(row_, std::max(needed_, grid_.width(row_)), cells_);
  const std::string_view text = cells_[column];
  if (text.empty()) return no_value;
  if (const auto number = grid_.try_number(text)) return *number;
  return means_missing(text) || is_one_of(text, {"Filtered", "Profiled"}) ? no_value
                                                                          : grid_.number(row_, column);
}

bool RowReader::is_marked(ReportColumn column) const {
  const std::string_view text = cell(column);
  return !text.empty() && !is_one_of(text, {"false", "0", "no", "f", "falsch", "faux"}) &&
         !means_missing(text);
}

/// Reports list analytes in the same order for each run, so the next is mostly known without a search. A
/// peptide listed under several proteins goes to the first in the alphabet, in whatever order they come.
void RowReader::find_analyte() {
  const Index last = analyte_;
  bool is_new = false;
  if (!known_.empty()) analyte_ = known_[last].next;
  if (known_.empty() || known_[analyte_].name != name_) std::tie(analyte_, is_new) = numbers_.add(name_);
  if (!is_new && columns_.numbers_repeats) {
    name_ += fmt::format(" ({})", ++known_[analyte_].rows);
    std::tie(analyte_, is_new) = numbers_.add(name_);
  }
  const std::string_view proteins = cell(columns_.protein);
  if (is_new) {
    report.analytes.emplace_back();
    known_.emplace_back();
  }
  known_[last].next = analyte_;
  KnownAnalyte& known = known_[analyte_];
  if (!is_new && proteins >= known.proteins) return;
  Analyte& analyte = report.analytes[analyte_] = read_analyte();
  const Fate fate = std::max(read_fate(), columns_.complete ? columns_.complete(row_, analyte) : Fate::kept);
  read_gene(analyte);
  known = {name_, std::string(proteins), known.next,
           fate,  analyte.is_modified(), static_cast<std::uint8_t>(count_phosphates(analyte.peptide))};
}

Fate RowReader::read_fate() const {
  const Fate fate = fate_of_protein(cell(columns_.protein));
  const bool is_other = columns_.modification && is_artefact(cell(columns_.modification));
  return is_other ? std::max(fate, Fate::other_modification) : fate;
}

/// A position belongs to one protein, and so must the gene that it is named by.
void RowReader::read_gene(Analyte& analyte) const {
  const std::string_view genes = cell(columns_.gene);
  if (means_missing(genes)) return;
  analyte.gene = first_of_list(genes);
  const auto listed = split_list(genes);
  if (std::ranges::count(listed, listed[0]) == std::ssize(listed)) return;
  const auto proteins = split_list(cell(columns_.genes_proteins));
  const auto own = std::ranges::find(proteins, analyte.protein, first_accession);
  if (proteins.size() == listed.size() && own != proteins.end()) {
    analyte.gene = listed[own - proteins.begin()];
  } else if (analyte.protein.empty() && !analyte.sites.empty()) {
    analyte.gene = genes;
  } else {
    analyte.is_gene_doubtful = true;
  }
}

Analyte RowReader::read_analyte() const {
  Analyte analyte{name_, first_accession(cell(columns_.protein)), "",
                  peptide_form(cell(columns_.modified_sequence))};
  if (means_missing(analyte.protein)) analyte.protein.clear();
  if (columns_.position) {
    std::string position(first_of_list(cell(columns_.position)));
    // "S_12" is one site, and "S12_T15" two.
    if (position.size() > 2 && is_letter(position[0]) && position[1] == '_') position.erase(1, 1);
    const auto number = parse_number(position);
    analyte.sites =
        fmt::format("{}{}{}", number ? cell(columns_.residue) : "",
                    number ? fmt::format("{}", *number) : position, site_ending(cell(columns_.modification)));
  } else if (analyte.is_modified()) {
    analyte.sites = sites_from_list(analyte.peptide, cell(columns_.site_list));
    if (const auto owner = protein_of_list(cell(columns_.site_list));
        !owner.empty() && !analyte.sites.empty())
      analyte.protein = first_accession(owner);
    if (analyte.sites.empty())
      analyte.sites = sites_from_start(analyte.peptide, cell(columns_.peptide_start));
  }
  analyte.is_precursor = starts_ignoring_case(cell(columns_.ion), "precursor");
  analyte.is_heavy = is_one_of(cell(columns_.label), {"heavy", "H"});
  return analyte;
}

}  // namespace kinetrace
