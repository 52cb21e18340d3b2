#include "lib/kinetics/kinetic_fit.hpp"

#include <map>

#include "lib/core/moments.hpp"
#include "lib/core/tuned.hpp"
#include "lib/kinetics/cycle_search.hpp"
#include "lib/kinetics/network_draws.hpp"
#include "lib/network/edge_prior.hpp"

namespace kinetrace {
namespace {

/// From nearly 0 for a species whose curves are flat, to 1 for one that clearly responds.
float liveliness_of(const Curve& curve) {
  const double signal = (curve.fitted.array() - curve.fitted.mean()).square().mean() * curve.counts.mean();
  return static_cast<float>(
      std::max(signal / (signal + tuned::half_lively_signal * curve.noise_variance), 0.02));
}

/// The prior odds of an edge, shared out among its directions and whether it is relayed.
std::vector<double> link_odds(const EdgePrior& prior, const Variation& variation,
                              std::span<const float> liveliness, const MeasuredSignals& signals,
                              const Dictionary& dictionary, Index target) {
  std::vector<float> odds(dictionary.sources());
  prior.odds_into(target, odds);
  for (Index source = 0; source < odds.size(); ++source)
    odds[source] *=
        liveliness[target] *
        (source < dictionary.species && signals.unblocked[source].empty() ? liveliness[source] : 1);
  prior.set_listed_odds(target, odds);
  variation.rule_out(target, odds);
  odds.push_back(0.5F / static_cast<float>(dictionary.species + 3));
  std::vector<double> activating(odds.size(), tuned::activating_share);
  for (Index input = 0; input < dictionary.inputs.size(); ++input)
    activating[dictionary.species + input] =
        dictionary.inputs[input].kind == Input::Kind::stimulus ? 0.9 : 0.25;
  for (const PriorEdge& edge : prior.listed_into(target)) {
    if (edge.sign != 0 && edge.source < odds.size())
      activating[edge.source] = edge.sign > 0 ? tuned::prior_sign_trust : 1 - tuned::prior_sign_trust;
  }
  std::vector<double> log_odds(CycleLink::kinds * odds.size(), -HUGE_VAL);
  for (Index number = 0; number < log_odds.size(); ++number) {
    const CycleLink link = CycleLink::numbered(number);
    if (!signals.sources[link.source].varies || !signals.sources[target].varies) continue;
    log_odds[number] = std::log(tuned::kinetic_density * odds[link.source] *
                                (link.activates ? activating[link.source] : 1 - activating[link.source]) *
                                (link.relayed ? tuned::relayed_share : 1 - tuned::relayed_share));
  }
  return log_odds;
}

/// Each account's probability, over one chain in `stride`.
std::vector<double> mean_over_chains(const NetworkDraws& draws, Index target, std::size_t stride) {
  std::vector<double> means(draws.probabilities.front()[target].size());
  for (std::size_t chain = 0; chain < draws.probabilities.size(); chain += stride) {
    for (std::size_t account = 0; account < means.size(); ++account)
      means[account] += draws.probabilities[chain][target][account] * stride / draws.probabilities.size();
  }
  return means;
}

const std::vector<Index>& likeliest_network(const NetworkDraws& draws) {
  std::vector<double> log_probabilities(draws.networks.size());
  for (Index target = 0; target < draws.networks.front().size(); ++target) {
    const std::vector<double> probabilities = mean_over_chains(draws, target, 1);
    for (std::size_t draw = 0; draw < draws.networks.size(); ++draw)
      log_probabilities[draw] += std::log(probabilities[draws.networks[draw][target]]);
  }
  return draws.networks[std::ranges::max_element(log_probabilities) - log_probabilities.begin()];
}

std::vector<Edge> edges_of(std::span<const Account> accounts, std::span<const double> probabilities,
                           Index target, Index sources) {
  std::vector<Edge> edges;
  edges.reserve(sources);
  for (Index source = 0; source < sources; ++source) edges.push_back({source, target});
  for (std::size_t account = 0; account < accounts.size(); ++account) {
    for (const CycleLink& link : accounts[account].links) {
      if (link.source < sources) edges[link.source].probability += probabilities[account];
    }
  }
  std::erase_if(edges, [](const Edge& edge) { return edge.probability == 0; });
  return edges;
}

/// An edge's weight is that in the likeliest account that has it, over the uncertainty of its parameters.
void weigh_edge(CycleFit& fit, const MeasuredSignals& signals, std::span<const Account> accounts,
                std::span<const double> probabilities, Random& random, Edge& edge) {
  std::size_t likeliest = 0;
  double most = -1;
  for (std::size_t account = 0; account < accounts.size(); ++account) {
    if (probabilities[account] > most &&
        std::ranges::count(accounts[account].links, edge.source, &CycleLink::source) > 0) {
      likeliest = account;
      most = probabilities[account];
    }
  }
  if (most <= 0) return;
  Moments slopes;
  for (const Cycle& cycle : fit.draws(accounts[likeliest], edge.probability > 0.05 ? 24 : 6, random)) {
    slopes.add(mean_slope(cycle, edge.source, signals) * signals.sources[edge.target].span /
               signals.sources[edge.source].span);
  }
  edge.weight = slopes.mean();
  edge.sd = std::sqrt(slopes.variance());
}

/// The share of some targets' variation that is left, given the squared error of each one's curves.
double unexplained_share(const CleanHistory& clean, std::span<const Index> targets,
                         const auto& squared_error_of) {
  double all = 1e-100;
  double left = 1e-100;
  for (const Index target : targets) {
    const Curve& curve = clean.response().curve(target);
    all += curve.variation();
    left += std::min(curve.beyond_noise(squared_error_of(target)), curve.variation());
  }
  return left / all;
}

class KineticFitter {
 public:
  KineticFitter(const CleanHistory& clean, const Experiment& experiment, Workers& workers)
      : clean_(clean),
        workers_(workers),
        dictionary_{experiment.species, shape_count, experiment.inputs},
        signals_(clean.response(), dictionary_),
        prior_(experiment),
        targets_(experiment.species) {
    for (Index species = 0; species < experiment.species; ++species)
      liveliness_.push_back(liveliness_of(clean.response().curve(species)));
  }

