#include "adapters/session/proteins.hpp"

#include <algorithm>

#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// Takes one residue, such as "S473", "pT308" or "Tyr1068", off the front.
bool take_residue(std::string_view& text) {
  std::string_view rest = text;
  if (rest.starts_with('p') || rest.starts_with('P')) rest.remove_prefix(1);
  for (const std::string_view amino_acid : {"Ser", "Thr", "Tyr", "S", "T", "Y"}) {
    if (!rest.starts_with(amino_acid)) continue;
    rest.remove_prefix(amino_acid.size());
    const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
    if (digits == 0 || digits > 5 || rest.front() == '0') return false;
    text = rest.substr(digits);
    return true;
  }
  return false;
}

bool is_residues(std::string_view text) {
  while (take_residue(text)) {
    if (text.empty()) return true;
    if (std::string_view("_/;,+ .-").find(text.front()) != std::string_view::npos) text.remove_prefix(1);
  }
  return false;
}

}  // namespace

std::string_view protein_of_site(std::string_view name) {
  // No list of residues is longer, and a bound keeps the work linear in the name.
  constexpr std::size_t longest_suffix = 100;
  for (std::size_t at = std::max(name.size(), longest_suffix + 1) - longest_suffix; at + 1 < name.size();
       ++at) {
    // After any other mark than "_" it takes a "p": "ribosomal protein S6" is no site.
    const bool parts = name[at] == '_' || (name[at + 1] == 'p' &&
                                           std::string_view(" .-").find(name[at]) != std::string_view::npos);
    if (parts && is_residues(name.substr(at + 1))) return name.substr(0, at);
  }
  return {};
}

std::vector<std::string> site_keys(std::string_view name) {
  const std::vector<std::string_view> words = words_of(name);
  std::vector<std::string> keys;
  std::string protein;
  for (std::size_t word = 1; word < words.size(); ++word) {
    if (!is_residues(words[word])) continue;
    if (keys.empty()) protein = in_lower_case({words.front().begin(), words[word - 1].end()});
    for (std::string_view rest = words[word], residue = rest; take_residue(rest); residue = rest) {
      residue.remove_suffix(rest.size());
      if (lower_case(residue.front()) == 'p') residue.remove_prefix(1);
      keys.push_back(fmt::format("{}_{}{}", protein,
                                 residue.starts_with("Tyr") ? 'y' : lower_case(residue.front()),
                                 residue.substr(residue.find_first_of("123456789"))));
    }
  }
  if (keys.empty()) keys.push_back(in_lower_case(name));
  return keys;
}

bool is_reported_site(std::string_view species, const Blueprint& blueprint) {
  return blueprint.plan.instrument == RunDescription::Instrument::mass_spectrometer &&
         (species.find("(ph)") != std::string_view::npos || !protein_of_site(species).empty());
}

Proteins::Proteins(const Ledger& ledger, Blueprint& blueprint) : species_(blueprint.species) {
  std::vector<Index> owners(blueprint.species.size(), no_index);
  add_listed(ledger, blueprint, owners);
  if (ledger.settings().knowledge.recognise_sites) add_recognised(blueprint, owners);
  sites_.resize(names_.size());
  for (Index species = 0; species < owners.size(); ++species) {
    if (owners[species] != no_index) sites_[owners[species]].push_back(species);
  }
  std::vector<std::string> with_several;
  for (Index protein = 0; protein < sites_.size(); ++protein) {
    if (sites_[protein].size() > 1) with_several.push_back(names_[protein]);
  }
  if (with_several.empty()) return;
  blueprint.notes.push_back(fmt::format("Sites of one protein are never linked to each other: those of {}.",
                                        list_some(sorted_names(std::move(with_several)))));
}

Index Proteins::number_of(std::string_view protein) {
  const auto [entry, added] = numbers_.try_emplace(in_lower_case(protein), static_cast<Index>(names_.size()));
  if (added) names_.emplace_back(protein);
  return entry->second;
}

void Proteins::add_listed(const Ledger& ledger, Blueprint& blueprint, std::vector<Index>& owners) {
  for (const KnowledgeSettings::Protein& listed : ledger.settings().knowledge.proteins) {
    const Index protein = number_of(listed.name);
    for (const std::string& site : listed.sites) {
      const Index species = species_.find(site);
      if (species == no_index) {
        report_unknown("proteins." + listed.name, site, blueprint.species, ledger, blueprint.notes);
      } else if (owners[species] != no_index && owners[species] != protein) {
        throw InputError("The setting proteins gives \"{}\" to both {} and {}. Keep it under one.", site,
                         names_[owners[species]], listed.name);
      } else {
        owners[species] = protein;
      }
    }
  }
}

// A protein that the settings list has those sites and no others.
void Proteins::add_recognised(const Blueprint& blueprint, std::vector<Index>& owners) {
  const std::size_t listed = names_.size();
  for (Index species = 0; species < owners.size(); ++species) {
    const std::string_view name = protein_of_site(blueprint.species[species]);
    if (owners[species] != no_index || name.empty()) continue;
    if (const Index protein = number_of(name); protein >= listed) owners[species] = protein;
  }
  for (auto protein = static_cast<Index>(listed); protein < names_.size(); ++protein) {
    const Index total = species_.find(names_[protein]);
    if (total != no_index && owners[total] == no_index) owners[total] = protein;
  }
}

std::vector<Index> Proteins::find(std::string_view name) const {
  const auto protein = numbers_.find(in_lower_case(name));
  if (protein != numbers_.end() && !sites_[protein->second].empty()) return sites_[protein->second];
  const Index species = species_.find(name);
  return species == no_index ? std::vector<Index>() : std::vector{species};
}

}  // namespace kinetrace
