#include "lib/engine/intake.hpp"

#include <bit>
#include <cassert>

namespace kinetrace {
namespace {

/// `levels` are the inputs over the interval that ends in the entry.
void note_stimuli(std::span<const double> levels, const Experiment& experiment, const History& history,
                  History::Entry& entry) {
  if (!history.holds(entry.previous)) {
    entry.stimulated_at = entry.time;
    entry.stimuli = experiment.batches.empty() ? 0 : std::uint64_t{experiment.batches[entry.series]} << 48U;
    return;
  }
  const History::Entry& before = history.entry(entry.previous);
  entry.stimuli = before.stimuli;
  entry.stimulated_at = before.stimulated_at;
  for (Index input = 0; input < levels.size(); ++input) {
    if (experiment.inputs[input].kind != Input::Kind::stimulus || levels[input] == 0) continue;
    entry.stimuli |= std::uint64_t{1} << (input % 48U);
    if (levels[input] > 2 * history.inputs_before(entry.previous)[input]) entry.stimulated_at = before.time;
  }
}

}  // namespace

Options with_capacities(const Experiment& experiment, Options options) {
  const std::uint64_t species = experiment.species;
  if (options.history_capacity == 0) {
    const std::uint64_t fitting =
        std::bit_floor((std::uint64_t{1} << 20U) / (species + experiment.inputs.size() / 2));
    options.history_capacity = static_cast<Index>(std::clamp<std::uint64_t>(fitting, 1024, 1U << 18U));
  }
  options.history_capacity = std::max<Index>(options.history_capacity, 16);
  if (options.covariance_block == 0) {
    const std::uint64_t fitting = (std::uint64_t{1} << 23U) / (species * experiment.series);
    options.covariance_block =
        static_cast<Index>(std::clamp<std::uint64_t>(fitting, 1, species <= 128 ? 128 : 32));
  }
  options.covariance_block = std::min(options.covariance_block, experiment.species);
  return options;
}

bool append_observation(const Observation& observation, const SeriesEnd& end, const Experiment& experiment,
                        History& history, EarlyRows& early) noexcept {
  assert(is_well_formed(observation, experiment));
  if (observation.time <= end.time) return false;
  History::Entry entry{observation.series, observation.time, end.id};
  note_stimuli(observation.inputs_since_last.empty() ? end.inputs : observation.inputs_since_last, experiment,
               history, entry);
  early.keep_oldest(history);
  const History::Id id = history.append(entry);
  std::ranges::copy(observation.inputs, history.inputs(id).begin());
  std::ranges::copy(observation.inputs_since_last.empty() ? end.inputs : observation.inputs_since_last,
                    history.inputs_before(id).begin());
  return true;
}

void write_readings(const Observation& observation, std::span<Cell> cells) noexcept {
  assert(observation.values.size() == cells.size());
  for (Index species = 0; species < cells.size(); ++species) {
    const double value = observation.values[species];
    const Flag flag = observation.flags.empty() ? Flag::ok : observation.flags[species];
    Cell& cell = cells[species] = {};
    if (is_usable(value) && (flag == Flag::ok || flag == Flag::saturated)) cell.reading = value;
    if (is_usable(value) && flag == Flag::ok) {
      cell.replicates =
          observation.replicates.empty() ? 1 : std::max<std::uint8_t>(observation.replicates[species], 1);
    }
  }
}

}  // namespace kinetrace
