#include "lib/model/cycle.hpp"

#include <cmath>

#include "lib/core/moments.hpp"

namespace kinetrace {

void acting_signal(const Influence& influence, const Signals& signals, Waveform& out) {
  const Waveform& unblocked = signals.unblocked[influence.source];
  const float above = 1 / (1 - influence.floor);
  kernels::mix_waveform(signals.view(signals.levels[influence.source]), above, 0, -influence.floor * above,
                        unblocked.empty() ? nullptr : unblocked.data(), out.data());
}

void shape_signal(const Influence& influence, const Signals& signals, Waveform& out, Waveform& scratch) {
  acting_signal(influence, signals, out);
  for_each_present(influence.families, [&](const auto& family) { family.shape(signals, out, scratch); });
}

double mean_slope(const Cycle& cycle, Index source, const Signals& signals) {
  const Influence& influence = *std::ranges::find(cycle.influences, source, &Influence::source);
  CycleRunner runner(signals);
  const Waveform& shares = runner.run(cycle);
  Waveform shaped = signals.blank();
  Waveform scratch = shaped;
  shape_signal(influence, signals, shaped, scratch);
  Moments given;
  Moments acting;
  Moments substrate;
  const double saturation = cycle.rates.saturation;
  for (std::size_t at = 0; at < shares.size(); ++at) {
    if (at % signals.width >= signals.conditions) continue;
    const double share = influence.activates ? 1 - shares[at] : shares[at];
    substrate.add(share * (1 + saturation / 2) / (1 + saturation * share));
    given.add(signals.levels[source][at]);
    acting.add(shaped[at]);
  }
  // Both are measured by their distance from nothing, since a signal may hardly vary but for its inhibitor.
  const auto size = [](const Moments& all) { return std::hypot(all.mean(), std::sqrt(all.variance())); };
  return (influence.activates ? 1 : -1) * cycle.gain * cycle.rates.rate * influence.weight *
         substrate.mean() * size(acting) / (size(given) + 1e-12);
}

CycleRunner::CycleRunner(const Signals& signals)
    : signals_(signals), on_(signals.blank()), off_(on_), share_(on_) {}

const Waveform& CycleRunner::run(const Cycle& cycle, std::span<const Waveform> shaped) {
  std::ranges::fill(on_, 0.0F);
  std::ranges::fill(off_, 0.0F);
  for (std::size_t slot = 0; slot < cycle.influences.size(); ++slot) {
    const Influence& influence = cycle.influences[slot];
    kernels::mix_waveform(signals_.view(shaped[slot]), influence.weight, 1, 0, nullptr,
                          (influence.activates ? on_ : off_).data());
  }
  kernels::run_cycle(signals_.view(on_), off_.data(), signals_.steps.data(), cycle.rates, share_.data());
  return share_;
}

const Waveform& CycleRunner::run(const Cycle& cycle) {
  shaped_.resize(cycle.influences.size(), on_);
  for (std::size_t slot = 0; slot < shaped_.size(); ++slot)
    shape_signal(cycle.influences[slot], signals_, shaped_[slot], share_);
  return run(cycle, shaped_);
}

}  // namespace kinetrace
