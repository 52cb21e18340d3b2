#include "lib/refine/network_fit.hpp"

#include "lib/core/moments.hpp"
#include "lib/core/tuned.hpp"
#include "lib/refine/control.hpp"
#include "lib/refine/outliers.hpp"

namespace kinetrace {

NetworkFit::NetworkFit(const Courses& courses, const Experiment& experiment, std::uint64_t seed,
                       const Effort& effort, Workers& workers)
    : effort_(effort),
      searcher_(courses, experiment, workers),
      edges_(experiment),
      half_edges_(experiment),
      misplaced_rows_(misplaced_rows(courses)) {
  for (Index target = 0; target < searcher_.species(); ++target) {
    chains_.push_back({.target = target,
                       .random = Random(seed, target + 1),
                       .without_network = {.dynamics = searcher_.dynamics_prior().mean(),
                                           .outliers = suspect_rows(courses, target, misplaced_rows_)}});
  }
}

bool NetworkFit::run() {
  for (Index start = 0; start < effort_.starts; ++start) {
    if (!run_start(start)) return false;
  }
  return measure_confounding() &&
         (!effort_.runs_control || run_control(searcher_, chains_, edges(), credibility_));
}

// A hub's prior and testimony hold it in place, even if one of its targets has been mistaken for it. Only
// starting again can show that the data allow both.
bool NetworkFit::run_start(Index start) {
  for (const Chain& chain : chains_) {
    searcher_.edges().clear(chain.target);
    searcher_.regulators().hear(chain.target, {}, 1);
  }
  // At first only what came earlier may explain a change, which sets the directions right.
  searcher_.regulators().set_lead(0);
  if (!fit_without_network(start == 0 ? 3 : 1) || !smooth_regulators(false)) return false;
  if (start == 0) assess_species();
  for (Index round = 0; round < effort_.burn_in; ++round) {
    if (!run_round(round, round == 0 ? 1 : 0.5)) return false;
    if (round == effort_.burn_in / 2 && !(smooth_regulators(true) && lead_.choose(searcher_, chains_)))
      return false;
  }
  for (Index round = 0; round < effort_.rounds; ++round) {
    if (!run_round(effort_.burn_in + round, 1.0 / (round + 1))) return false;
    const Index draws_due =
        (start * effort_.rounds + round + 1) * effort_.kept_draws / (effort_.starts * effort_.rounds);
    for (Chain& chain : chains_) chain.kept.resize(draws_due, chain.draw);
    if (effort_.starts == 1 && round == (effort_.rounds - 1) / 2) average_into(*half_edges_, 1);
  }
  average_into(*edges_, 1.0 / (start + 1));
  if (start < effort_.starts / 2) average_into(*half_edges_, 1.0 / (start + 1));
  return true;
}

void NetworkFit::average_into(EdgeTable& table, double share) {
  for (const Chain& chain : chains_) table.blend(chain.target, searcher_.edges().into(chain.target), share);
}

// Regulators are smoothed by these models, which know the inputs alone. Smoothing a regulator by its own
// parents would copy them into it, and the network would confirm itself. For the same reason the variance
// that series share is settled here: a network must not be credited with what every series does anyway.
bool NetworkFit::fit_without_network(Index rounds) {
  const Pushes no_shapes;
  const auto fit = [&](Chain& chain, TargetSampler& sampler) {
    TargetDraw& draw = chain.draw;
    if (!draw.fixed_weights.empty()) {
      judge_outliers(courses(), chain.target, sampler.smooth(chain.target, draw, courses().rows().size()),
                     misplaced_rows_, draw.outliers);
    }
    if (!courses().dictionary().inputs.empty()) {
      sampler.draw_parents(chain.target, draw, {{}, no_shapes},
                           searcher_.odds_into(chain.target, searcher_.edges()), 60, chain.random);
    }
    sampler.draw_dynamics(chain.target, draw, searcher_.dynamics_prior(), effort_.burn_in > 3 ? 3 : 2,
                          chain.random);
    chain.without_network = draw;
  };
  for (Chain& chain : chains_) chain.draw = chain.without_network;
  for (Index round = 0; round < rounds; ++round) {
    if (!chains_.front().draw.fixed_weights.empty()) learn_dynamics_prior(false);
    if (!searcher_.for_each(chains_, "Fitting each species", fit)) return false;
  }
  learn_dynamics_prior(false);
  return true;
}

bool NetworkFit::smooth_regulators(bool gaps_only) {
  const bool done = searcher_.for_each(chains_, "Smoothing", [&](Chain& chain, TargetSampler& sampler) {
    const std::span<const Smoothed> smoothed =
        sampler.smooth(chain.target, chain.draw, courses().rows().size());
    searcher_.regulators().set(chain.target, smoothed, chain.draw.noise_variance, sampler.noise(), gaps_only);
  });
  searcher_.show(Regulators::Showing::all);
  return done;
}

bool NetworkFit::run_round(Index round, double share) {
  // Unlikely sources need few moves, since each move weighs them all. Most rounds leave them as they are.
  constexpr Index wide_every = 4;
  const bool wide = round < 2 || round % wide_every == effort_.burn_in % wide_every;
  // Outliers beyond the fitted rows matter only to the states, and are judged before gaps are filled and
  // before draws are kept.
  const bool judges_all = round == effort_.burn_in / 2 || round == effort_.burn_in;
  const std::size_t rows = judges_all ? courses().rows().size() : courses().fitted_rows();
  const auto move = [&](Chain& chain, TargetSampler& sampler) {
    searcher_.search(chain, sampler, wide);
    const std::span<const Smoothed> smoothed = sampler.smooth(chain.target, chain.draw, rows);
    chain.testimony = sampler.testify(chain.draw, smoothed);
    judge_outliers(courses(), chain.target, smoothed, misplaced_rows_, chain.draw.outliers);
  };
  if (!searcher_.for_each(chains_, "Averaging over networks", move)) return false;
  constexpr double testimony_share = 0.4;
  for (const Chain& chain : chains_) {
    searcher_.edges().blend(chain.target, chain.found, share);
    if (round > 0) searcher_.regulators().hear(chain.target, chain.testimony, testimony_share);
  }
  searcher_.show(Regulators::Showing::all);
  learn_dynamics_prior(round >= effort_.burn_in);
  return true;
}

void NetworkFit::learn_dynamics_prior(bool settled) {
  std::vector<Dynamics> all;
  all.reserve(chains_.size());
  for (const Chain& chain : chains_) all.push_back(chain.draw.dynamics);
  searcher_.dynamics_prior().learn(all, settled);
}

bool NetworkFit::measure_confounding() {
  std::vector<Chain> sample = sample_chains(chains_, 64, [](const Chain&) { return true; });
  std::vector<std::vector<double>> surprises(sample.size());
  const bool done = searcher_.for_each(sample, "Checking the fit", [&](Chain& chain, TargetSampler& sampler) {
    std::vector<double>& row_surprises = surprises[&chain - sample.data()];
    Moments misses;
    for (const Smoothed& row : sampler.smooth(chain.target, chain.draw, courses().fitted_rows())) {
      row_surprises.push_back(row.surprise);
      if (!std::isnan(row.miss)) misses.add(std::abs(row.miss));
    }
    // Misses within the model's own error follow the curves, and so each other, but do no harm.
    if (misses.mean() <
        tuned::step_model_error * std::sqrt(courses().scaling().scales[chain.target].step_variance))
      std::ranges::fill(row_surprises, no_value);
  });
  if (done) credibility_.confounding = excess_correlation(surprises);
  return done;
}

void NetworkFit::assess_species() {
  std::vector<double> reading_variances;
  reading_variances.reserve(chains_.size());
  for (const Chain& chain : chains_) reading_variances.push_back(chain.without_network.reading_variance());
  searcher_.set_liveliness(
      assess_movement(courses(), searcher_.regulators(), reading_variances, credibility_));
}

}  // namespace kinetrace
