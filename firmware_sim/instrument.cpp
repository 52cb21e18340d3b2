#include "firmware_sim/instrument.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace kinetrace::sim {
namespace {

constexpr Index plate_wells = 96;
constexpr Index plate_columns = 12;
constexpr Index blank_wells = 2;
constexpr double plate_gain = 1000;
constexpr double plate_background = 200;
constexpr double background_sd = 2;
/// The share of an interval that one pass over a plate takes.
constexpr double plate_pass = 0.1;
constexpr double intensity_gain = 1e6;
constexpr double loading_sd = 0.05;

Sample well_at(std::size_t position) {
  const std::size_t well = position % plate_wells;
  return {.name = static_cast<char>('A' + well / plate_columns) + std::to_string(well % plate_columns + 1),
          .plate = position < plate_wells ? "" : "Plate " + std::to_string(position / plate_wells + 1)};
}

}  // namespace

Instrument::Instrument(Assay assay, Kind kind, const FaultRates& faults)
    : assay_(std::move(assay)),
      faults_(faults, assay_.cell().options().seed),
      random_(assay_.cell().options().seed, 4) {
  const Experiment experiment = assay_.experiment();
  for (Index species = 0; species < experiment.species; ++species)
    names_.species.push_back("S" + std::to_string(species + 1));
  description_ = {.name = "sim-" + std::to_string(assay_.cell().options().seed),
                  .instrument = kind,
                  .time_unit = "min",
                  .channels = names_.species};
  describe_inputs();
  for (Index blank = 0; kind == Kind::plate_reader && blank < blank_wells; ++blank)
    description_.samples[add_sample(well_at(blank))].role = Sample::Role::blank;
  for (Index series = 0; series < experiment.series; ++series) describe_series(series);
}

void Instrument::describe_inputs() {
  const std::span<const Input> inputs = assay_.experiment().inputs;
  for (std::size_t input = names_.inputs.size(); input < inputs.size(); ++input)
    names_.inputs.push_back(inputs[input].kind == Input::Kind::stimulus
                                ? "stim:L" + std::to_string(input + 1)
                                : "inhibit:" + names_.species[inputs[input].blocks]);
  description_.inputs = names_.inputs;
}

Index Instrument::add_sample(Sample sample) {
  description_.samples.push_back(std::move(sample));
  return static_cast<Index>(description_.samples.size() - 1);
}

void Instrument::describe_series(Index series) {
  const auto first = static_cast<Index>(description_.samples.size());
  const double start = assay_.start_time(series);
  std::string name = std::to_string(series + 1);
  if (description_.instrument == Kind::mass_spectrometer) {
    for (Index point = 0; point < assay_.options().points; ++point)
      add_sample({.name = "series" + name + "_point" + std::to_string(point + 1),
                  .series = name,
                  .time = assay_.time_of(series, point)});
  } else {
    add_sample(description_.instrument == Kind::table ? Sample{.name = name} : well_at(first));
    name = description_.samples.back().name;
  }
  first_sample_.push_back(first);
  names_.series.push_back(name);
  const std::span<const double> levels = assay_.inputs(series);
  for (Index sample = first; sample < description_.samples.size(); ++sample)
    for (Index input = 0; input < levels.size(); ++input)
      if (levels[input] != 0) description_.planned_inputs.push_back({sample, input, start, levels[input]});
}

void Instrument::start_series(std::span<const Action> actions) {
  const Index series = assay_.start_series(actions);
  describe_inputs();
  describe_series(series);
  pending_.emplace_back(Amendment{description_});
}

Reading Instrument::reading(const Observation& observation, Index species, Index sample, double time,
                            double gain) {
  if (faults_.next_reading_saturates()) return {sample, species, time, no_value, Flag::saturated};
  return {sample, species, time, gain * observation.values[species], observation.flags[species]};
}

void Instrument::read_table(std::span<const Observation> cycle, double clock_error) {
  Frame frame;
  for (const Observation& seen : cycle)
    for (Index species = 0; species < seen.values.size(); ++species)
      frame.readings.push_back(
          reading(seen, species, first_sample_[seen.series], seen.time + clock_error, 1));
  pending_.emplace_back(std::move(frame));
}

void Instrument::read_plate(std::span<const Observation> cycle, double clock_error) {
  const auto time_of = [&](Index sample) {
    const double delay = plate_pass * assay_.options().interval_min * (sample % plate_wells) / plate_wells;
    return cycle.front().time + clock_error + delay;
  };
  const auto background = [&] { return plate_background + background_sd * random_.normal(); };
  const auto channels = static_cast<Index>(description_.channels.size());
  Frame frame;
  for (Index blank = 0; blank < blank_wells; ++blank)
    for (Index channel = 0; channel < channels; ++channel)
      frame.readings.push_back({blank, channel, time_of(blank), background()});
  for (const Observation& seen : cycle) {
    const Index sample = first_sample_[seen.series];
    for (Index channel = 0; channel < channels; ++channel) {
      frame.readings.push_back(reading(seen, channel, sample, time_of(sample), plate_gain));
      frame.readings.back().value += background();
    }
  }
  pending_.emplace_back(std::move(frame));
}

void Instrument::inject(std::span<const Observation> cycle, double clock_error) {
  std::vector<Observation> queue(cycle.begin(), cycle.end());
  random_.shuffle(std::span(queue));
  for (const Observation& seen : queue) {
    const Index sample = first_sample_[seen.series] + assay_.last_point(seen.series);
    const double gain = intensity_gain * std::exp(loading_sd * random_.normal());
    Frame frame;
    for (Index species = 0; species < seen.values.size(); ++species) {
      Reading intensity = reading(seen, species, sample, seen.time + clock_error, gain);
      if (intensity.flag == Flag::missing || intensity.value < 0)
        intensity = {sample, species, intensity.time, 0, Flag::ok};
      frame.readings.push_back(intensity);
    }
    pending_.emplace_back(std::move(frame));
  }
}

std::optional<Event> Instrument::next() {
  if (pending_.empty()) {
    if (assay_.finished()) return std::nullopt;
    const std::span<const Observation> cycle = assay_.read();
    const double clock_error = faults_.next_clock_error() * assay_.options().interval_min;
    if (description_.instrument == Kind::table) read_table(cycle, clock_error);
    if (description_.instrument == Kind::plate_reader) read_plate(cycle, clock_error);
    if (description_.instrument == Kind::mass_spectrometer) inject(cycle, clock_error);
  }
  Event event = std::move(pending_.front());
  pending_.pop_front();
  return event;
}

}  // namespace kinetrace::sim
