#include "adapters/ontology/gene_ontology.hpp"

#include <array>

namespace kinetrace {
namespace {

/// Cuts off and returns the text up to the next `separator`.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), piece.size() + 1));
  return piece;
}

/// Calls `take(line, number)` for each line that is neither empty nor a comment.
template <class Take>
void each_ontology_line(const SourceFile& file, const Take& take) {
  const std::string text = decode_text(file.bytes(), file.name());
  std::string_view rest = text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    const std::string_view content = trimmed(line);
    if (!content.empty() && !content.starts_with('!')) take(line, number);
  }
}

std::string_view take_word(std::string_view& text) {
  text = trimmed(text);
  return take_until(text, ' ');
}

}  // namespace

Index Ontology::add(std::string_view term) {
  const Index index = terms.add(term);
  parents.resize(terms.size());
  return index;
}

Ontology read_obo(const SourceFile& file) {
  Ontology ontology;
  bool in_term = false;
  Index term = no_index;
  each_ontology_line(file, [&](std::string_view line, std::size_t number) {
    line = trimmed(line);
    if (line.starts_with('[')) {
      in_term = line.starts_with("[Term]");
      term = no_index;
    }
    const std::string_view tag = trimmed(take_until(line, ':'));
    const bool is_parent = tag == "is_a" || (tag == "relationship" && take_word(line) == "part_of");
    if (!in_term || !(is_parent || tag == "id" || tag == "alt_id")) return;
    const std::string_view id = take_word(line);
    if (id.empty() || (tag != "id" && term == no_index))
      throw InputError("{} line {}: an id is missing. Each [Term] must begin with its id.", file.name(),
                       number);
    const Index named = ontology.add(id);
    if (tag == "id") term = named;
    if (tag == "alt_id") ontology.parents[named].push_back(term);
    if (is_parent) ontology.parents[term].push_back(named);
  });
  if (ontology.terms.size() == 0)
    throw InputError("{}: no [Term] found. Give the ontology in OBO format, such as go-basic.obo.",
                     file.name());
  return ontology;
}

bool is_gaf(const SourceFile& file) {
  return file.name().ends_with(".gaf") ||
         contains_ignoring_case(file.bytes().substr(0, 4096), "!gaf-version");
}

void read_gaf(const SourceFile& file,
              const std::function<void(std::string_view, std::string_view, std::string_view)>& take) {
  each_ontology_line(file, [&](std::string_view line, std::size_t number) {
    std::array<std::string_view, 7> fields;
    for (std::string_view& field : fields) field = trimmed(take_until(line, '\t'));
    const auto [database, id, symbol, qualifier, term, reference, evidence] = fields;
    if (symbol.empty() || term.empty() || evidence.empty()) {
      throw InputError(
          "{} line {}: GAF needs a gene symbol, a term and evidence in tab-separated columns 3, 5 and 7.",
          file.name(), number);
    }
    if (!starts_ignoring_case(qualifier, "NOT") && evidence != "ND") take(symbol, reference, term);
  });
}

}  // namespace kinetrace
