// Drugs, readouts and forbidden edges.
#include "adapters/session/plan_knowledge.hpp"

#include <algorithm>
#include <unordered_set>

#include "adapters/settings/suggest.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// An input by its whole name, or by what follows one of the prefixes.
Index find_input(const NameIndex& inputs, const std::string& name,
                 std::initializer_list<const char*> prefixes) {
  for (const char* prefix : prefixes) {
    if (const Index input = inputs.find(prefix + name); input != no_index) return input;
  }
  return inputs.find(name);
}

/// No error, since a live run learns of an input only when it is first added.
void note_unknown_input(std::string_view key, std::string_view name, Blueprint& blueprint) {
  if (blueprint.notes.size() >= most_name_notes) return;
  blueprint.notes.push_back(
      fmt::format("The setting {} names the input \"{}\", which this run has not used.{}", key, name,
                  suggest_name(name, blueprint.input_names)));
}

/// A drug's target is measured, or else the prior says what lies below it.
void check_drug_targets(const Ledger& ledger, const Proteins& proteins, Blueprint& blueprint) {
  const Settings& settings = ledger.settings();
  if (settings.knowledge.drugs.empty()) return;
  std::unordered_set<std::string> regulators;
  for (const NamedEdge& edge : settings.prior) regulators.insert(in_lower_case(edge.source));
  for (const KnowledgeSettings::Drug& drug : settings.knowledge.drugs) {
    if (!drug.targets) continue;
    for (const std::string& target : *drug.targets) {
      if (proteins.find(target).empty() && !regulators.contains(in_lower_case(target))) {
        report_unknown(fmt::format("drugs.{}.targets", drug.name), target, blueprint.species, ledger,
                       blueprint.notes);
      }
    }
  }
}

void set_targets(Index index, const std::vector<std::string>& names, const Proteins& proteins,
                 Blueprint& blueprint) {
  std::set<Index> targets;
  for (const std::string& name : names) {
    for (const Index species : proteins.find(name)) targets.insert(species);
  }
  if (targets.empty()) return;
  Input& input = blueprint.inputs[index];
  input.lowers_targets = !blueprint.substrates.empty();
  if (targets.size() == 1) {
    input.blocks = *targets.begin();
  } else {
    input.blocks_several = *blueprint.target_lists.emplace_back(
        std::make_shared<const std::vector<Index>>(targets.begin(), targets.end()));
  }
  const std::string& name = blueprint.input_names[index];
  if (targets.size() == 1 && proteins.is_species(subject_of(name))) return;
  std::vector<std::string> blocked;
  blocked.reserve(targets.size());
  for (const Index species : targets) blocked.push_back(blueprint.species[species]);
  if (blueprint.notes.size() < most_name_notes)
    blueprint.notes.push_back(fmt::format("{} blocks {}.", name, list_some(blocked)));
}

/// A species named "A/B" beside the species A and B is their ratio.
void unlink_ratios_from_parts(Blueprint& blueprint) {
  const NameIndex index(blueprint.species);
  std::vector<std::string> ratios;
  for (Index ratio = 0; ratio < blueprint.species.size(); ++ratio) {
    const std::string_view name = blueprint.species[ratio];
    const std::size_t slash = name.find('/');
    if (slash == std::string_view::npos) continue;
    const Index numerator = index.find(trimmed(name.substr(0, slash)));
    const Index denominator = index.find(trimmed(name.substr(slash + 1)));
    if (numerator == no_index || denominator == no_index) continue;
    blueprint.unlinkable.insert(std::minmax(ratio, numerator));
    blueprint.unlinkable.insert(std::minmax(ratio, denominator));
    ratios.emplace_back(name);
  }
  if (!ratios.empty())
    blueprint.notes.push_back(fmt::format("A ratio is never linked to its parts: {}.", list_some(ratios)));
}

