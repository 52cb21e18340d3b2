#include "adapters/session/group_results.hpp"

#include <algorithm>

#include "adapters/session/shared_growth.hpp"
#include "lib/design/describe.hpp"

namespace kinetrace {
namespace {

bool is_plate(const Blueprint& blueprint) {
  return blueprint.plan.instrument == RunDescription::Instrument::plate_reader;
}

bool has_too_few_species(const Blueprint& blueprint) {
  return blueprint.species.size() < 3 + blueprint.repeated_species;
}

/// What the way of reading rules out; empty if nothing.
std::string caveat_of(const Blueprint& blueprint) {
  if (has_too_few_species(blueprint)) {
    return fmt::format(
        "With {} {}species the data cannot support a network: that takes at least three. The curves and "
        "forecasts stand.",
        blueprint.species.size() - blueprint.repeated_species,
        blueprint.repeated_species > 0 ? "distinct " : "");
  }
  if (std::ranges::count_if(blueprint.plan.signals, [](const Signal& signal) { return signal.floor > 0; }) <
      2)
    return {};
  return "The reporters of a well share its growth, its density and its background, which can link them "
         "without one acting on the other. An edge between them can be likely only if an input moved its "
         "source.";
}

}  // namespace

void fill_in(GroupResults& group, Results results, const Blueprint& blueprint) {
  const std::size_t species = blueprint.species.size();
  const bool lacks_network = has_too_few_species(blueprint) && is_plate(blueprint);
  const auto is_artefact = [&](Index source, Index target) {
    return source < species && (lacks_network || blueprint.unlinkable.contains(std::minmax(source, target)));
  };
  std::erase_if(results.edges, [&](const Edge& edge) { return is_artefact(edge.source, edge.target); });
  std::erase_if(results.couplings, [&](const Coupling& pair) {
    return blueprint.unlinkable.contains(std::minmax(pair.a, pair.b));
  });
  std::erase_if(group.edge_events,
                [&](const EdgeEvent& event) { return is_artefact(event.edge.source, event.edge.target); });
  std::erase_if(results.suggestions, [&](const Suggestion& idea) {
    return lacks_network || is_artefact(idea.source, idea.target);
  });
  if (const std::string caveat = caveat_of(blueprint); !caveat.empty())
    results.caveats.insert(results.caveats.begin(), caveat);
  for (const Suggestion& suggestion : results.suggestions)
    group.suggestion_texts.push_back(describe(suggestion, group.names));
  group.results = std::move(results);
  discount_shared_growth(blueprint.reporters_of_one_well, static_cast<Index>(species), group);
}

}  // namespace kinetrace
