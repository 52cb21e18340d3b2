#include "adapters/session/going_back.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "adapters/tables/times.hpp"
#include "lib/prepare/strays.hpp"

namespace kinetrace {
namespace {

/// Moments that wait for earlier ones. Those of one time are merged.
class WaitingMoments {
 public:
  explicit WaitingMoments(std::function<void(const Moment&)> take) : take_(std::move(take)) {}

  void hold(const Moment& moment) {
    std::vector<Reading>& readings = waiting_[moment.time];
    readings.insert(readings.end(), moment.readings.begin(), moment.readings.end());
  }

  /// No moment that is still to come lies before `horizon`, unless it lies after this one.
  void add(const Moment& moment, double horizon) {
    if (moment.time < horizon && (waiting_.empty() || moment.time < waiting_.begin()->first))
      return take_(moment);
    hold(moment);
    release_before(std::min(horizon, std::nextafter(moment.time, HUGE_VAL)));
  }

  void release_before(double time) {
    for (; !waiting_.empty() && waiting_.begin()->first < time; waiting_.erase(waiting_.begin()))
      take_({waiting_.begin()->first, waiting_.begin()->second});
  }

 private:
  std::function<void(const Moment&)> take_;
  std::map<double, std::vector<Reading>> waiting_;
};

ClockSetBacks clocks_of(const Ledger& ledger) {
  const RunDescription& description = ledger.description();
  return {description, ledger.instrument(), 3600 / seconds_per(description.time_unit).value_or(no_value)};
}

/// Those that the ledger has noted and that are not void.
void for_each_recorded_frame(const Ledger& ledger, const EventReplay& replay,
                             const std::function<void(std::uint64_t number, const Frame&)>& take) {
  std::uint64_t seen = 0;
  std::uint64_t number = 0;
  replay([&](const Event& event) {
    const auto* frame = std::get_if<Frame>(&event);
    if (frame != nullptr && ++seen > ledger.void_frames() && number < ledger.frames()) take(number++, *frame);
  });
}

}  // namespace

Ledger read_ledger(const EventReplay& replay) {
  std::optional<Ledger> ledger;
  replay([&](const Event& event) {
    if (!ledger) {
      ledger.emplace(first_description(event));
      return;
    }
    ledger->check(event);
    ledger->note(event);
  });
  if (!ledger) throw InputError("The run has no description.");
  return std::move(*ledger);
}

const RunDescription& first_description(const Event& event) {
  if (const auto* description = std::get_if<RunDescription>(&event)) return *description;
  throw InputError("The run does not begin with its description.");
}

double time_of_last_frame(const Ledger& ledger, const EventReplay& replay) {
  ClockSetBacks clocks = clocks_of(ledger);
  std::vector<Reading> last;
  for_each_recorded_frame(ledger, replay, [&](std::uint64_t number, const Frame& frame) {
    clocks.add(number, frame);
    if (!frame.readings.empty()) last = frame.readings;
  });
  clocks.finish();
  double latest = 0;
  for (const Reading& reading : last) {
    const Sample& sample = ledger.description().samples[reading.sample];
    latest = std::fmax(latest, sample.time.value_or(reading.time + clocks.lag(reading.sample)));
  }
  return latest;
}

CanonicalOrder::CanonicalOrder(const Ledger& ledger, const EventReplay& replay)
    : ledger_(ledger), replay_(replay), set_backs_(clocks_of(ledger)) {
  scout();
  if (overtaken_frames_ > 0 || ledger.has_lost_hour()) {
    for_each_recorded_frame(ledger, replay,
                            [&](std::uint64_t number, const Frame& frame) { set_backs_.add(number, frame); });
    set_backs_.finish();
    if (set_backs_.found()) scout();
  }
  if (survey_.moments() == 0 || (late_frames_.empty() && added_.empty() && stray_times_.empty())) return;
  survey_ = empty_survey(ledger);
  Preparation preparation(ledger, survey_);
  walk(preparation, [&](const Moment& moment) { survey_.add(moment); });
}

std::vector<Reading> CanonicalOrder::for_each_frame(Preparation& preparation, const TakeFrame& take) const {
  const auto& replacements = ledger_.replacements();
  std::set<const Ledger::Replacement*> used;
  Frame corrected;
  for_each_recorded_frame(ledger_, replay_, [&](std::uint64_t number, const Frame& frame) {
    if (replacements.empty() && !set_backs_.found()) return take(number, frame.readings, frame.inputs);
    std::vector<Reading>& readings = corrected.readings;
    readings.clear();
    for (const Reading& reading : frame.readings) {
      const auto found = replacements.find(Ledger::key_of(reading));
      if (found == replacements.end() || number >= found->second.frames) {
        readings.push_back(reading);
      } else if (used.insert(&found->second).second) {
        readings.insert(readings.end(), found->second.readings.begin(), found->second.readings.end());
      }
    }
    corrected.inputs = frame.inputs;
    preparation.count_set_back(set_backs_.retime(number, corrected));
    take(number, readings, corrected.inputs);
  });
  std::vector<Reading> added;
  for (const auto& [key, replacement] : replacements) {
    if (!used.contains(&replacement))
      added.insert(added.end(), replacement.readings.begin(), replacement.readings.end());
  }
  return added;
}

void CanonicalOrder::scout() {
  survey_ = empty_survey(ledger_);
  late_frames_.clear();
  late_changes_.clear();
  overtaken_frames_ = 0;
  Preparation preparation(ledger_, survey_);
  EarlyStrays strays;
  double latest_moment = no_value;
  double latest_reading = no_value;
  std::uint64_t changes = 0;
  added_ = for_each_frame(preparation, [&](std::uint64_t number, std::span<const Reading> readings,
                                           const auto& inputs) {
    for (const InputChange& change : inputs) {
      if (change.time <= latest_reading) late_changes_.push_back({changes, change});
      ++changes;
    }
    const std::span<const Moment> moments = preparation.screen.moments(readings);
    if (!moments.empty() && moments.front().time <= latest_moment)
      late_frames_.push_back({number, moments.front().time});
    if (!moments.empty() && moments.front().time < latest_moment) ++overtaken_frames_;
    for (const Moment& moment : moments) {
      survey_.add(moment);
      strays.add(moment.time);
      latest_moment = std::fmax(latest_moment, moment.time);
      latest_reading = std::fmax(latest_reading, std::ranges::max(moment.readings, {}, &Reading::time).time);
    }
  });
  for (const Moment& moment : preparation.screen.moments(added_)) strays.add(moment.time);
  stray_times_ = strays.times();
  doubts_clock_ = doubts_clock_ || strays.has_early_times() || overtaken_frames_ > 0;
  for (std::size_t index = late_frames_.size(); index > 1; --index)
    late_frames_[index - 2].time = std::min(late_frames_[index - 2].time, late_frames_[index - 1].time);
}

void CanonicalOrder::walk(Preparation& preparation, const std::function<void(const Moment&)>& take) const {
  WaitingMoments waiting([&](const Moment& moment) {
    if (std::ranges::binary_search(stray_times_, moment.time)) return preparation.preparer.count_clock_jump();
    take(moment);
  });
  for (const Moment& moment : preparation.screen.moments(added_)) waiting.hold(moment);
  for (const LateChange& late : late_changes_) preparation.change_input(late.change, late.number);
  auto late_frame = late_frames_.begin();
  auto late_change = late_changes_.begin();
  std::uint64_t changes = 0;
  for_each_frame(preparation,
                 [&](std::uint64_t number, std::span<const Reading> readings, const auto& inputs) {
                   for (const InputChange& change : inputs) {
                     if (late_change != late_changes_.end() && late_change->number == changes) {
                       ++late_change;
                     } else {
                       preparation.change_input(change, changes);
                     }
                     ++changes;
                   }
                   if (late_frame != late_frames_.end() && late_frame->number == number) ++late_frame;
                   const double horizon = late_frame == late_frames_.end() ? HUGE_VAL : late_frame->time;
                   for (const Moment& moment : preparation.screen.moments(readings))
                     waiting.add(moment, horizon);
                 });
  waiting.release_before(HUGE_VAL);
  for (Index sample = 0; set_backs_.found() && sample < ledger_.description().samples.size(); ++sample)
    preparation.screen.set_lag(sample, set_backs_.lag(sample));
}

}  // namespace kinetrace
