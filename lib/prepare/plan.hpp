#pragma once
// How a run's samples become series and its channels species, all by index.
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "lib/run/events.hpp"

namespace kinetrace {

/// How a value is set against a baseline or a vehicle.
enum class Reference : std::uint8_t { none, subtract, divide };

struct SamplePlan {
  /// no_index for a blank, and for a sample that is left out.
  Index series = no_index;
  /// Its position among the samples by plate and name. Replicates are summed in this order.
  Index rank = 0;
  /// The species of its first signal; the others follow.
  Index first_species = 0;
  bool is_blank = false;
  /// Which of Plan::blank_pools is its background, or no_index.
  Index blank_pool = no_index;
  std::optional<double> time;
};

struct SeriesPlan {
  Index group = 0;
  /// Its number in the group's engine; no_index for a vehicle that only corrects others.
  Index number = no_index;
  /// Which of Plan::vehicle_pools it is set against, or no_index.
  Index vehicle_pool = no_index;
};

/// A second reading of what another channel reads, such as at a higher gain.
struct Duplicate {
  Index channel = 0;
  Index of = 0;
  /// channel = offset + gain * of. A gain of 0 is not known, and the channel is not used.
  double gain = 0;
  double offset = 0;
  bool operator==(const Duplicate&) const = default;
};

/// One number that each sample gives.
struct Signal {
  Index channel = 0;
  /// The channel that it is divided by, or no_index.
  Index divisor = no_index;
  /// A smaller divisor counts as this. If 0, a divisor that is not positive makes the signal missing.
  double floor = 0;
  /// A smaller divisor makes the signal missing.
  double least_divisor = -std::numeric_limits<double>::infinity();
};

struct Plan {
  RunDescription::Instrument instrument = RunDescription::Instrument::table;
  Index channels = 0;
  /// Values in an observation.
  Index width = 0;
  Index groups = 1;
  /// The engine's inputs: those of the description in another order, then any that only the menu names.
  Index inputs = 0;
  /// The engine's input for each of the description's.
  std::vector<Index> input_positions;
  std::vector<bool> ignored_channels;

  std::vector<SamplePlan> samples;
  /// By group, then name.
  std::vector<SeriesPlan> series;
  /// Lists of samples.
  std::vector<std::vector<Index>> blank_pools;
  /// For each channel, what is subtracted from samples that have no blanks; or empty.
  std::vector<double> backgrounds;
  /// Lists of series.
  std::vector<std::vector<Index>> vehicle_pools;
  std::vector<Duplicate> duplicates;
  std::vector<Signal> signals;

  /// How far each injection is scaled to those before it, from 0 to 1.
  double normalise = 0;
  Reference vehicle = Reference::none;
  Reference baseline = Reference::none;
  /// The baseline is the mean of a series' first value and all others up to this time.
  double baseline_until = 0;
};

}  // namespace kinetrace
