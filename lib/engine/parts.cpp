#include "lib/engine/parts.hpp"

#include <cassert>

#include "lib/core/digest.hpp"
#include "lib/engine/intake.hpp"

namespace kinetrace {

EngineParts::EngineParts(Arena& arena, const Experiment& given, const Options& given_options)
    : experiment(arena, given),
      options(with_capacities(experiment, given_options)),
      history(arena, experiment.species, static_cast<Index>(experiment.inputs.size()),
              options.history_capacity),
      early(arena, experiment, options.history_capacity),
      combined(arena, experiment, options.history_capacity),
      network(arena, experiment, options),
      tracker(arena, network.dictionary(), experiment.series, options.covariance_block),
      couplings(arena, experiment.species, experiment.series, options),
      levels(arena, experiment),
      menu(arena, experiment),
      ranking(arena, network.dictionary()),
      readings_(arena.take<double>(experiment.species)) {
  if (arena.holds() && experiment.channels != 0) network.set_moving(combined.moving());
}

const EngineParts& EngineParts::of(const Engine& engine) noexcept {
  assert(engine.parts_ != nullptr);
  return *engine.parts_;
}

Refusal EngineParts::record(const Observation& observation) noexcept {
  if (const Refusal refusal = validate(observation, experiment)) return refusal;
  const Tracker::Track& track = tracker.track(observation.series);
  if (!append_observation(observation, {track.id, track.time, tracker.inputs(observation.series)}, experiment,
                          history, early))
    return {"frame[].time", "is not after the last time of its series"};
  const std::span<Cell> cells = history.cells(history.end() - 1);
  if (experiment.channels == 0) {
    write_readings(observation, cells);
  } else if (combined.take(observation, history)) {
    network.history_changed();
  }
  std::ranges::transform(cells, readings_.begin(),
                         [](const Cell& cell) { return cell.measured() ? cell.reading : no_value; });
  return {};
}

Refusal EngineParts::take(const Observation& observation) noexcept {
  if (const Refusal refusal = record(observation)) {
    ++refused;
    return refusal;
  }
  const History::Id id = history.end() - 1;
  latest_time = id == 0 ? observation.time : std::max(latest_time, observation.time);
  if (id == 0) network.begin(history);

  tracker.follow(network, history);
  // The filter knows nothing of the recovery's errors, so the recovery's own estimates stand.
  if (experiment.channels == 0)
    std::ranges::copy(tracker.cells(observation.series), history.cells(id).begin());
  network.add(history);
  levels.add(history, id);
  menu.note_inputs(observation.inputs);
  couplings.add(readings_);
  for (const Cell& cell : history.cells(id)) fold(state_digest, cell.mean);
  return {};
}

}  // namespace kinetrace