void plan_facts(const Ledger& ledger, const Proteins& proteins, Blueprint& blueprint) {
  const bool lacks_network = blueprint.plan.instrument == RunDescription::Instrument::plate_reader &&
                             blueprint.has_too_few_species();
  std::vector<SpeciesFacts>& facts = blueprint.facts;
  facts.assign(blueprint.species.size(), {.readout = lacks_network});
  for (const std::string& name : ledger.settings().knowledge.readouts) {
    const std::vector<Index> readouts = proteins.find(name);
    if (readouts.empty()) report_unknown("readouts", name, blueprint.species, ledger, blueprint.notes);
    for (const Index species : readouts) facts[species].readout = true;
  }
  for (std::size_t species = 0; species < facts.size(); ++species) {
    const std::string& name = blueprint.species[species];
    facts[species].undruggable = names_reporter(name) || is_reported_site(name, blueprint);
  }
  for (Index protein = 0; protein < proteins.sites().size(); ++protein) {
    if (proteins.sites()[protein].size() < 2) continue;
    for (const Index species : proteins.sites()[protein]) facts[species].protein = protein;
  }
  if (std::ranges::none_of(facts, [](const SpeciesFacts& of) {
        return of.readout || of.undruggable || of.protein != no_index;
      }))
    facts.clear();
}

void plan_forbidden(const Ledger& ledger, const Proteins& proteins, Blueprint& blueprint) {
  for (const auto& [a, b] : blueprint.unlinkable)
    blueprint.forbidden.insert(blueprint.forbidden.end(), {{a, b}, {b, a}});
  const NameIndex inputs(blueprint.input_names);
  for (const NamedEdge& edge : ledger.settings().knowledge.forbidden) {
    std::vector<Index> sources = proteins.find(edge.source);
    if (const Index input = find_input(inputs, edge.source, {"stim:", "inhibit:"});
        sources.empty() && input != no_index)
      sources = {static_cast<Index>(blueprint.species.size()) + input};
    if (sources.empty() && (edge.source.starts_with("stim:") || edge.source.starts_with("inhibit:"))) {
      note_unknown_input("forbidden", edge.source, blueprint);
    } else if (sources.empty()) {
      report_unknown("forbidden", edge.source, blueprint.species, ledger, blueprint.notes);
    }
    const std::vector<Index> targets = proteins.find(edge.target);
    if (targets.empty()) report_unknown("forbidden", edge.target, blueprint.species, ledger, blueprint.notes);
    if (blueprint.forbidden.size() + sources.size() * targets.size() > named_edge_limit) {
      throw InputError(
          "The setting forbidden comes to more than {} edges, the limit. List species that drive nothing in "
          "readouts.",
          named_edge_limit);
    }
    for (const Index source : sources) {
      for (const Index target : targets) blueprint.forbidden.push_back({source, target});
    }
  }
}

}  // namespace

InhibitedNames plan_drugs(const Ledger& ledger, const Proteins& proteins, Blueprint& blueprint) {
  InhibitedNames inhibited;
  for (const std::string& name : blueprint.input_names) {
    const bool inhibits = name.starts_with("inhibit:");
    blueprint.inputs.push_back({inhibits ? Input::Kind::inhibitor : Input::Kind::stimulus});
    inhibited.emplace_back(inhibits ? 1 : 0, std::string(subject_of(name)));
  }
  const NameIndex inputs(blueprint.input_names);
  for (const KnowledgeSettings::Drug& drug : ledger.settings().knowledge.drugs) {
    const Index input = find_input(inputs, drug.name, {"inhibit:", "stim:"});
    if (input == no_index) {
      note_unknown_input("drugs", drug.name, blueprint);
      continue;
    }
    blueprint.inputs[input].beforehand = drug.beforehand;
    if (!drug.targets) continue;
    if (blueprint.inputs[input].kind != Input::Kind::inhibitor) {
      throw InputError(
          "The setting drugs.{0}.targets names what {1} blocks, but that is a stimulus. Name the input "
          "inhibit:{2}, with the share blocked as its level.",
          drug.name, blueprint.input_names[input], subject_of(blueprint.input_names[input]));
    }
    inhibited[input] = *drug.targets;
  }
  check_drug_targets(ledger, proteins, blueprint);
  for (Index input = 0; input < inhibited.size(); ++input)
    set_targets(input, inhibited[input], proteins, blueprint);
  return inhibited;
}

void plan_ruled_out(const Ledger& ledger, const Proteins& proteins, Blueprint& blueprint) {
  unlink_ratios_from_parts(blueprint);
  plan_facts(ledger, proteins, blueprint);
  plan_forbidden(ledger, proteins, blueprint);
}

}  // namespace kinetrace
