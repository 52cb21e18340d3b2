// Samples the graded model.
#include <algorithm>
#include <cmath>

#include "lib/pathway/graded_draws.hpp"
#include "lib/pathway/graded_likelihood.hpp"
#include "lib/pathway/hamiltonian.hpp"

namespace kinetrace::pathway {
namespace {

/// Chains end in different explanations of the data, so many short ones average better than a few long ones.
constexpr double usual_chains = 20;
constexpr double usual_trajectories = 400;
constexpr Index draws_per_chain = 16;
constexpr double first_power = 0.03;

struct Sampling {
  explicit Sampling(double effort)
      : chains(static_cast<Index>(std::max(2.0, usual_chains * std::sqrt(effort)))),
        spacing(std::max<Index>(
            1, 2 * static_cast<Index>(usual_trajectories * std::sqrt(effort)) / 5 / draws_per_chain)),
        warm_up(3 * spacing * draws_per_chain / 2) {}

  Index chains;
  /// In trajectories.
  Index spacing;
  Index warm_up;
};

struct Chain {
  std::vector<Draw> draws;
  double mean_log_likelihood = 0;
};

/// Holds one term of a draw after another, and follows how well each node is explained.
class Elimination {
 public:
  Elimination(const GradedLikelihood& likelihood, const GradedValues& values, GradedBatch& batch)
      : likelihood_(likelihood), values_(values), batch_(batch) {
    batch.evaluate(values);
    for (Index node = 0; node < values.readouts.size(); ++node)
      fits_.push_back(likelihood.fit_of(node, batch, values));
  }

  struct Loss {
    double log_likelihood = 0;
    /// The largest for any node.
    double share_of_variance = 0;
  };
  /// To be followed by accept() or by the batch's release().
  Loss hold(Index term) {
    Loss loss;
    changed_.clear();
    for (const Index node : batch_.hold(term, values_)) {
      const GradedLikelihood::NodeFit without = likelihood_.fit_of(node, batch_, values_);
      loss.log_likelihood += fits_[node].log_likelihood - without.log_likelihood;
      loss.share_of_variance =
          std::max(loss.share_of_variance, without.unexplained - fits_[node].unexplained);
      changed_.emplace_back(node, without);
    }
    return loss;
  }
  void accept() {
    for (const auto& [node, without] : changed_) fits_[node] = without;
  }

 private:
  const GradedLikelihood& likelihood_;
  const GradedValues& values_;
  GradedBatch& batch_;
  std::vector<GradedLikelihood::NodeFit> fits_;
  std::vector<std::pair<Index, GradedLikelihood::NodeFit>> changed_;
};

/// Backward elimination, starting with the terms that do least alone. A term stays if BIC favours it, and it
/// explains a noticeable share of some node's variance: with enough readings, BIC alone keeps everything.
std::vector<Index> needed_terms(const GradedNetwork& network, const GradedLikelihood& likelihood,
                                const GradedValues& values, GradedBatch& batch) {
  constexpr double noticeable_share = 0.03;
  Elimination elimination(likelihood, values, batch);
  std::vector<std::pair<double, Index>> alone;
  for (Index term = 0; term < network.terms.size(); ++term) {
    if (network.terms[term].source == no_index || !values.is_open(term)) continue;
    alone.emplace_back(elimination.hold(term).log_likelihood, term);
    batch.release(term);
  }
  std::ranges::sort(alone);

  const double penalty = std::log(static_cast<double>(network.training.readings.size())) / 2;
  std::vector<Index> needed;
  for (const auto& [loss_alone, term] : alone) {
    const Elimination::Loss loss = elimination.hold(term);
    if (loss.share_of_variance > noticeable_share && loss.log_likelihood >= penalty) {
      batch.release(term);
      needed.push_back(term);
    } else {
      elimination.accept();
    }
  }
  return needed;
}

/// The likelihood is let in gradually, so that a chain settles on the strong effects before the weak ones.
Chain run_chain(const GradedNetwork& network, const GradedLikelihood& likelihood, const Sampling& sampling,
                Random random, const Workers& workers) {
  const GradedParameters parameters(network);
  GradedBatch batch(network, network.training.cases);
  GradedValues values(network);
  GradedValues slopes(network);
  const auto evaluate = [&](std::span<const double> at, std::span<double> gradient, bool value) {
    parameters.to_values(at, values);
    batch.evaluate(values);
    likelihood.differentiate(batch, values, slopes);
    parameters.to_gradient(at, values, slopes, gradient);
    return value ? likelihood.log_likelihood(batch, values) : 0;
  };
  std::vector<double> start = parameters.starting_point(random);
  HamiltonianChain sampler(evaluate, std::move(start), random);

  for (Index done = 0; done < sampling.warm_up && !workers.cancelled(); ++done)
    sampler.advance(std::pow(first_power, std::max(0.0, 1 - done / (0.6 * sampling.warm_up))), true);

  Chain chain;
  while (chain.draws.size() < draws_per_chain && !workers.cancelled()) {
    for (Index done = 0; done < sampling.spacing; ++done) sampler.advance(1, false);
    parameters.to_values(sampler.position(), values);
    chain.draws.push_back({values, needed_terms(network, likelihood, values, batch)});
    chain.mean_log_likelihood += sampler.log_likelihood() / draws_per_chain;
  }
  return chain;
}

/// Leaves out the chains that are stuck far below the better ones.
std::vector<Draw> pool(std::vector<Chain>& chains, std::size_t readings) {
  std::ranges::stable_sort(chains, std::greater(), &Chain::mean_log_likelihood);
  const double least =
      chains[chains.size() / 4].mean_log_likelihood - std::sqrt(static_cast<double>(readings));
  std::vector<Draw> draws;
  for (Chain& chain : chains)
    if (chain.mean_log_likelihood >= least) std::ranges::move(chain.draws, std::back_inserter(draws));
  return draws;
}

}  // namespace

// A trajectory takes up to 80 gradients. Finding a draw's needed terms follows each through the network.
double graded_seconds(const Training& training, double effort) {
  const GradedNetwork network(training);
  const Sampling sampling(effort);
  const auto terms = static_cast<double>(network.terms.size());
  double uses = 0;
  for (const Step& step : network.steps) uses += static_cast<double>(step.uses.size());
  const double blocks = 1.0 * training.cases.size() / lanes + 0.5 * training.times.size();
  const double pass_ns = 1.0 * GradedLikelihood(network).size() + uses * blocks;
  const double gradients = 80.0 * (sampling.warm_up + sampling.spacing * draws_per_chain);
  return 1e-9 * sampling.chains *
         (gradients * (pass_ns + 4 * terms * (1.0 + training.times.size())) +
          draws_per_chain * 0.1 * terms * pass_ns);
}

std::optional<Learned> learn_graded(const Training& training, std::span<const Case> wanted,
                                    const FitOptions& options, Workers& workers) {
  const GradedNetwork network(training);
  const GradedLikelihood likelihood(network);
  const Sampling sampling(options.effort);
  std::vector<Chain> chains(sampling.chains);
  const bool done = workers.run("Sampling pathways", chains.size(), [&](std::size_t chain, std::size_t) {
    chains[chain] = run_chain(network, likelihood, sampling, Random(options.seed, chain), workers);
  });
  if (!done) return std::nullopt;

  const std::vector<Draw> draws = pool(chains, training.readings.size());
  return Learned{{.edges = average_edges(network, draws), .network = central_network(network, draws)},
                 average_responses(network, draws, wanted)};
}

}  // namespace kinetrace::pathway
