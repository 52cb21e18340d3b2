#pragma once
// The notations of proteins, modified peptides and sites.
#include "adapters/massspec/report.hpp"

namespace kinetrace {

/// The first of a list such as "sp|P00533|EGFR_HUMAN;sp|..." as "P00533".
std::string first_accession(std::string_view proteins);
std::string_view first_of_list(std::string_view list);
/// At its semicolons.
std::vector<std::string_view> split_list(std::string_view list);

/// Decoy, contaminant, standard or kept, by the prefixes that search engines and databases use.
Fate fate_of_protein(std::string_view proteins);

/// Whether a modification comes from preparing or labelling the sample, as oxidation does.
bool is_artefact(std::string_view modification);

/// Any notation of a modified sequence as "PEPS(ph)IDE", without artefacts.
std::string peptide_form(std::string_view modified_sequence);

std::size_t count_phosphates(std::string_view form);
/// Of the `sites` likeliest in a sequence such as "AS(0.9)T(0.1)K"; 1 if it gives none.
double least_site_probability(std::string_view sequence, std::size_t sites);

/// What follows a site's position in its name: nothing for a phosphate, and "(Acetyl)" for "Acetyl (K)".
std::string site_ending(std::string_view modification);

/// "P00533" from "[P00533:S12,T15]"; empty if the list names no protein.
std::string_view protein_of_list(std::string_view list);
/// The sites of a peptide's form as "S12_T15", from a list such as "(S12,M13,T15);(S40)" or
/// "[P00533:S12,T15]".
std::string sites_from_list(std::string_view form, std::string_view list);
/// The same, from the position of its first residue in the protein.
std::string sites_from_start(std::string_view form, std::string_view start);

}  // namespace kinetrace
