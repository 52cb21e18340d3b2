#include "lib/pathway/graded_draws.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "lib/core/moments.hpp"
#include "lib/core/quantile.hpp"
#include "lib/pathway/graded_likelihood.hpp"

namespace kinetrace::pathway {
namespace {

/// The median reading over the draws, which a few chains in a poor mode cannot move as they would the mean,
/// and its root mean square error.
void summarise_readings(std::vector<double>& readings, double noise_variance, Response& response) {
  response.mean = select_rank(readings, readings.size() / 2);
  double variance = noise_variance;
  for (const double reading : readings)
    variance += std::pow(reading - response.mean, 2) / static_cast<double>(readings.size());
  response.sd = std::sqrt(variance);
}

void add_responses(const GradedNetwork& network, std::span<const Draw> draws, std::span<const Case> cases,
                   std::vector<std::vector<Response>>& responses) {
  const Training& training = network.training;
  const Index nodes = training.problem.nodes;
  const auto count = static_cast<double>(draws.size());
  GradedBatch batch(network, cases);
  std::vector<std::vector<double>> activities(cases.size() * nodes);
  for (const Draw& draw : draws) {
    batch.evaluate(draw.values);
    for (std::size_t at = 0; at < activities.size(); ++at)
      activities[at].push_back(GradedBatch::at(batch.activities(at % nodes), batch.place(at / nodes)));
  }
  for (std::size_t at = 0; at < activities.size(); ++at) {
    const Index node = at % nodes;
    if (node == 0) responses.emplace_back(nodes);
    Response& response = responses.back()[node];
    std::vector<double>& drawn = activities[at];
    response.activity = std::accumulate(drawn.begin(), drawn.end(), 0.0) / count;
    if (!training.ranges[node].read()) continue;
    const double width = training.ranges[node].width;
    double noise_variance = 0;
    for (std::size_t draw = 0; draw < draws.size(); ++draw) {
      const Readout& readout = draws[draw].values.readouts[node];
      const double reading = readout.reading(drawn[draw]);
      noise_variance += width * width * GradedLikelihood::noise_variance(readout, reading) / count;
      drawn[draw] = width * reading;
    }
    summarise_readings(drawn, noise_variance, response);
  }
}

using NodePair = std::pair<Index, Index>;

/// A draw's needed edges, each with its signed weight at the time when it is strongest.
std::map<NodePair, double> weighted_edges(const GradedNetwork& network, const Draw& draw) {
  std::map<NodePair, double> edges;
  for (const Index index : draw.needed) {
    const Term& term = network.terms[index];
    const double strongest = std::ranges::max(draw.values.weights(index));
    edges[{term.source, term.target}] += term.kind == Term::Kind::divide ? -strongest : strongest;
  }
  return edges;
}

}  // namespace

std::vector<std::vector<Response>> average_responses(const GradedNetwork& network,
                                                     std::span<const Draw> draws,
                                                     std::span<const Case> wanted) {
  constexpr std::size_t cases_at_once = 64;
  std::vector<std::vector<Response>> responses;
  for (std::size_t first = 0; first < wanted.size(); first += cases_at_once)
    add_responses(network, draws, wanted.subspan(first, std::min(cases_at_once, wanted.size() - first)),
                  responses);
  return responses;
}

std::vector<Edge> average_edges(const GradedNetwork& network, std::span<const Draw> draws) {
  std::map<NodePair, Moments> weights;
  for (const Term& term : network.terms)
    if (term.source != no_index) weights[{term.source, term.target}];
  for (const Draw& draw : draws)
    for (const auto& [pair, weight] : weighted_edges(network, draw)) weights[pair].add(weight);

  std::vector<Edge> edges;
  edges.reserve(weights.size());
  for (const auto& [pair, drawn] : weights)
    edges.push_back({pair.first, pair.second, drawn.weight() / static_cast<double>(draws.size()),
                     drawn.mean(), std::sqrt(drawn.variance())});
  return edges;
}

std::vector<Link> central_network(const GradedNetwork& network, std::span<const Draw> draws) {
  const Training& training = network.training;
  std::vector<std::vector<Link>> networks;
  std::vector<std::vector<Link>> collapsed;
  for (const Draw& draw : draws) {
    std::vector<Link> links;
    for (const auto& [pair, weight] : weighted_edges(network, draw))
      if (pair.first < training.problem.nodes)
        links.push_back({pair.first, pair.second, weight < 0 ? -1 : 1});
    collapsed.push_back(training.collapse(networks.emplace_back(training.live(links))));
  }
  std::vector<double> agreement(draws.size());
  const auto add_agreement = [&](const std::vector<std::vector<Link>>& all, double weight) {
    std::map<NodePair, double> share;
    for (const std::vector<Link>& links : all)
      for (const Link& link : links) share[{link.source, link.target}] += 1 / static_cast<double>(all.size());
    for (std::size_t draw = 0; draw < all.size(); ++draw)
      for (const Link& link : all[draw])
        agreement[draw] += weight * (share[{link.source, link.target}] - 0.5);
  };
  add_agreement(collapsed, 1);
  add_agreement(networks, 0.25);
  return networks[std::ranges::max_element(agreement) - agreement.begin()];
}

}  // namespace kinetrace::pathway
