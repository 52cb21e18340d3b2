#pragma once
// How an observation enters a history. Nothing here allocates.
#include "lib/core/validity.hpp"
#include "lib/engine/early_rows.hpp"

namespace kinetrace {

/// The options with every capacity chosen.
Options with_capacities(const Experiment& experiment, Options options);

/// The last observation of a series; History::none and no_value before the first.
struct SeriesEnd {
  History::Id id = History::none;
  double time = no_value;
  std::span<const double> inputs;
};

/// Whether it is of a known series, has the right lengths, and a usable time and inputs.
inline bool is_well_formed(const Observation& observation, const Experiment& experiment) noexcept {
  return !validate(observation, experiment);
}

/// Appends a well-formed observation's time and inputs. False if it does not come after its series' end.
bool append_observation(const Observation& observation, const SeriesEnd& end, const Experiment& experiment,
                        History& history, EarlyRows& early) noexcept;

/// For an observation with one value for each species.
void write_readings(const Observation& observation, std::span<Cell> cells) noexcept;

}  // namespace kinetrace
