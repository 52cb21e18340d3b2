#include "adapters/session/group_results.hpp"

#include <algorithm>

#include "lib/design/describe.hpp"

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
  Validation& validation = results.validation;
  for (std::size_t place = 0; place < validation.conditions.size(); ++place)
    validation.conditions[place].name = describe_treatment(validation.treatments[place], group.names);
  for (std::size_t species = 0; species < validation.species.size(); ++species)
    validation.species[species].name = group.names.species[species];
  group.results = std::move(results);
}

}  // namespace kinetrace
