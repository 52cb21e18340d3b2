#include "lib/model/model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kinetrace {
namespace {

/// The species, each after its regulators as far as feedback allows.
std::vector<Index> upstream_first(const Model& model) {
  std::vector<Index> order;
  std::vector<bool> seen(model.cycles.size());
  const auto visit = [&](const auto& again, Index species) -> void {
    if (species >= seen.size() || seen[species]) return;
    seen[species] = true;
    for (const Influence& influence : model.cycles[species].influences) again(again, influence.source);
    order.push_back(species);
  };
  for (Index species = 0; species < seen.size(); ++species) visit(visit, species);
  return order;
}

}  // namespace

// Waveform relaxation: each cycle is run again whenever a regulator's waveform has changed. Feedback would
// overshoot, so later passes go only part of the way.
bool simulate(const Model& model, Signals& signals) {
  constexpr Index most_passes = 60;
  constexpr Index undamped_passes = 5;
  constexpr float settled = 5e-4F;
  const std::vector<Index> order = upstream_first(model);
  CycleRunner runner(signals);
  std::vector<Waveform> amounts(order.size(), signals.blank());
  // Runs are counted from 1.
  std::vector<Index> run_at(order.size());
  std::vector<Index> changed_at(signals.levels.size());
  Index runs = 0;
  bool moving = true;
  for (Index pass = 0; pass < most_passes && std::exchange(moving, false); ++pass) {
    const float share = pass < undamped_passes ? 1 : 0.6F;
    for (const Index species : order) {
      const Cycle& cycle = model.cycles[species];
      const auto is_newer = [&](Index source) { return changed_at[source] >= run_at[species]; };
      const bool lags = pass > undamped_passes && is_newer(species);
      if (pass > 0 && !lags && std::ranges::none_of(cycle.influences, is_newer, &Influence::source)) continue;
      run_at[species] = ++runs;
      const Waveform& shares = runner.run(cycle);
      const auto [background, gain] = std::pair<float, float>(cycle.background, cycle.gain);
      Waveform& levels = signals.levels[species];
      Index unsettled = 0;
      for (std::size_t at = 0; at < levels.size(); ++at) {
        const float amount = amounts[species][at] = background + gain * shares[at];
        const float change = std::min(std::max(amount, 0.0F), 1.0F) - levels[at];
        levels[at] += share * change;
        unsettled += std::abs(change) > settled ? 1 : 0;
      }
      if (unsettled == 0) continue;
      changed_at[species] = runs;
      moving = true;
    }
  }
  std::ranges::move(amounts, signals.levels.begin());
  return !moving;
}

}  // namespace kinetrace
