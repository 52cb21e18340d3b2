#pragma once
// Small runs written out by hand.
#include <string>
#include <vector>

#include "adapters/common/error.hpp"
#include "adapters/session/run.hpp"
#include "firmware_sim/instrument.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace::testing {

using Kind = RunDescription::Instrument;
using Role = Sample::Role;

inline EventReplay replay_of(const std::vector<Event>& events) {
  return [&events](const std::function<void(const Event&)>& take) {
    for (const Event& event : events) take(event);
  };
}

/// One row of values for each sample, all read at one time.
inline Frame frame_at(double time, const std::vector<std::vector<double>>& rows) {
  Frame frame;
  for (Index sample = 0; sample < rows.size(); ++sample) {
    for (Index channel = 0; channel < rows[sample].size(); ++channel)
      frame.readings.push_back({sample, channel, time, rows[sample][channel]});
  }
  return frame;
}

/// The description, then the frames.
inline std::vector<Event> simulated(Kind kind) {
  sim::Instrument instrument(sim::Assay(sim::Cell({.seed = 3, .species = 5}), {.series = 4, .points = 12}),
                             kind);
  std::vector<Event> events = {instrument.description()};
  while (const auto event = instrument.next()) events.push_back(*event);
  return events;
}

inline RunDescription& described(std::vector<Event>& events) { return std::get<RunDescription>(events[0]); }
inline Frame& frame_in(std::vector<Event>& events, std::size_t position) {
  return std::get<Frame>(events.at(position));
}

inline PreparedRun prepared(const std::vector<Event>& events) { return prepare_run(replay_of(events)); }

template <class T>
std::vector<T> listed(std::span<const T> values) {
  return {values.begin(), values.end()};
}

inline std::vector<double> values_of(const PreparedRun& run, std::size_t observation) {
  return listed(run.groups[0].observations.at(observation).values);
}

inline std::string notes_of(const PreparedRun& run) {
  std::string all;
  for (const std::string& note : run.notes) all += note + '\n';
  return all;
}

using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

}  // namespace kinetrace::testing
