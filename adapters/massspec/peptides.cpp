#include "adapters/massspec/peptides.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "adapters/tables/text.hpp"
#include "lib/core/quantile.hpp"

namespace kinetrace {
namespace {

bool is_residue(char letter) { return letter >= 'A' && letter <= 'Z'; }

/// Whether the text is a mass near one of these, with or without decimals.
bool is_mass_of(std::string_view text, std::initializer_list<double> masses) {
  auto mass = parse_number(text);
  if (!mass) mass = parse_number(text, ',');
  return mass && std::ranges::any_of(masses, [&](double each) { return std::abs(*mass - each) < 0.2; });
}

bool is_phosphate(std::string_view modification) {
  return is_one_of(modification,
                   {"ph", "p", "pho", "UniMod:21", "MOD:00046", "MOD:00047", "MOD:00048", "MOD:00696"}) ||
         starts_ignoring_case(modification, "phos") || is_mass_of(modification, {79.97, 167, 181.01, 243.03});
}

/// Takes "(Oxidation (M))" or "[+16]" from the front of the text, and returns its inside.
std::string_view take_bracketed(std::string_view& text) {
  int depth = 0;
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    if (text[end] == '(' || text[end] == '[' || text[end] == '{') ++depth;
    if ((text[end] == ')' || text[end] == ']' || text[end] == '}') && --depth == 0) break;
  }
  const std::string_view inside = text.substr(1, end - 1);
  text.remove_prefix(std::min(end + 1, text.size()));
  return inside;
}

/// Calls `take` with each modified residue of a form, its position from 0, and the modification.
template <class Take>
void for_each_site(std::string_view form, const Take& take) {
  char residue = 0;
  for (int position = -1; !form.empty();) {
    if (form[0] == '(') {
      take(residue, position, take_bracketed(form));
    } else {
      residue = form[0];
      ++position;
      form.remove_prefix(1);
    }
  }
}

}  // namespace

std::string_view first_of_list(std::string_view list) { return trimmed(list.substr(0, list.find(';'))); }

std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> items;
  for (; !list.empty(); list.remove_prefix(std::min(list.find(';'), list.size() - 1) + 1))
    items.push_back(first_of_list(list));
  return items;
}

std::string first_accession(std::string_view proteins) {
  const std::string_view protein = first_of_list(proteins);
  const std::size_t bar = protein.find('|');
  const std::size_t second_bar = protein.find('|', bar + 1);
  return std::string(second_bar == protein.npos ? protein : protein.substr(bar + 1, second_bar - bar - 1));
}

Fate fate_of_protein(std::string_view proteins) {
  const std::string_view protein = first_of_list(proteins);
  const std::string_view accession = protein.substr(protein.find('|') + 1);
  const auto starts = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
      return starts_ignoring_case(protein, prefix) || starts_ignoring_case(accession, prefix);
    });
  };
  // REV_HV1H2 is a real protein.
  if (protein.starts_with("rev_") || starts({"REV__", "decoy", "reverse_", "XXX_"})) return Fate::decoy;
  if (starts({"CON_", "cont_", "contam", "cRAP-", "cRAP_"})) return Fate::contaminant;
  if (starts({"Biognosys", "iRT_", "iRT-"}) || protein == "iRT") return Fate::standard;
  return Fate::kept;
}

bool is_artefact(std::string_view modification) {
  static constexpr std::array<std::string_view, 11> names = {
      "oxi", "carbamido", "deamid", "label", "silac", "tmt", "itraq", "mtraq", "gln->", "glu->", "pyro"};
  return std::ranges::any_of(
             names, [&](std::string_view name) { return starts_ignoring_case(modification, name); }) ||
         contains_ignoring_case(modification, "N-term") ||
         is_one_of(modification, {"Lys4", "Lys6", "Lys8", "Arg6", "Arg10"}) ||
         is_one_of(modification,
                   {"ox", "cam", "de", "UniMod:4", "UniMod:35", "UniMod:7", "UniMod:27", "UniMod:28",
                    "UniMod:188", "UniMod:259", "UniMod:267", "UniMod:737", "UniMod:2016"}) ||
         is_mass_of(modification,
                    {15.99, 57.02, 0.98, -17.03, -18.01, 6.02, 8.01, 10.01, 229.16, 304.21, 147.04, 160.03});
}

