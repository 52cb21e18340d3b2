#pragma once
// Which species are sites of one protein.
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "adapters/session/blueprint.hpp"

namespace kinetrace {

/// "AKT" for "AKT_pS473" and "MAPK1" for "MAPK1_T185_Y187". Empty unless the name plainly ends in residues.
std::string_view protein_of_site(std::string_view name);

/// What a name has in common with other spellings of its sites: "mapk1_t185" and "mapk1_y187" for
/// "MAPK1_T185_Y187", "Mapk1(pThr185;pTyr187)" and the like. Any other name is its own key, in lower case.
std::vector<std::string> site_keys(std::string_view name);

/// Whether a species is a phosphosite or phosphopeptide that a mass spectrometer saw. Unlike the site that an
/// antibody is chosen for, it does not stand for its protein's activity.
bool is_reported_site(std::string_view species, const Blueprint& blueprint);

/// The proteins that the settings list, and those that the species' names show.
class Proteins {
 public:
  /// `blueprint.species` must be settled. Notes go into the blueprint. Throws InputError.
  Proteins(const Ledger& ledger, Blueprint& blueprint);

  /// The species that a name stands for: all sites of a protein, or else the one species. Empty if neither.
  std::vector<Index> find(std::string_view name) const;
  bool is_species(std::string_view name) const { return species_.find(name) != no_index; }
  /// Each protein's species, rising. A species that is named after the protein itself is among them.
  std::span<const std::vector<Index>> sites() const { return sites_; }

 private:
  Index number_of(std::string_view protein);
  void add_listed(const Ledger& ledger, Blueprint& blueprint, std::vector<Index>& owners);
  void add_recognised(const Blueprint& blueprint, std::vector<Index>& owners);

  NameIndex species_;
  /// By name in lower case.
  std::unordered_map<std::string, Index> numbers_;
  std::vector<std::string> names_;
  std::vector<std::vector<Index>> sites_;
};

}  // namespace kinetrace
