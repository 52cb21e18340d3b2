#pragma once
#include <vector>

#include "lib/kernels/matrix.hpp"

namespace kinetrace {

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

}  // namespace kinetrace
