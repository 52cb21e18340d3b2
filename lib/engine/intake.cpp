#include "lib/engine/intake.hpp"

#include <bit>

namespace kinetrace {
namespace {

/// Squares and products of anything smaller stay finite.
constexpr double largest_value = 1e30;

bool is_usable(double value) { return std::abs(value) <= largest_value; }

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

bool is_well_formed(const Observation& observation, const Experiment& experiment) noexcept {
  const auto empty_or = [](std::size_t size, std::size_t expected) { return size == 0 || size == expected; };
  const std::size_t values = experiment.channels != 0 ? experiment.channels : experiment.species;
  const std::size_t inputs = experiment.inputs.size();
  return observation.series < experiment.series && is_usable(observation.time) &&
         observation.values.size() == values && empty_or(observation.flags.size(), values) &&
         empty_or(observation.replicates.size(), values) && observation.inputs.size() == inputs &&
         empty_or(observation.inputs_since_last.size(), inputs) &&
         std::ranges::all_of(observation.inputs, is_usable) &&
         std::ranges::all_of(observation.inputs_since_last, is_usable);
}

bool append_observation(const Observation& observation, const SeriesEnd& end, const Experiment& experiment,
                        History& history, EarlyRows& early) noexcept {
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
