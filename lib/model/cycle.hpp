#pragma once
// One species as a cycle of activation and inactivation, such as by a kinase and a phosphatase:
//
//   share' = rate ((basal + activators) (1 - share) - (1 + inactivators) share),
//   amount = background + gain share.
#include <span>
#include <vector>

#include "lib/core/observation.hpp"
#include "lib/model/families.hpp"

namespace kinetrace {

/// What one source adds to a cycle's activators or inactivators. In order, its signal from 0 to 1 loses a
/// floor, is blocked by inhibitors, and passes through each of its families.
struct Influence {
  /// A species, or the number of species plus an input.
  Index source = 0;
  bool activates = true;
  float weight = 1;
  /// The share of a species' signal that is background, and does not act.
  float floor = 0;
  Families families;
};

struct Cycle {
  kernels::CycleRates rates;
  double background = 0;
  double gain = 1;
  std::vector<Influence> influences;
};

/// A source's signal above the floor, as far as inhibitors let it through.
void acting_signal(const Influence& influence, const Signals& signals, Waveform& out);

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
