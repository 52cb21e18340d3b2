#pragma once
// One species as a cycle of activation and inactivation, such as by a kinase and a phosphatase:
//
//   share' = rate ((basal + activators) (1 - share) - (1 + inactivators) share),
//   amount = background + gain share.
#include <span>
#include <vector>

#include "lib/core/observation.hpp"
#include "lib/kernels/cycle.hpp"

namespace kinetrace {

/// What one source adds to a cycle's activators or inactivators. In order, its signal from 0 to 1 loses a
/// floor, is blocked by inhibitors, saturates, fades, bends, and is delayed.
struct Influence {
  /// A species, or the number of species plus an input.
  Index source = 0;
  bool activates = true;
  float weight = 1;
  /// The share of a species' signal that is background, and does not act.
  float floor = 0;
  /// The dose that gives about half the effect of the largest, as a share of that; 0 for no saturation.
  float half_dose = 0;
  /// The rate at which a receptor stops answering, and the share of the signal that it loses in the end.
  float fading_rate = 0;
  float faded_share = 0;
  /// Above 0 the signal acts as if over a threshold; between -1 and 0 it saturates.
  float bend = 0;
  /// The weight with which it activates an unmeasured cycle, which then acts in its place; 0 for none.
  float relay_weight = 0;
  kernels::CycleRates relay;
};

struct Cycle {
  kernels::CycleRates rates;
  double background = 0;
  double gain = 1;
  std::vector<Influence> influences;
};

/// A waveform has a row for each time and a column for each condition.
using Waveform = std::vector<float>;

/// The signals of all sources over several conditions. Every condition is at rest in the first row.
struct Signals {
  std::size_t conditions = 0;
  /// As many, padded to a multiple of kernels::waveform_lanes.
  std::size_t width = 0;
  /// The time from the row before. An input changes between two rows with no time between them.
  std::vector<float> steps;
  /// By source, from 0 to 1.
  std::vector<Waveform> levels;
  /// By source: the share of its effect that inhibitors let through, or nothing if it has none.
  std::vector<Waveform> unblocked;

  ConstFloatView view(const Waveform& waveform) const { return {waveform.data(), steps.size(), width}; }
  Waveform blank() const { return Waveform(steps.size() * width); }
};

struct SignalUnits {
  /// The signal is (amount - origin) / span.
  double origin = 0;
  double span = 1;
  /// The least signal of a species, or the least dose above 0.
  double lowest = 0;
  /// False if it is the same in all conditions and at all times.
  bool varies = false;
};

/// What an influence adds, for each unit of its weight. `scratch` is overwritten.
void shape_signal(const Influence& influence, const Signals& signals, Waveform& out, Waveform& scratch);

/// The mean slope of the amount's rate of change against one source's signal, over all times and conditions.
double mean_slope(const Cycle& cycle, Index source, const Signals& signals);

/// The active share of a cycle, given the shaped signal of each of its influences.
class CycleRunner {
 public:
  explicit CycleRunner(const Signals& signals);
  /// Valid until the next call.
  const Waveform& run(const Cycle& cycle, std::span<const Waveform> shaped);
  const Waveform& run(const Cycle& cycle);

 private:
  const Signals& signals_;
  Waveform on_, off_, share_;
  std::vector<Waveform> shaped_;
};

}  // namespace kinetrace
