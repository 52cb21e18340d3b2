#include "tools/pathway/study.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "adapters/common/error.hpp"
#include "adapters/ontology/name_numbers.hpp"
#include "adapters/session/name_index.hpp"
#include "lib/pathway/graph.hpp"

namespace kinetrace::cli {
namespace {

/// Nodes and links are numbered as they come, and the fit depends on their numbers.
std::vector<NamedEdge> in_order_of_names(std::span<const NamedEdge> prior) {
  std::vector<NamedEdge> sorted(prior.begin(), prior.end());
  std::ranges::sort(sorted, {}, [](const NamedEdge& edge) {
    return std::tuple(in_lower_case(edge.source), in_lower_case(edge.target), edge.source, edge.target);
  });
  return sorted;
}

void add_prior(std::span<const NamedEdge> prior, NameNumbers& nodes, Study& study) {
  std::vector<pathway::Link>& links = study.problem.prior;
  std::map<std::pair<Index, Index>, std::size_t> positions;
  for (const NamedEdge& edge : in_order_of_names(prior)) {
    const Index source = nodes.add(edge.source);
    const Index target = nodes.add(edge.target);
    if (source == target || edge.confidence == 0.0) {
      ++study.counters[source == target ? "prior_self_links_left_out" : "prior_edges_without_confidence"];
      continue;
    }
    const auto [entry, added] = positions.try_emplace({source, target}, links.size());
    if (added) links.push_back({source, target, edge.sign});
    if (links[entry->second].sign != edge.sign) links[entry->second].sign = 0;
  }
}

/// Each species' node, or no_index.
std::vector<Index> match_species(const std::vector<std::string>& species, const NameNumbers& nodes,
                                 Study& study) {
  std::vector<Index> matches;
  std::map<Index, std::string> taken;
  std::vector<std::string> left_out;
  for (const std::string& name : species) {
    const Index node = matches.emplace_back(nodes.find(name));
    if (node == no_index) {
      left_out.push_back(name);
    } else if (!taken.emplace(node, name).second) {
      throw InputError("The species {} and {} both match one node of the prior. Rename one.", taken[node],
                       name);
    }
  }
  if (!left_out.empty()) {
    study.counters["species_not_in_prior"] = left_out.size();
    study.notes.push_back(
        fmt::format("Left out because the prior does not name them: {}.", list_some(left_out)));
  }
  return matches;
}

/// The prior's node of that name if nothing else sets or reads it; otherwise a node of its own, before any
/// such node.
Index stimulus_node(const std::string& input, std::span<const Index> species_nodes, NameNumbers& nodes,
                    Study& study) {
  const auto is_free = [&](Index node) {
    const auto& problem = study.problem;
    return std::ranges::count(species_nodes, node) +
               std::ranges::count(problem.prior, node, &pathway::Link::target) +
               std::ranges::count(problem.treatments, pathway::Treatment{Input::Kind::stimulus, node}) ==
           0;
  };
  const Index listed = nodes.find(input);
  if (listed != no_index && !is_free(listed))
    throw InputError("The stimulus {} is set by the experiment, so no edge of the prior may lead to it.",
                     input);
  if (listed != no_index) return listed;

  const Index named = nodes.find(input.substr(input.find(':') + 1));
  if (named != no_index && is_free(named)) return named;
  const Index own = nodes.add(input);
  if (named != no_index) {
    study.problem.prior.push_back({own, named, 1});
  } else {
    study.notes.push_back(fmt::format("The prior does not name {}, so its targets are inferred.", input));
  }
  return own;
}

void add_treatments(const PreparedGroup& group, std::span<const Index> species_nodes, NameNumbers& nodes,
                    Study& study) {
  std::vector<pathway::Treatment>& treatments = study.problem.treatments;
  for (Index index = 0; index < group.inputs.size(); ++index) {
    const std::string& input = group.names.inputs[index];
    pathway::Treatment treatment = {group.inputs[index].kind};
    if (treatment.kind == Input::Kind::stimulus) {
      treatment.node = stimulus_node(input, species_nodes, nodes, study);
    } else {
      treatment.node = nodes.find(input.substr(input.find(':') + 1));
      if (std::ranges::count(treatments, treatment) > 0) treatment.node = no_index;
      if (treatment.node == no_index)
        study.notes.push_back(
            fmt::format("No node of the prior is left for {}, so its targets are inferred.", input));
    }
    treatments.push_back(treatment);
  }
}

/// A reading answers to the inputs that held before it. A series' first answers to its own.
void add_observations(const PreparedGroup& group, std::span<const Index> species_nodes, Study& study) {
  pathway::Problem& problem = study.problem;
  std::vector<const Observation*> latest(group.names.series.size());
  std::map<std::pair<double, std::vector<double>>, Index> known;
  problem.readings.reserve(group.observations.size() *
                           (species_nodes.size() - std::ranges::count(species_nodes, no_index)));
  for (const Observation& observation : group.observations) {
    const Observation* before = std::exchange(latest[observation.series], &observation);
    std::span<const double> levels = before == nullptr ? observation.inputs : before->inputs;
    if (before != nullptr && !observation.inputs_since_last.empty()) levels = observation.inputs_since_last;
    if (const auto low = std::ranges::min_element(levels); low != levels.end() && *low < 0) {
      throw InputError("Series {}: {} is {}. A pathway needs doses of 0 or more.",
                       group.names.series[observation.series], group.names.inputs[low - levels.begin()],
                       *low);
    }
    const std::pair given(observation.time, std::vector(levels.begin(), levels.end()));
    const auto found = known.find(given);
    const auto condition = static_cast<Index>(found != known.end() ? found->second : known.size());
    const std::size_t earlier_readings = problem.readings.size();
    for (Index species = 0; species < species_nodes.size(); ++species) {
      const double value = observation.values[species];
      if (species_nodes[species] != no_index && observation.flags[species] == Flag::ok &&
          std::isfinite(value))
        problem.readings.push_back({condition, species_nodes[species], value});
    }
    const auto readings = static_cast<Index>(problem.readings.size() - earlier_readings);
    if (readings == 0) continue;
    if (found == known.end()) {
      known.emplace(given, condition);
      problem.conditions.push_back({given.first, given.second});
    }
    study.observations.push_back({observation.series, condition, readings});
  }
}

}  // namespace

Study join_study(const PreparedGroup& group, std::span<const NamedEdge> prior,
                 const std::string& prior_name) {
  Study study = {group.group, group.names};
  NameNumbers nodes;
  add_prior(prior, nodes, study);
  if (nodes.size() + group.inputs.size() > most_pathway_nodes) {
    throw InputError("{}: {} nodes and {} inputs are more than the {} that a pathway may have. Cut it down.",
                     prior_name, nodes.size(), group.inputs.size(), most_pathway_nodes);
  }
  const std::vector<Index> species_nodes = match_species(group.names.species, nodes, study);
  add_treatments(group, species_nodes, nodes, study);
  add_observations(group, species_nodes, study);
  if (study.problem.readings.empty()) {
    throw InputError("{}: none of its nodes ({}) has readings. Name them as the data do ({}).", prior_name,
                     list_some(nodes.names()), list_some(group.names.species));
  }
  if (study.problem.treatments.empty())
    throw InputError("The data have no stimulus or inhibitor. Add columns such as stim:EGF and inhibit:MEK.");

  study.problem.nodes = nodes.size();
  study.names.species = nodes.names();
  std::vector<bool> read(nodes.size());
  for (const pathway::NodeReading& reading : study.problem.readings) read[reading.node] = true;
  for (Index species = 0; species < species_nodes.size(); ++species) {
    const Index node = species_nodes[species];
    if (node == no_index || !read[node]) continue;
    study.names.species[node] = group.names.species[species];
    study.measured.push_back(node);
  }
  return study;
}

void check_for_published_method(const Study& study, const std::string& prior_name) {
  const std::vector<std::string>& names = study.names.species;
  const std::vector<Index> cycle = pathway::Graph(study.problem.nodes, study.problem.prior).cycle();
  if (!cycle.empty()) {
    std::string path;
    for (const Index node : cycle) path += names[node] + " -> ";
    throw InputError(
        "{}: the published method cannot take the cycle {}{}. Remove an edge, or use --method graded.",
        prior_name, path, names[cycle.front()]);
  }
  std::vector<Index> parents(names.size());
  for (const pathway::Link& link : study.problem.prior) {
    if (++parents[link.target] <= pathway::most_published_parents) continue;
    throw InputError(
        "{}: {} has more than the {} parents that the published method takes. Use --method graded.",
        prior_name, names[link.target], pathway::most_published_parents);
  }
}

}  // namespace kinetrace::cli
