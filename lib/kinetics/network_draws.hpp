#pragma once
#include "lib/kinetics/cycle_fit.hpp"

namespace kinetrace {

/// One target's accounts, and the log prior odds of each link by CycleLink::number().
struct TargetAccounts {
  std::vector<Account> accounts;
  std::vector<double> log_odds;
};

/// The posterior of whole networks that take one account for each target.
struct NetworkDraws {
  /// By chain, target and account.
  std::vector<std::vector<std::vector<double>>> probabilities;
  /// An account for each target. The chains take turns, so any leading part is a fair sample.
  std::vector<std::vector<Index>> networks;
};

/// Gibbs sampling, under a prior that no target can apply alone. Species seldom activate each other in a
/// ring, though each may fit the other well; and how common each kind of link is, is learned from all
/// targets. It is incomplete if the workers were cancelled.
NetworkDraws draw_networks(std::span<const TargetAccounts> targets, std::uint64_t seed, double effort,
                           Workers& workers);

}  // namespace kinetrace
