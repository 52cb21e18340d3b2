// The search of Qin et al. 2012: add or remove an edge as similarity suggests, fit, prune, and compare by
// BIC.
#include <algorithm>
#include <cmath>
#include <string>

#include "lib/pathway/graph.hpp"
#include "lib/pathway/monte_carlo_em.hpp"

namespace kinetrace::pathway {
namespace {

constexpr double usual_search_rounds = 60;
/// The first is the network unchanged, so that no change gains from the further fitting alone.
constexpr Index candidates_per_round = 6;
constexpr Index first_em_rounds = 60;
constexpr Index later_em_rounds = 6;
constexpr Index likelihood_draws = 400;

struct Candidate {
  BinaryNetwork network;
  std::vector<SearchMove> moves;
  double bic = 0;
};

/// Picks one of a stream of links, each with a chance in proportion to its weight.
class Lottery {
 public:
  explicit Lottery(Random& random) : random_(random) {}
  void enter(const Link& link, double weight) {
    total_ += weight;
    if (random_.uniform() * total_ < weight) winner_ = link;
  }
  std::optional<Link> winner() const { return winner_; }

 private:
  Random& random_;
  double total_ = 0;
  std::optional<Link> winner_;
};

/// Edges between unlike genes and with weak weights go more often.
void remove_an_edge(const Training& training, Candidate& candidate, Random& random) {
  Lottery lottery(random);
  for (const Link& link : candidate.network.links()) {
    const double unlike = 1.05 - training.likeness(link.source, link.target);
    lottery.enter(link, unlike * unlike / (1 + std::abs(candidate.network.weight(link))));
  }
  if (const std::optional<Link> link = lottery.winner()) {
    candidate.network.remove(*link);
    candidate.moves.push_back({0, SearchMove::Kind::removed, link->source, link->target});
  }
}

/// Edges between like genes come more often. Each could carry a treatment to a reading, and closes no cycle.
void add_an_edge(const Training& training, Candidate& candidate, Random& random) {
  const Index nodes = training.problem.nodes;
  const std::vector<Link> links = candidate.network.links();
  const Graph graph(nodes, links);
  std::vector<bool> in_use(nodes);
  for (const Link& link : links) in_use[link.source] = in_use[link.target] = true;

  Lottery lottery(random);
  for (Index target = 0; target < nodes; ++target) {
    if (training.stimulus_of[target] != no_index || !(in_use[target] || training.ranges[target].read()))
      continue;
    if (candidate.network.nodes[target].parents.size() == most_published_parents) continue;
    const std::vector<bool> downstream = graph.reached_from({&target, 1});
    for (Index source = 0; source < nodes; ++source) {
      const bool carries = in_use[source] || training.stimulus_of[source] != no_index;
      if (carries && !downstream[source] && !graph.has(source, target))
        lottery.enter({source, target}, std::pow(training.likeness(source, target), 4));
    }
  }
  if (const std::optional<Link> link = lottery.winner()) {
    candidate.network.add(*link, 2);
    candidate.moves.push_back({0, SearchMove::Kind::added, link->source, link->target});
  }
}

/// Takes out the edges that the lasso set to 0, and those that then lead from nowhere or to nowhere.
void prune(const Training& training, Candidate& candidate) {
  const std::vector<Link> all = candidate.network.links();
  std::vector<Link> weighted = all;
  std::erase_if(weighted, [&](const Link& link) { return candidate.network.weight(link) == 0; });
  const Graph live(training.problem.nodes, training.live(weighted));
  for (const Link& link : all) {
    if (live.has(link.source, link.target)) continue;
    candidate.network.remove(link);
    candidate.moves.push_back({0, SearchMove::Kind::pruned, link.source, link.target});
  }
}

/// A chain of unmeasured nodes acts as one edge, so such a node's intercept and first parent are not counted.
double identifiable_parameters(const BinaryNetwork& network) {
  std::size_t count = 0;
  for (const BinaryNode& node : network.nodes) {
    const std::size_t parents = node.parents.size();
    count +=
        node.levels.empty() ? std::max<std::size_t>(parents, 1) - 1 : parents + 3 + 2 * node.levels.size();
  }
  return static_cast<double>(count);
}

/// BIC = -2 log L + parameters x log(cases). Rivals share `scoring`, so its noise partly cancels.
void fit_and_score(const Training& training, const MonteCarloEm& em, Index rounds, Random& random,
                   Random scoring, Candidate& candidate) {
  em.fit(candidate.network, rounds, random);
  prune(training, candidate);
  candidate.bic =
      -2 * em.log_likelihood(candidate.network, likelihood_draws, scoring) +
      identifiable_parameters(candidate.network) * std::log(static_cast<double>(training.cases.size()));
}

std::vector<Edge> kept_and_dropped_edges(const Training& training, const BinaryNetwork& network) {
  std::vector<Edge> edges;
  const std::vector<Link> kept = network.links();
  edges.reserve(kept.size());
  for (const Link& link : kept)
    edges.push_back({link.source, link.target, 1, network.weight(link), no_value});
  const Graph graph(training.problem.nodes, kept);
  for (const Link& link : training.problem.prior)
    if (!graph.has(link.source, link.target)) edges.push_back({link.source, link.target, 0, 0, no_value});
  return edges;
}

}  // namespace

double published_seconds(const Training& training, double effort) {
  const double em_rounds =
      candidates_per_round * (first_em_rounds + usual_search_rounds * effort * later_em_rounds);
  return 1e-9 * em_rounds *
         (1000.0 * training.cases.size() * training.problem.nodes + 15.0 * training.readings.size());
}

std::optional<Learned> learn_published(const Training& training, std::span<const Case> wanted,
                                       const FitOptions& options, Workers& workers) {
  const MonteCarloEm em(training);
  const auto rounds = static_cast<Index>(usual_search_rounds * options.effort);
  Candidate best = {starting_network(training)};
  Fit result;
  std::vector<Candidate> candidates(candidates_per_round);
  for (Index round = 0; round <= rounds; ++round) {
    const std::uint64_t first_stream = std::uint64_t{round} * (candidates_per_round + 1);
    const std::string stage = "Searching, round " + std::to_string(round) + " of " + std::to_string(rounds);
    const bool done = workers.run(stage, candidates.size(), [&](std::size_t index, std::size_t) {
      Random random(options.seed, first_stream + 1 + index);
      Candidate& candidate = candidates[index] = {best.network};
      if (round > 0 && index > 0)
        (random.chance(0.6) ? remove_an_edge : add_an_edge)(training, candidate, random);
      fit_and_score(training, em, round == 0 ? first_em_rounds : later_em_rounds, random,
                    Random(options.seed, first_stream), candidate);
    });
    if (!done) return std::nullopt;
    best = *std::ranges::min_element(candidates, {}, &Candidate::bic);
    for (const SearchMove& move : best.moves)
      result.search.push_back(
          {round * (candidates_per_round - 1), move.kind, move.source, move.target, best.bic});
  }
  result.edges = kept_and_dropped_edges(training, best.network);
  result.network = best.network.links();
  result.bic = best.bic;
  return Learned{std::move(result), em.predict(best.network, wanted, Random(options.seed))};
}

}  // namespace kinetrace::pathway
