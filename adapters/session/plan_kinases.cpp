// Which values are sites of which kinases.
#include <unordered_map>

#include "adapters/session/proteins.hpp"
#include "lib/kinases/kinase_reader.hpp"

namespace kinetrace {
namespace {

/// Far more than any organism has. A sample costs the cube of their number.
constexpr std::size_t most_kinases = 1000;

/// By kinase in lower case: its name, and the values that are its sites.
using KinaseSites = std::map<std::string, std::pair<std::string, std::set<Index>>>;

KinaseSites match_substrates(const std::vector<NamedEdge>& substrates,
                             const std::vector<std::string>& values) {
  std::unordered_map<std::string, std::vector<Index>> by_key;
  for (Index value = 0; value < values.size(); ++value) {
    for (const std::string& key : site_keys(values[value])) by_key[key].push_back(value);
  }
  KinaseSites kinases;
  for (const NamedEdge& edge : substrates) {
    for (std::string_view names = edge.target; !names.empty();) {
      const std::string_view name = names.substr(0, names.find('|'));
      names.remove_prefix(std::min(name.size() + 1, names.size()));
      for (const std::string& key : site_keys(name)) {
        const auto found = by_key.find(key);
        if (found == by_key.end()) continue;
        auto& [kinase, sites] = kinases[in_lower_case(edge.source)];
        if (kinase.empty()) kinase = edge.source;
        sites.insert(found->second.begin(), found->second.end());
      }
    }
  }
  std::erase_if(kinases, [](const auto& kinase) { return kinase.second.second.size() < least_substrates; });
  return kinases;
}

}  // namespace

void plan_kinases(const Ledger& ledger, Blueprint& blueprint) {
  const std::vector<NamedEdge>& substrates = ledger.settings().substrates;
  const std::vector<std::string>& values = blueprint.value_names;
  if (substrates.empty() || values.empty()) return;
  if (!ledger.settings().measurement_matrix.empty())
    throw InputError("Substrates and a measurement matrix both say what the species are. Give only one.");
  const KinaseSites kinases = match_substrates(substrates, values);
  if (kinases.empty()) {
    const std::string problem = fmt::format(
        "No kinase has {} of its substrates among the readings, which have names such as {}, where the "
        "substrates have {}. Check the organism, and that both name sites by gene or accession.",
        least_substrates, values.front(), substrates.front().target);
    // A mass spectrometer may yet see them.
    if (ledger.instrument() != RunDescription::Instrument::mass_spectrometer) throw InputError("{}", problem);
    return blueprint.notes.push_back(problem + " The species are the sites.");
  }
  if (kinases.size() > most_kinases)
    throw InputError("The substrates give {} kinases, and the limit is {}.", kinases.size(), most_kinases);
  blueprint.species.clear();
  blueprint.unlinkable.clear();
  blueprint.repeated_species = 0;
  std::set<Index> used;
  for (const auto& [key, kinase] : kinases) {
    for (const Index site : kinase.second)
      blueprint.substrates.push_back({site, static_cast<Index>(blueprint.species.size())});
    used.insert(kinase.second.begin(), kinase.second.end());
    blueprint.species.push_back(kinase.first);
  }
  for (const auto& pair : entangled_kinases(blueprint.substrates, blueprint.plan.width, kinases.size()))
    blueprint.unlinkable.insert(pair);
  blueprint.notes.push_back(
      fmt::format("The species are the activities of {} kinases, from {} of the {} sites. Kinases that share "
                  "many sites are "
                  "never linked.",
                  kinases.size(), used.size(), values.size()));
}

}  // namespace kinetrace
