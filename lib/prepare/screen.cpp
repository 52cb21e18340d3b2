#include "lib/prepare/screen.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kinetrace {

Screen::Screen(const Plan& plan)
    : plan_(plan), exclusions_by_sample_(plan.samples.size() + 1), flagged_(plan.samples.size()) {
  for (Index sample = 0; sample < flagged_.size(); ++sample) flagged_[sample].sample = sample;
  if (plan.instrument != RunDescription::Instrument::plate_reader) return;
  last_reads_.resize(plan.samples.size() * plan.channels);
  wells_ = WellLog(plan.samples.size(), plan.channels);
  is_destructive_ = std::ranges::any_of(
      plan.samples, [](const SamplePlan& sample) { return sample.series != no_index && sample.time; });
}

void Screen::exclude(const Exclusion& exclusion) {
  const auto position = static_cast<Index>(exclusions_.size());
  exclusions_.push_back({{}, exclusion.channels, exclusion.from_time, exclusion.to_time, {}});
  std::ranges::sort(exclusions_.back().channels);
  for (const Index sample : exclusion.samples) exclusions_by_sample_[sample].push_back(position);
  if (exclusion.samples.empty()) exclusions_by_sample_.back().push_back(position);
}

void Screen::set_lag(Index sample, double lag) {
  lags_.resize(plan_.samples.size());
  lags_[sample] = lag;
}

bool Screen::is_excluded(const Reading& reading) const {
  if (reading.flag == Flag::excluded) return true;
  if (exclusions_.empty()) return false;
  const auto covers = [&](Index position) {
    const Exclusion& exclusion = exclusions_[position];
    return !(reading.time < exclusion.from_time || reading.time > exclusion.to_time) &&
           (exclusion.channels.empty() || std::ranges::binary_search(exclusion.channels, reading.channel));
  };
  return std::ranges::any_of(exclusions_by_sample_[reading.sample], covers) ||
         std::ranges::any_of(exclusions_by_sample_.back(), covers);
}

bool Screen::admit(Reading& reading) {
  const auto drop = [](auto&... counters) {
    (++counters, ...);
    return false;
  };
  const SamplePlan& sample = plan_.samples[reading.sample];
  FlaggedSample& flagged = flagged_[reading.sample];
  if (!lags_.empty() && lags_[reading.sample] != 0) {
    reading.time += lags_[reading.sample];
    ++retimed_;
  }
  if (sample.time) reading.time = *sample.time;
  if (is_excluded(reading)) reading.flag = Flag::excluded;
  if (is_plausible(reading.time)) wells_.add(reading);
  if (reading.flag == Flag::excluded) return drop(flagged.excluded);
  if ((sample.series == no_index && !sample.is_blank) || plan_.ignored_channels[reading.channel])
    return drop(unused_);
  if (!is_plausible(reading.time)) return drop(impossible_times_);
  if (reading.flag == Flag::saturated) {
    ++flagged.saturated;
    if (!is_plausible(reading.value)) reading.value = no_value;
    return true;
  }
  if (reading.flag != Flag::ok || std::isnan(reading.value)) return drop(flagged.missing);
  if (!is_plausible(reading.value)) return drop(flagged.missing, impossible_values_);
  if (plan_.instrument == RunDescription::Instrument::mass_spectrometer && reading.value <= 0)
    return drop(flagged.missing, not_seen_);
  return true;
}

std::span<const Moment> Screen::moments(std::span<const Reading> frame) {
  seen_ += frame.size();
  readings_.clear();
  readings_.reserve(frame.size());
  moments_.clear();
  for (Reading reading : frame) {
    if (admit(reading)) readings_.push_back(reading);
  }
  if (plan_.instrument != RunDescription::Instrument::plate_reader) {
    split_by_time();
    return moments_;
  }
  auto kinetic = readings_.begin();
  if (is_destructive_) {
    kinetic = std::partition(readings_.begin(), readings_.end(), [&](const Reading& reading) {
      return plan_.samples[reading.sample].time || plan_.samples[reading.sample].is_blank;
    });
    if (kinetic != readings_.begin())
      moments_.push_back({-std::numeric_limits<double>::infinity(), {readings_.begin(), kinetic}});
  }
  split_into_cycles({kinetic, readings_.end()});
  return moments_;
}

void Screen::split_by_time() {
  if (!std::ranges::is_sorted(readings_, {}, &Reading::time))
    std::ranges::sort(readings_, {}, &Reading::time);
  for (auto first = readings_.begin(); first != readings_.end();) {
    const auto last = std::ranges::upper_bound(first, readings_.end(), first->time, {}, &Reading::time);
    moments_.push_back({first->time, {first, last}});
    first = last;
  }
}

void Screen::split_into_cycles(std::span<Reading> readings) {
  // A cycle ends where a well's channel is read again at another time.
  const auto cycle_length = [&](std::span<const Reading> rest) {
    ++cycle_;
    std::size_t length = 0;
    for (const Reading& reading : rest) {
      LastRead& last = last_reads_[std::size_t{reading.sample} * plan_.channels + reading.channel];
      if (last.cycle == cycle_ && last.time != reading.time) break;
      last = {cycle_, reading.time};
      ++length;
    }
    return length;
  };
  if (cycle_length(readings) == readings.size()) return add_cycle(readings);
  std::ranges::sort(readings, {}, &Reading::time);
  while (!readings.empty()) {
    std::size_t length = cycle_length(readings);
    while (length < readings.size() && readings[length - 1].time == readings[length].time) --length;
    add_cycle(readings.first(length));
    readings = readings.subspan(length);
  }
}

void Screen::add_cycle(std::span<const Reading> readings) {
  if (!readings.empty()) moments_.push_back({std::ranges::min(readings, {}, &Reading::time).time, readings});
}

void Screen::count_into(Counters& counters) const {
  counters["readings"] += seen_;
  counters["set_back_readings"] += retimed_;
  counters["unused_readings"] += unused_;
  counters["impossible_values"] += impossible_values_;
  counters["impossible_times"] += impossible_times_;
  counters["zero_intensities"] += not_seen_;
  FlaggedSample all;
  for (const FlaggedSample& sample : flagged_) {
    all.missing += sample.missing;
    all.saturated += sample.saturated;
    all.excluded += sample.excluded;
  }
  counters["missing_readings"] += all.missing;
  counters["saturated_readings"] += all.saturated;
  counters["excluded_readings"] += all.excluded;
}

std::vector<FlaggedSample> Screen::flagged_samples() const {
  std::vector<FlaggedSample> flagged;
  std::ranges::copy_if(flagged_, std::back_inserter(flagged), [](const FlaggedSample& sample) {
    return sample.missing + sample.saturated + sample.excluded > 0;
  });
  return flagged;
}

}  // namespace kinetrace
