#include "lib/prepare/set_backs.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "lib/prepare/screen.hpp"

namespace kinetrace {
namespace {

bool keeps_pace(double step, double pace) { return std::abs(step - pace) < 0.25 * pace; }

}  // namespace

ClockSetBacks::ClockSetBacks(const RunDescription& description, RunDescription::Instrument instrument,
                             double hour)
    : description_(description),
      channels_(description.channels.size()),
      is_table_(instrument != RunDescription::Instrument::plate_reader),
      hour_(hour) {}

void ClockSetBacks::take_hour_back(std::uint64_t frame) {
  for (std::size_t cell = 0; cell < clocks_.size(); ++cell) {
    Clock& clock = clocks_[cell];
    if (std::isnan(clock.last)) continue;
    adopt(static_cast<Index>(cell / channels_), clock,
          {frame, clock.lag - hour_, clock.last - clock.lag + hour_ / 2});
  }
}

void ClockSetBacks::add(std::uint64_t number, const Frame& frame) {
  if (frame.follows_lost_hour && !std::isnan(hour_)) take_hour_back(number);
  for (const Reading& reading : frame.readings) {
    if (description_.samples[reading.sample].time || !is_plausible(reading.time)) continue;
    if (clocks_.empty()) clocks_.resize(description_.samples.size() * channels_);
    advance(reading.sample, clocks_[reading.sample * channels_ + reading.channel], number, reading.time);
  }
}

void ClockSetBacks::finish() {
  for (std::size_t cell = 0; cell < clocks_.size(); ++cell) {
    Clock& clock = clocks_[cell];
    if (clock.doubt && clock.doubt->lag == clock.lag + hour_)
      adopt(static_cast<Index>(cell / channels_), clock, *clock.doubt);
  }
}

std::optional<double> ClockSetBacks::set_back_by(const Clock& clock, double time) const {
  const double steady_steps = (clock.latest - clock.steady_since) / clock.pace;
  const bool fills_no_gap = time > clock.steady_since - clock.pace / 2;
  const bool starts_again = std::abs(time - clock.first) < 1e-3 * clock.pace;
  if (keeps_pace(time + hour_ - clock.latest, clock.pace) && steady_steps > 1.5 &&
      (fills_no_gap || clock.steady_since == clock.first) && !(is_table_ && starts_again)) {
    return hour_;
  }
  if (!(steady_steps > 4.5 && fills_no_gap)) return std::nullopt;
  const bool repeats_a_time = std::abs(std::remainder(clock.latest - time, clock.pace)) < 1e-3 * clock.pace;
  if (is_table_ && (repeats_a_time || time < clock.first + clock.pace)) return std::nullopt;
  return clock.latest + clock.pace - time;
}

void ClockSetBacks::advance(Index sample, Clock& clock, std::uint64_t frame, double recorded) {
  const double step = recorded + clock.lag - clock.last;
  if (step == 0) return;
  if (const auto doubt = std::exchange(clock.doubt, std::nullopt); doubt && keeps_pace(step, clock.pace)) {
    clock.latest = clock.last += doubt->lag - clock.lag;
    adopt(sample, clock, *doubt);
  } else if (clock.lag != 0 && keeps_pace(recorded - clock.latest, clock.pace) &&
             !keeps_pace(step, clock.pace)) {
    // The clock has been put right again.
    adopt(sample, clock, {frame, 0, recorded - clock.lag / 2});
  }
  const double time = recorded + clock.lag;
  const double last = std::exchange(clock.last, time);
  if (std::isnan(last)) clock.first = time;
  if (time < last && last == clock.latest) {
    if (const auto amount = set_back_by(clock, time))
      clock.doubt = {frame, clock.lag + *amount, recorded + *amount / 2};
  }
  if (time <= clock.latest) return;
  if (!keeps_pace(time - clock.latest, clock.pace)) {
    clock.pace = time - clock.latest;
    clock.steady_since = clock.latest;
  }
  clock.latest = time;
}

void ClockSetBacks::adopt(Index sample, Clock& clock, const Lag& lag) {
  lags_.resize(description_.samples.size());
  std::vector<Lag>& lags = lags_[sample];
  // The sample's other channels see the same change.
  if (lags.empty() ||
      (lags.back().frame < lag.frame && !keeps_pace(clock.pace + lag.lag - lags.back().lag, clock.pace)))
    lags.push_back(lag);
  clock.lag = lag.lag;
}

double ClockSetBacks::lag_at(Index sample, std::uint64_t frame, double recorded) const {
  const std::vector<Lag>& lags = lags_[sample];
  const auto next = std::ranges::upper_bound(lags, frame, {}, &Lag::frame);
  if (next == lags.begin()) return 0;
  const Lag& latest = next[-1];
  const double before = next - 1 == lags.begin() ? 0 : next[-2].lag;
  const bool came_before = latest.frame == frame && (recorded > latest.divide) == (latest.lag > before);
  return came_before ? before : latest.lag;
}

std::size_t ClockSetBacks::retime(std::uint64_t number, Frame& frame) const {
  if (!found()) return 0;
  std::size_t moved = 0;
  for (Reading& reading : frame.readings) {
    const double lag = lag_at(reading.sample, number, reading.time);
    reading.time += lag;
    moved += lag != 0 ? 1 : 0;
  }
  for (InputChange& change : frame.inputs) change.time += lag_at(change.sample, number, change.time);
  return moved;
}

double ClockSetBacks::lag(Index sample) const {
  return !found() || lags_[sample].empty() ? 0 : lags_[sample].back().lag;
}

}  // namespace kinetrace
