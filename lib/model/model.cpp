#include "lib/model/model.hpp"

#include <cmath>

namespace kinetrace {

// Waveform relaxation: each cycle is run on the others' latest waveforms until none changes. Feedback would
// overshoot, so later passes go only part of the way.
bool simulate(const Model& model, Signals& signals) {
  constexpr Index most_passes = 200;
  constexpr float settled = 1e-4F;
  CycleRunner runner(signals);
  for (Index pass = 0; pass < most_passes; ++pass) {
    float largest_change = 0;
    for (std::size_t species = 0; species < model.cycles.size(); ++species) {
      const Cycle& cycle = model.cycles[species];
      const Waveform& shares = runner.run(cycle);
      Waveform& levels = signals.levels[species];
      for (std::size_t at = 0; at < levels.size(); ++at) {
        const float change =
            static_cast<float>(std::clamp(cycle.background + cycle.gain * shares[at], 0.0, 1.0)) - levels[at];
        levels[at] += (pass < 4 ? 1 : 0.5F) * change;
        largest_change = std::max(largest_change, std::abs(change));
      }
    }
    if (largest_change < settled) return true;
  }
  return false;
}

}  // namespace kinetrace
