// The prior network's names as the engine's edges.
#include <algorithm>

#include "adapters/session/plan_knowledge.hpp"
#include "adapters/session/prior_paths.hpp"

namespace kinetrace {
namespace {

/// The prior as a graph. A node is a protein that stands for all its sites, a species or an input; failing
/// that, a stimulus without its "stim:", or the part of species' names before a "_".
class NamedPrior {
 public:
  NamedPrior(const Proteins& proteins, const Blueprint& blueprint)
      : proteins_(proteins), blueprint_(blueprint), inputs_(blueprint.input_names) {
    for (Index source = 0; source < species(); ++source) {
      const std::string name = in_lower_case(blueprint.species[source]);
      by_stem_[name.substr(0, name.find('_'))].push_back(source);
    }
    for (Index input = 0; input < blueprint.input_names.size(); ++input) {
      const std::string name = in_lower_case(blueprint.input_names[input]);
      if (name.starts_with("stim:")) by_stem_[std::string(subject_of(name))].push_back(species() + input);
    }
  }

  /// Adds it if it is new. Names that differ in case are one node, unless they are different species.
  Index node(const std::string& name) {
    if (const auto known = spelled_.find(name); known != spelled_.end()) return known->second;
    std::vector<Index> members = find_members(name);
    const auto [entry, added] =
        numbers_.try_emplace({in_lower_case(name), members}, static_cast<Index>(nodes_.size()));
    if (added) {
      const auto acts = [&](Index source) { return !is_readout(blueprint_.facts, source); };
      nodes_.push_back({.is_source = std::ranges::any_of(members, acts),
                        .is_target = !members.empty() && members.front() < species()});
      members_.push_back(std::move(members));
    }
    return spelled_[name] = entry->second;
  }

  void add_arc(Index from, Index to, const RouteBelief& belief) { nodes_[from].arcs.push_back({to, belief}); }
  const std::vector<PriorNode>& nodes() const { return nodes_; }
  /// The run's sources that a node stands for, rising.
  const std::vector<Index>& members(Index node) const { return members_[node]; }

 private:
  Index species() const { return static_cast<Index>(blueprint_.species.size()); }

  std::vector<Index> find_members(const std::string& name) const {
    std::vector<Index> sites = proteins_.find(name);
    if (proteins_.is_species(name)) return sites;
    if (const Index input = inputs_.find(name); input != no_index) return {species() + input};
    std::set<Index> members(sites.begin(), sites.end());
    if (const auto found = by_stem_.find(in_lower_case(name)); found != by_stem_.end())
      members.insert(found->second.begin(), found->second.end());
    return {members.begin(), members.end()};
  }

  const Proteins& proteins_;
  const Blueprint& blueprint_;
  NameIndex inputs_;
  std::unordered_map<std::string, std::vector<Index>> by_stem_;
  std::unordered_map<std::string, Index> spelled_;
  std::map<std::pair<std::string, std::vector<Index>>, Index> numbers_;
  std::vector<PriorNode> nodes_;
  std::vector<std::vector<Index>> members_;
};

/// The edges between the run's sources and species that routes between nodes come to.
class PriorEdgeSet {
 public:
  PriorEdgeSet(const NamedPrior& prior, std::size_t species) : prior_(prior), species_(species) {}

  /// Routes come shortest first, and only the shortest between two species count. False, adding nothing, if
  /// the limit would be passed.
  bool add(const PriorPath& route) {
    pairs_ += prior_.members(route.from).size() * prior_.members(route.to).size();
    if (pairs_ > named_edge_limit) return false;
    for (const Index source : prior_.members(route.from)) {
      for (const Index target : prior_.members(route.to)) {
        if (target == source || target >= species_) continue;
        Entry& entry = entries_.try_emplace({target, source}, Entry{route.hidden, {}}).first->second;
        if (entry.hidden == route.hidden) entry.belief.join(route.belief);
      }
    }
    return true;
  }

  std::size_t size() const { return entries_.size(); }

  std::vector<PriorEdge> edges() const {
    std::vector<PriorEdge> all;
    all.reserve(size());
    for (const auto& [ends, entry] : entries_)
      all.push_back({ends.second, ends.first, entry.belief.confidence, entry.belief.sign()});
    return all;
  }

 private:
  struct Entry {
    Index hidden = 0;
    RouteBelief belief;
  };

  const NamedPrior& prior_;
  std::size_t species_;
  std::size_t pairs_ = 0;
  /// By target, then source.
  std::map<std::pair<Index, Index>, Entry> entries_;
};

void add_listed_edges(const std::vector<NamedEdge>& edges, NamedPrior& prior, PriorEdgeSet& found,
                      std::vector<std::string>& notes) {
  std::vector<std::string> absent;
  std::size_t used = 0;
  for (const NamedEdge& edge : edges) {
    const PriorPath direct{prior.node(edge.source),
                           prior.node(edge.target),
                           0,
                           {edge.confidence.value_or(PriorEdge().confidence), edge.sign > 0, edge.sign < 0}};
    prior.add_arc(direct.from, direct.to, direct.belief);
    if (prior.members(direct.from).empty()) absent.push_back(edge.source);
    if (prior.members(direct.to).empty()) absent.push_back(edge.target);
    used += prior.members(direct.from).empty() || prior.members(direct.to).empty() ? 0 : 1;
    if (!found.add(direct))
      throw InputError("The prior comes to more than {} edges, the limit.", named_edge_limit);
  }
  if (used < edges.size()) {
    notes.push_back(fmt::format("{} of the prior's {} edges were used as they are. Not in this run: {}.",
                                used, edges.size(), list_some(sorted_names(absent))));
  }
}

void add_path_edges(const NamedPrior& prior, PriorEdgeSet& found, std::vector<std::string>& notes) {
  // A listed edge sets its odds outright, so a path this faint would only count against its edge.
  constexpr double least_confidence = 0.02;
  const std::size_t direct = found.size();
  PriorPaths through = paths_through_unmeasured(prior.nodes());
  for (const PriorPath& path : through.paths) {
    if (path.belief.confidence >= least_confidence && !found.add(path)) through.cut_short = true;
  }
  if (found.size() > direct) {
    notes.push_back(fmt::format("Edges added to the prior for its paths through unmeasured nodes: {}.",
                                found.size() - direct));
  }
  if (through.cut_short)
    notes.emplace_back("The prior is too large to follow all its longer paths through unmeasured nodes.");
}

}  // namespace

void plan_prior(const Ledger& ledger, const Proteins& proteins, const InhibitedNames& inhibited,
                Blueprint& blueprint) {
  if (ledger.settings().prior.empty()) return;
  NamedPrior prior(proteins, blueprint);
  PriorEdgeSet found(prior, blueprint.species.size());
  add_listed_edges(ledger.settings().prior, prior, found, blueprint.notes);
  // An inhibitor of a node that cannot act in the model takes that node's place.
  for (Index input = 0; input < inhibited.size(); ++input) {
    for (const std::string& name : inhibited[input]) {
      const Index node = prior.node(name);
      if (!prior.nodes()[node].is_source)
        prior.add_arc(prior.node(blueprint.input_names[input]), node, {.confidence = 1, .inhibits = true});
    }
  }
  add_path_edges(prior, found, blueprint.notes);
  blueprint.prior = found.edges();
}

}  // namespace kinetrace
