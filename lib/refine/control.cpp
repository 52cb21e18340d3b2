#include "lib/refine/control.hpp"

#include <numeric>
#include <optional>

namespace kinetrace {
namespace {

constexpr Index control_rounds = 8;
constexpr std::string_view control_stage = "Running a shuffled control";

/// The log evidence that regulators shown in this way add to the `count` targets that gain most. Nothing if
/// cancelled.
std::optional<double> gain_from(Searcher& searcher, std::vector<Chain> trials, std::size_t count,
                                Regulators::Showing showing) {
  searcher.show(showing);
  for (Index target = 0; target < searcher.species(); ++target) searcher.edges().clear(target);
  for (Index round = 0; round < control_rounds; ++round) {
    const auto search = [&](Chain& chain, TargetSampler& sampler) {
      searcher.search(chain, sampler, round % 4 < 2);
    };
    if (!searcher.for_each(trials, control_stage, search)) return std::nullopt;
    for (const Chain& trial : trials) searcher.edges().blend(trial.target, trial.found, 1);
  }
  std::vector<double> gains;
  gains.reserve(trials.size());
  for (const Chain& trial : trials)
    gains.push_back(std::max(searcher.merit(trial.draw) - searcher.merit(trial.without_network), 0.0));
  std::ranges::sort(gains, std::greater());
  return std::accumulate(gains.begin(), gains.begin() + static_cast<std::ptrdiff_t>(count), 0.0);
}

}  // namespace

bool run_control(Searcher& searcher, std::span<const Chain> chains, const EdgeTable& edges,
                 Credibility& credibility) {
  const auto is_sure = [&](const Chain& chain) {
    return std::ranges::any_of(edges.into(chain.target), [&](const Edge& edge) {
      return edge.source < searcher.species() && edge.probability > 0.9;
    });
  };
  constexpr std::size_t most_sure = 10;
  std::vector<Chain> sample = sample_chains(chains, most_sure, is_sure);
  const std::size_t sure = sample.size();
  if (sure == 0) return true;
  // Sure targets among smooth curves may be the luckiest of many, so the control gets as many chances.
  if (credibility.smooth)
    std::ranges::move(sample_chains(chains, 3 * most_sure, std::not_fn(is_sure)), std::back_inserter(sample));

  const auto settle_without_network = [&](Chain& chain, TargetSampler& sampler) {
    sampler.draw_dynamics(chain.target, chain.without_network, searcher.dynamics_prior(), control_rounds,
                          chain.random, Dynamics::shared);
    chain.draw = chain.without_network;
  };
  if (!searcher.for_each(sample, control_stage, settle_without_network)) return false;
  const std::optional<double> real = gain_from(searcher, sample, sure, Regulators::Showing::own);
  const std::optional<double> shuffled = gain_from(searcher, sample, sure, Regulators::Showing::shuffled);
  if (!real || !shuffled) return false;
  credibility.gain = *real;
  credibility.control_gain = *shuffled;
  searcher.show(Regulators::Showing::all);
  return true;
}

}  // namespace kinetrace