std::string peptide_form(std::string_view modified_sequence) {
  std::string form;
  std::string_view rest = modified_sequence;
  while (!rest.empty()) {
    const char letter = rest[0];
    if (letter == '(' || letter == '[' || letter == '{') {
      const std::string_view modification = take_bracketed(rest);
      // What stands before the first residue is a modification of the terminus, which is no site.
      if (form.empty()) continue;
      if (is_phosphate(modification)) {
        form += "(ph)";
      } else if (!is_artefact(modification)) {
        form += fmt::format("({})", modification);
      }
      continue;
    }
    rest.remove_prefix(1);
    if (letter == 'p' && !rest.empty() && std::string_view("STY").find(rest[0]) != rest.npos) {
      form += fmt::format("{}(ph)", rest[0]);
      rest.remove_prefix(1);
    } else if (letter == '_' && rest.starts_with('.')) {
      break;  // Spectronaut's charge follows.
    } else if (is_residue(letter)) {
      form += letter;
    } else if (letter != '_' && letter != '.' && letter != '-' && letter != 'n') {
      // A name of the user's own, or a notation that is not known: nothing is merged with it.
      return std::string(modified_sequence);
    }
  }
  return form;
}

std::size_t count_phosphates(std::string_view form) {
  std::size_t count = 0;
  for_each_site(form,
                [&](char, int, std::string_view modification) { count += modification == "ph" ? 1 : 0; });
  return count;
}

double least_site_probability(std::string_view sequence, std::size_t sites) {
  std::vector<double> probabilities;
  for_each_site(sequence, [&](char residue, int, std::string_view text) {
    // FragPipe lists the places of other modifications beside those of the phosphates.
    if (residue == 'S' || residue == 'T' || residue == 'Y')
      probabilities.push_back(parse_ungrouped(text).value_or(0));
  });
  if (sites == 0 || probabilities.size() < sites) return 1;
  return select_rank(probabilities, probabilities.size() - sites);
}

std::string site_ending(std::string_view modification) {
  if (modification.empty() || is_phosphate(modification)) return {};
  return fmt::format("({})", modification.substr(0, modification.find(" (")));
}

std::string_view protein_of_list(std::string_view list) {
  const std::size_t colon = first_of_list(list).rfind(':');
  return list.starts_with('[') && colon != list.npos ? list.substr(1, colon - 1) : std::string_view();
}

std::string sites_from_list(std::string_view form, std::string_view list) {
  std::string residues;
  std::vector<std::string> endings;
  for_each_site(form, [&](char residue, int, std::string_view modification) {
    residues += residue;
    endings.push_back(site_ending(modification));
  });
  list = list.substr(0, list.find_first_of(";)]"));
  list.remove_prefix(list.find_last_of(":([") + 1);
  std::string sites;
  std::size_t found = 0;
  while (!list.empty() && found < residues.size()) {
    const std::string_view site = trimmed(list.substr(0, list.find(',')));
    if (site.starts_with(residues[found])) {
      sites += fmt::format("{}{}{}", found == 0 ? "" : "_", site, endings[found]);
      ++found;
    }
    list.remove_prefix(std::min(list.find(','), list.size() - 1) + 1);
  }
  return found == residues.size() ? sites : "";
}

std::string sites_from_start(std::string_view form, std::string_view start) {
  const auto first = parse_number(start.substr(0, start.find_first_of(";,")));
  std::string sites;
  if (!first) return sites;
  for_each_site(form, [&](char residue, int position, std::string_view modification) {
    sites += fmt::format("{}{}{}{}", sites.empty() ? "" : "_", residue, *first + position,
                         site_ending(modification));
  });
  return sites;
}

}  // namespace kinetrace
