#include "adapters/session/group_results.hpp"

#include <algorithm>

#include "adapters/session/proteins.hpp"
#include "adapters/tables/text.hpp"
#include "lib/core/quantile.hpp"
#include "lib/effects/find_responses.hpp"
#include "lib/run/describe.hpp"
#include "lib/run/number_words.hpp"

namespace kinetrace {
namespace {

/// Names the first few sets of species that cannot be told apart.
std::string alike_caveat(std::span<const std::vector<Index>> sets, const Names& names) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> lists;
  for (const std::vector<Index>& set : sets.first(std::min(sets.size(), most_named))) {
    std::vector<std::string> members(set.size());
    std::ranges::transform(set, members.begin(), [&](Index member) { return names.source(member); });
    lists.push_back(list_some(members));
  }
  if (sets.size() > most_named)
    lists.push_back(fmt::format("and further sets ({})", sets.size() - most_named));
  return fmt::format(
      "Some species move almost exactly alike (a correlation of 0.99 or more), so these data can hardly tell "
      "which of them drives a target: {}.",
      fmt::join(lists, "; "));
}

/// Clusters that have the same label get the median time at which their members reach half of their peak.
void tell_clusters_apart(Responses& responses, const Names& names) {
  const std::vector<ResponseCluster> plain = responses.clusters;
  for (Index cluster = 0; cluster < plain.size(); ++cluster) {
    if (std::ranges::count(plain, plain[cluster].label, &ResponseCluster::label) < 2) continue;
    std::vector<double> onsets;
    double start = -HUGE_VAL;
    for (const ResponseRow& row : responses.responders()) {
      if (row.cluster != cluster || std::isnan(row.onset)) continue;
      onsets.push_back(row.onset);
      start = std::max(start, responses.treatments[row.treatment].start);
    }
    if (onsets.empty()) continue;
    std::ranges::sort(onsets);
    responses.clusters[cluster].label += fmt::format(
        " (half of the peak at {})", rough_time_in_words(quantile(onsets, 0.5), names.time_unit, start));
  }
}

}  // namespace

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
  if (!results.indistinguishable.empty())
    results.caveats.push_back(alike_caveat(results.indistinguishable, group.names));
  if (std::ranges::any_of(blueprint.species,
                          [&](const std::string& name) { return is_reported_site(name, blueprint); })) {
    results.caveats.emplace_back(
        "A single phosphosite cannot be inhibited. Give --substrates to turn the sites into kinase "
        "activities, and to learn which kinase to inhibit.");
  }
  tell_clusters_apart(results.responses, group.names);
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
    tell_clusters_apart(group.results.differences, group.names);
    group.results.differences.versus = reference.group.empty() ? "no group" : reference.group;
  }
  for (GroupResults& group : groups) group.results.responses.study.reset();
  return true;
}

}  // namespace kinetrace
