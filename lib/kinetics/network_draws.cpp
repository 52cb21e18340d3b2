#include "lib/kinetics/network_draws.hpp"

#include "lib/core/random.hpp"
#include "lib/core/tuned.hpp"
#include "lib/kinetics/cycle_search.hpp"

namespace kinetrace {
namespace {

constexpr Index chain_count = 12;
constexpr Index networks_of_a_chain = 8;
/// In log odds: more than the price of two rings could make up.
constexpr double hopeless_gap_in_network = 30;

struct Choice {
  Index account = 0;
  double merit = 0;
  double log_prior = 0;
  double chance = 0;

  double log_posterior() const { return merit + log_prior; }
};

class NetworkChain {
 public:
  NetworkChain(std::span<const TargetAccounts> targets, double power, Random random)
      : targets_(targets), random_(random), network_(targets.size(), no_index), activated_(targets.size()) {
    for (const TargetAccounts& target : targets) {
      std::vector<Choice>& choices = choices_.emplace_back();
      for (const Account& account : target.accounts)
        choices.push_back({static_cast<Index>(choices.size()), account.merit(power),
                           log_prior(account.links, target.log_odds)});
      const double best = std::ranges::max(choices, {}, &Choice::log_posterior).log_posterior();
      std::erase_if(choices, [&](const Choice& choice) {
        return choice.log_posterior() < best - hopeless_gap_in_network;
      });
    }
  }

  /// Draws one target's account again, with the evidence and the price of rings scaled by `sharpness`.
  /// Returns those that it was drawn from.
  std::span<const Choice> move(Index target, double sharpness) {
    set_links(target, false);
    const std::vector<bool> downstream = downstream_of(target);
    std::vector<Choice>& choices = choices_[target];
    double best = -HUGE_VAL;
    for (Choice& choice : choices) {
      double merit = sharpness * choice.merit + choice.log_prior;
      for (const CycleLink& link : targets_[target].accounts[choice.account].links) {
        if (link.activates && link.source < downstream.size() && downstream[link.source])
          merit -= sharpness * tuned::ring_price;
      }
      best = std::max(best, choice.chance = merit);
    }
    double total = 0;
    for (Choice& choice : choices)
      total += choice.chance = choice.chance > best - 15 ? std::exp(choice.chance - best) : 0;
    double left = random_.uniform();
    network_[target] = 0;
    for (Choice& choice : choices) {
      if (left >= 0 && choice.chance > 0) network_[target] = choice.account;
      left -= choice.chance /= total;
    }
    set_links(target, true);
    return choices;
  }

  const std::vector<Index>& network() const { return network_; }

 private:
  void set_links(Index target, bool present) {
    if (network_[target] == no_index) return;
    for (const CycleLink& link : targets_[target].accounts[network_[target]].links) {
      if (!link.activates || link.source >= activated_.size()) continue;
      if (present) {
        activated_[link.source].push_back(target);
      } else {
        std::erase(activated_[link.source], target);
      }
    }
  }

  std::vector<bool> downstream_of(Index source) const {
    std::vector<bool> reached(targets_.size());
    std::vector<Index> open{source};
    while (!open.empty()) {
      const Index from = open.back();
      open.pop_back();
      for (const Index to : activated_[from]) {
        if (!reached[to]) open.push_back(to);
        reached[to] = true;
      }
    }
    return reached;
  }

  std::span<const TargetAccounts> targets_;
  /// By target: the accounts that have a chance.
  std::vector<std::vector<Choice>> choices_;
  Random random_;
  std::vector<Index> network_;
  /// The targets that each species activates.
  std::vector<std::vector<Index>> activated_;
};

}  // namespace

NetworkDraws draw_networks(std::span<const TargetAccounts> targets, std::uint64_t seed, double effort,
                           Workers& workers) {
  NetworkDraws draws;
  draws.probabilities.resize(chain_count);
  draws.networks.resize(chain_count * networks_of_a_chain);
  // Turning a cascade round takes several targets at once, which only cooling down afresh achieves.
  const auto coolings = static_cast<Index>(std::ceil(3 * effort));
  constexpr Index sweeps = 16;
  workers.run("Averaging over networks", chain_count, [&](std::size_t index, std::size_t) {
    // How far the model can be trusted is not known either, so the chains differ in it.
    const double power =
        tuned::likelihood_power * std::exp(tuned::power_spread * ((2.0 * index + 1) / chain_count - 1));
    NetworkChain chain(targets, power, Random(seed, ~index));
    std::vector<std::vector<double>>& sums = draws.probabilities[index];
    for (const TargetAccounts& target : targets) sums.emplace_back(target.accounts.size());
    for (Index sweep = 0; sweep < coolings * 2 * sweeps; ++sweep) {
      const double sharpness = std::min(0.2 + 0.8 * (sweep % (2 * sweeps)) / sweeps, 1.0);
      for (Index target = 0; target < targets.size(); ++target) {
        const std::span<const Choice> choices = chain.move(target, sharpness);
        if (sweep % (2 * sweeps) < sweeps) continue;
        for (const Choice& choice : choices)
          sums[target][choice.account] += choice.chance / (coolings * sweeps);
      }
      for (Index kept = 0; kept < networks_of_a_chain; ++kept) {
        if (sweep + 1 == (kept % coolings + 1) * 2 * sweeps - 2 * (kept / coolings))
          draws.networks[kept * chain_count + index] = chain.network();
      }
    }
  });
  return draws;
}

}  // namespace kinetrace
