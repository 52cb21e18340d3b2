#pragma once
// What the user knows beforehand, as the engine's indices. The parts of plan_experiment, in their order.
#include "adapters/session/proteins.hpp"

namespace kinetrace {

/// "EGF" for "stim:EGF".
inline std::string_view subject_of(std::string_view action) { return action.substr(action.find(':') + 1); }

/// For each input, the names of what it inhibits: species, proteins, or nodes that are not measured.
using InhibitedNames = std::vector<std::vector<std::string>>;

/// Makes the inputs from their names and the settings' drugs.
InhibitedNames plan_drugs(const Ledger& ledger, const Proteins& proteins, Blueprint& blueprint);
/// Readouts, sites of one protein and forbidden edges: those of the settings, and those that the way of
/// reading rules out.
void plan_ruled_out(const Ledger& ledger, const Proteins& proteins, Blueprint& blueprint);
void plan_prior(const Ledger& ledger, const Proteins& proteins, const InhibitedNames& inhibited,
                Blueprint& blueprint);

/// Of the prior and of the forbidden edges, once each protein has become its sites.
inline constexpr std::size_t named_edge_limit = 2'000'000;

}  // namespace kinetrace
