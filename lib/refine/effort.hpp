#pragma once
#include "lib/refine/courses.hpp"

namespace kinetrace {

/// How long the chains run.
struct Effort {
  /// Independent starts, and the rounds of each that are discarded and averaged.
  Index starts = 0;
  Index burn_in = 0;
  Index rounds = 0;
  /// Over all starts, for the states.
  Index kept_draws = 0;
  /// The shuffled control has no bearing on a second opinion beside cycles that fit.
  bool runs_control = true;
};

/// A `share` above 1 multiplies the starts. Below 1 it cuts each short, though not below 4 rounds of burn-in
/// and 5 of averaging. The more that cycles are trusted, from 0 to 1, the less work is left to the
/// regression.
Effort effort_for(const Courses& courses, double share, double trust_in_cycles = 0);

}  // namespace kinetrace