  /// Whether a quick fit of a few targets leaves hope. It spares a large network the whole search.
  bool looks_kinetic() {
    constexpr Index tried = 8;
    if (dictionary_.species <= 3 * tried) return true;
    std::vector<Index> sample;
    sample.reserve(tried);
    for (Index place = 0; place < tried; ++place) sample.push_back(place * dictionary_.species / tried);
    const auto merit = [](const Account& account) {
      return account.merit(tuned::likelihood_power) - 5.0 * static_cast<double>(account.links.size());
    };
    const auto squared_error = [&](Index target) {
      return std::ranges::max(targets_[target].accounts, {}, merit).squared_error;
    };
    return search(sample, 60) &&
           unexplained_share(clean_, sample, squared_error) < 1.7 * tuned::tolerated_unexplained;
  }

  /// Incomplete if cancelled.
  KineticFit fit(std::uint64_t seed, double effort) {
    const std::vector<Index> all = clean_.response().witnesses();
    const double cells = static_cast<double>(all.size() * signals_.blank().size());
    const double fits = effort * std::clamp(4e6 / cells, 80.0, 300.0);
    if (!search(all, 0.5 * fits) || !reshape_signals(seed) || !search(all, 0.7 * fits)) return {};
    const NetworkDraws draws = draw_networks(targets_, seed, effort, workers_);
    if (workers_.cancelled()) return {};
    const Model unset{std::vector<Cycle>(all.size())};
    KineticFit result{.targets = std::vector<KineticFit::Target>(all.size()),
                      .draws = {std::vector(draws.networks.size(), unset), unset, signals_.sources}};
    const std::vector<Index>& likeliest = likeliest_network(draws);
    std::vector<double> squared_errors(all.size());
    workers_.run(stage, all.size(), [&](std::size_t target, std::size_t) {
      squared_errors[target] =
          sum_up(static_cast<Index>(target), draws, likeliest[target], Random(seed, target), result);
    });
    result.unexplained_share =
        unexplained_share(clean_, all, [&](Index target) { return squared_errors[target]; });
    return result;
  }

 private:
  static constexpr std::string_view stage = "Fitting whole curves";

