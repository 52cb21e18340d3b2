#include "lib/prepare/preparer.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace kinetrace {
namespace {

template <class T>
std::span<T> row_in(std::vector<T>& table, std::size_t row, std::size_t width) {
  return std::span(table).subspan(row * width, width);
}

template <class T>
void grow_to(std::vector<T>& table, std::size_t size) {
  if (table.size() < size) table.resize(size);
}

/// Calls `visit` with each stretch of neighbours that have one key.
template <class T, class Key, class Visit>
void for_each_stretch(std::span<T> items, Key key, Visit visit) {
  for (auto first = items.begin(); first != items.end();) {
    const auto last = std::find_if(first + 1, items.end(), [&](T& item) { return key(item) != key(*first); });
    visit(std::span<T>(first, last));
    first = last;
  }
}

}  // namespace

Preparer::Preparer(const Plan& plan)
    : plan_(plan),
      inputs_(plan.samples.size(), plan.inputs),
      blanks_(plan),
      scale_(plan.normalise > 0 ? plan.channels : 0, plan.normalise),
      baselines_(plan),
      vehicles_(plan),
      clocks_(plan.series.size()),
      last_inputs_(plan.series.size() * plan.inputs),
      slot_of_sample_(plan.samples.size(), no_index),
      means_(plan.width),
      sample_inputs_(2 * std::size_t{plan.inputs}),
      observations_(plan.groups) {
  if (std::ranges::any_of(plan.signals, [](const Signal& signal) { return signal.floor > 0; }))
    last_divisors_.resize(plan.samples.size() * plan.signals.size());
}

bool Preparer::has_passed(Index sample, double time) const {
  const Index series = plan_.samples[sample].series;
  return series != no_index && time <= clocks_[series].last_time;
}

void Preparer::change_input(const InputChange& change, std::uint64_t order) {
  const Index series = plan_.samples[change.sample].series;
  if (series != no_index && plan_.series[series].number != no_index) inputs_.add(change, order);
}

bool Preparer::prepare(const Moment& moment) {
  const std::uint64_t out_of_order_before = out_of_order_;
  for (std::vector<Observation>& group : observations_) group.clear();
  gather(moment.readings);

  // A stage is the samples that were taken at one time: all of them, unless a plate is sampled destructively.
  const bool is_destructive = std::isinf(moment.time);
  const auto stage_of = [&](const Slot& slot) { return is_destructive ? slot.time : 0.0; };
  std::ranges::sort(slots_, {}, [&](const Slot& slot) {
    const SamplePlan& sample = plan_.samples[slot.sample];
    return std::tuple(stage_of(slot), sample.series, sample.rank);
  });
  correct_samples();

  rows_ = 0;
  grow_to(species_, slots_.size() * plan_.width);
  grow_to(values_, species_.size());
  grow_to(flags_, species_.size());
  grow_to(replicates_, species_.size());
  grow_to(input_rows_, slots_.size() * 2 * plan_.inputs);
  for_each_stretch(std::span<const Slot>(slots_), stage_of,
                   [&](std::span<const Slot> stage) { prepare_stage(stage); });
  return out_of_order_ == out_of_order_before;
}

void Preparer::gather(std::span<const Reading> readings) {
  slots_.clear();
  for (const Reading& reading : readings) {
    Index& row = slot_of_sample_[reading.sample];
    if (row == no_index) {
      row = static_cast<Index>(slots_.size());
      slots_.push_back({reading.sample, row, reading.time});
    }
    slots_[row].time = std::min(slots_[row].time, reading.time);
  }
  const std::size_t cells = slots_.size() * plan_.channels;
  grow_to(means_, cells);
  grow_to(channels_, cells);
  std::fill_n(means_.begin(), cells, MeasuredMean{});
  for (const Reading& reading : readings) {
    means_[std::size_t{slot_of_sample_[reading.sample]} * plan_.channels + reading.channel].add(
        {reading.value, reading.flag, 1});
  }
  for (std::size_t cell = 0; cell < cells; ++cell) channels_[cell] = means_[cell].mean();
  for (const Slot& slot : slots_) slot_of_sample_[slot.sample] = no_index;
}

std::span<Measured> Preparer::channels_of(const Slot& slot) {
  return row_in(channels_, slot.row, plan_.channels);
}

void Preparer::correct_samples() {
  for (const Slot& slot : slots_) {
    merge_duplicates(plan_.duplicates, channels_of(slot));
    if (plan_.samples[slot.sample].is_blank) blanks_.record(slot.sample, channels_of(slot));
  }
  blanks_.update();
  std::erase_if(slots_, [&](const Slot& slot) { return plan_.samples[slot.sample].is_blank; });
  for (const Slot& slot : slots_) {
    const Index pool = plan_.samples[slot.sample].blank_pool;
    if (pool != no_index) blanks_.subtract(pool, channels_of(slot));
    for (std::size_t channel = 0; pool == no_index && channel < plan_.backgrounds.size(); ++channel)
      channels_of(slot)[channel].value -= plan_.backgrounds[channel];
    if (plan_.normalise > 0) scale_.normalise(channels_of(slot));
  }
}

