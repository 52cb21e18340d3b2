#include "adapters/session/group_results.hpp"

#include <algorithm>

#include "adapters/tables/text.hpp"
#include "lib/effects/find_responses.hpp"
#include "lib/run/describe.hpp"

namespace kinetrace {

void fill_in(GroupResults& group, Results results, const Blueprint& blueprint) {
  std::erase_if(results.couplings, [&](const Coupling& pair) {
    return blueprint.unlinkable.contains(std::minmax(pair.a, pair.b));
  });
  if (blueprint.has_too_few_species()) {
    results.caveats.insert(
        results.caveats.begin(),
        fmt::format("With {} {}species the data cannot support a network: that takes at least three. The "
                    "curves and forecasts stand.",
                    blueprint.species.size() - blueprint.repeated_species,
                    blueprint.repeated_species > 0 ? "distinct " : ""));
  }
  for (const Suggestion& suggestion : results.suggestions)
    group.suggestion_texts.push_back(describe(suggestion, group.names));
  results.kinases = std::move(group.results.kinases);
  Validation& validation = results.validation;
  for (std::size_t place = 0; place < validation.conditions.size(); ++place)
    validation.conditions[place].name = describe_treatment(validation.treatments[place], group.names);
  for (std::size_t species = 0; species < validation.species.size(); ++species)
    validation.species[species].name = group.names.species[species];
  group.results = std::move(results);
}

bool compare_groups(std::span<GroupResults> groups, Workers& workers) {
  const auto is_control = [](const GroupResults& group) {
    constexpr std::array words{"wt",   "wildtype",  "control", "ctrl",    "parental",
                               "mock", "reference", "sictrl",  "scramble"};
    return std::ranges::count(words, folded(group.group)) > 0;
  };
  const auto named = std::ranges::find_if(groups, is_control);
  for (GroupResults& group : groups) {
    const GroupResults& reference = named == groups.end() ? groups.front() : *named;
    if (&group == &reference) continue;
    std::optional<Responses> found =
        find_differences(group.results.responses, reference.results.responses, workers);
    if (!found) return false;
    group.results.differences = std::move(*found);
    group.results.differences.versus = reference.group.empty() ? "no group" : reference.group;
  }
  for (GroupResults& group : groups) group.results.responses.study.reset();
  return true;
}

}  // namespace kinetrace