  bool search(std::span<const Index> some, double fits) {
    return workers_.run(stage, some.size(), [&](std::size_t task, std::size_t) {
      TargetAccounts& target = targets_[some[task]];
      target.log_odds =
          link_odds(*prior_, clean_.variation(), liveliness_, signals_, dictionary_, some[task]);
      CycleFit fit(clean_.response(), signals_, dictionary_, some[task]);
      target.accounts =
          search_accounts(fit, target.log_odds, static_cast<Index>(fits), std::move(target.accounts));
    });
  }

  /// A smooth line through few readings misses how fast a regulator rose, which is what tells it from its
  /// targets. Its own likely cycles know better.
  bool reshape_signals(std::uint64_t seed) {
    const NetworkDraws draws = draw_networks(targets_, seed, 0.3, workers_);
    if (workers_.cancelled()) return false;
    std::vector<Waveform> models(targets_.size(), signals_.blank());
    workers_.run(stage, targets_.size(), [&](std::size_t task, std::size_t) {
      const auto target = static_cast<Index>(task);
      CycleFit fit(clean_.response(), signals_, dictionary_, target);
      const std::vector<double> probabilities = mean_over_chains(draws, target, 1);
      for (std::size_t account = 0; account < probabilities.size(); ++account) {
        if (probabilities[account] > 1e-3)
          fit.add_signal(targets_[target].accounts[account], probabilities[account], models[target]);
      }
    });
    for (Index species = 0; species < models.size(); ++species)
      signals_.reshape(species, std::move(models[species]), clean_.response().conditions().times());
    return !workers_.cancelled();
  }

  /// Writes the target's edges and cycles. Returns the mean squared error of its accounts.
  double sum_up(Index target, const NetworkDraws& draws, Index likeliest, Random random,
                KineticFit& result) const {
    const std::span<const Account> accounts = targets_[target].accounts;
    CycleFit fit(clean_.response(), signals_, dictionary_, target);
    result.draws.likeliest.cycles[target] = fit.cycle_of(accounts[likeliest]);
    std::map<Index, std::vector<Model*>> by_account;
    for (std::size_t draw = 0; draw < draws.networks.size(); ++draw)
      by_account[draws.networks[draw][target]].push_back(&result.draws.models[draw]);
    for (const auto& [account, models] : by_account) {
      std::vector<Cycle> cycles = fit.draws(accounts[account], static_cast<Index>(models.size()), random);
      for (std::size_t place = 0; place < models.size(); ++place)
        models[place]->cycles[target] = std::move(cycles[place]);
    }

    const std::vector<double> probabilities = mean_over_chains(draws, target, 1);
    KineticFit::Target& found = result.targets[target];
    found.edges = edges_of(accounts, probabilities, target, dictionary_.sources());
    found.half_edges = edges_of(accounts, mean_over_chains(draws, target, 2), target, dictionary_.sources());
    for (Edge& edge : found.edges) weigh_edge(fit, signals_, accounts, probabilities, random, edge);
    double squared_error = 0;
    for (std::size_t account = 0; account < accounts.size(); ++account)
      squared_error += probabilities[account] * accounts[account].squared_error;
    return squared_error;
  }

  const CleanHistory& clean_;
  Workers& workers_;
  Dictionary dictionary_;
  MeasuredSignals signals_;
  OnHeap<EdgePrior> prior_;
  std::vector<TargetAccounts> targets_;
  std::vector<float> liveliness_;
};

}  // namespace

std::optional<KineticFit> fit_kinetics(const CleanHistory& clean, const Experiment& experiment,
                                       const Options& options, double effort, Workers& workers) {
  const std::vector<Index> species = clean.response().witnesses();
  const std::span<const double> times = clean.response().conditions().times();
  // One network runs a whole curve, so there is no way to forget its start.
  const bool forgets = options.half_life > 0 && options.half_life < times.back() - times.front();

  if (species.size() < experiment.species || times.size() < 3 || forgets ||
      clean.own_share() > 2 * tuned::tolerated_own_variation)
    return KineticFit{};
  KineticFitter fitter(clean, experiment, workers);
  KineticFit result = fitter.looks_kinetic() ? fitter.fit(options.seed, effort) : KineticFit{};
  return workers.cancelled() ? std::nullopt : std::optional(std::move(result));
}

}  // namespace kinetrace