void Preparer::prepare_stage(std::span<const Slot> slots) {
  points_.clear();
  const auto series_of = [&](const Slot& slot) { return plan_.samples[slot.sample].series; };
  for_each_stretch(slots, series_of, [&](std::span<const Slot> own) {
    const Point point{series_of(own.front()), std::ranges::min(own, {}, &Slot::time).time, own,
                      row_in(species_, points_.size(), plan_.width)};
    if (!keeps_time(point.series, point.time)) return;
    average(point);
    undefined_ += baselines_.correct(point.series, point.time, point.species);
    if (plan_.series[point.series].number == no_index) return vehicles_.record(point.series, point.species);
    points_.push_back(point);
  });
  std::ranges::sort(points_, {}, [](const Point& point) { return std::pair(point.time, point.series); });
  for (const Point& point : points_) {
    const Index pool = plan_.series[point.series].vehicle_pool;
    if (pool != no_index) undefined_ += vehicles_.correct(pool, point.species);
    observe(point);
  }
}

bool Preparer::keeps_time(Index series, double time) {
  Clock& clock = clocks_[series];
  if (time <= clock.last_time) {
    ++out_of_order_;
    return false;
  }
  // One point after a jump is left out. If the next goes on from there, the run had really paused.
  const double limit = jump_factor * clock.longest_step;
  const double jump_time = std::exchange(clock.jump_time, no_value);
  if (clock.steps < steps_to_know_pace || time - clock.last_time <= limit) return true;
  if (time > jump_time && time - jump_time <= limit) return true;
  clock.jump_time = time;
  ++clock_jumps_;
  return false;
}

void Preparer::average(const Point& point) {
  std::fill_n(means_.begin(), plan_.width, MeasuredMean{});
  for (const Slot& slot : point.slots) {
    const std::span<const Measured> channels = channels_of(slot);
    for (std::size_t index = 0; index < plan_.signals.size(); ++index) {
      const Signal& signal = plan_.signals[index];
      Measured cell = channels[signal.channel];
      if (signal.divisor != no_index) {
        Measured divisor = channels[signal.divisor];
        if (signal.floor > 0) {
          Measured& last = last_divisors_[slot.sample * plan_.signals.size() + index];
          // A density serves for one reading: that of its own cycle, or else the next.
          if (divisor.flag == Flag::missing) divisor = last;
          last = cell.flag == Flag::missing ? divisor : Measured{};
          floored_ += static_cast<unsigned>(cell.ok() && divisor.value < signal.floor);
        }
        const bool was_read = cell.flag != Flag::missing;
        cell = divisor.value < signal.least_divisor ? Measured{} : divide(cell, divisor, signal.floor);
        undefined_ += static_cast<unsigned>(was_read && cell.flag == Flag::missing);
      }
      means_[plan_.samples[slot.sample].first_species + index].add(cell);
    }
  }
  for (std::size_t index = 0; index < plan_.width; ++index) point.species[index] = means_[index].mean();
}

void Preparer::observe(const Point& point) {
  const auto values = row_in(values_, rows_, plan_.width);
  const auto flags = row_in(flags_, rows_, plan_.width);
  const auto replicates = row_in(replicates_, rows_, plan_.width);
  for (std::size_t index = 0; index < values.size(); ++index) {
    Measured cell = point.species[index];
    if (!std::isnan(cell.value) && !is_plausible(cell.value)) {
      cell = {};
      ++undefined_;
    }
    values[index] = cell.value;
    flags[index] = cell.flag;
    replicates[index] = static_cast<std::uint8_t>(std::clamp<std::uint32_t>(cell.readings, 1, 255));
  }
  const SeriesPlan& series = plan_.series[point.series];
  Observation observation{series.number, point.time, values, {}, flags, replicates, {}};
  observe_inputs(point, observation);
  observations_[series.group].push_back(observation);
  ++rows_;

  Clock& clock = clocks_[point.series];
  if (std::isfinite(clock.last_time)) {
    clock.longest_step = std::max(clock.longest_step, point.time - clock.last_time);
    ++clock.steps;
  }
  clock.first_time = std::fmin(clock.first_time, point.time);
  clock.last_time = point.time;
}

void Preparer::observe_inputs(const Point& point, Observation& observation) {
  const std::size_t inputs = plan_.inputs;
  const double last_time = clocks_[point.series].last_time;
  const bool is_first = !std::isfinite(last_time);
  // The levels now, then their means since the last point, both averaged over the samples.
  const auto row = row_in(input_rows_, rows_, 2 * inputs);
  std::ranges::fill(row, 0.0);
  double samples = 0;
  for (const Slot& slot : point.slots) {
    inputs_.advance(slot.sample, is_first ? point.time : last_time, point.time,
                    row_in(sample_inputs_, 0, inputs), row_in(sample_inputs_, 1, inputs));
    ++samples;
    for (std::size_t index = 0; index < row.size(); ++index)
      row[index] += (sample_inputs_[index] - row[index]) / samples;
  }
  const auto last = row_in(last_inputs_, point.series, inputs);
  observation.inputs = row.first(inputs);
  if (!is_first && !std::ranges::equal(row.last(inputs), last))
    observation.inputs_since_last = row.last(inputs);
  std::ranges::copy(observation.inputs, last.begin());
}

void Preparer::count_into(Counters& counters) const {
  counters["points_out_of_order"] += out_of_order_;
  counters["clock_jumps"] += clock_jumps_;
  counters["densities_below_floor"] += floored_;
  counters["undefined_ratios"] += undefined_;
}

}  // namespace kinetrace
