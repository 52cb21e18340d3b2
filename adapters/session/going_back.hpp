#pragma once
#include <functional>
#include <vector>

#include "adapters/session/preparation.hpp"
#include "adapters/session/session.hpp"
#include "lib/prepare/set_backs.hpp"

namespace kinetrace {

/// Checks and notes every event. A run that was cut short stays open. Throws InputError.
Ledger read_ledger(const EventReplay& replay);

/// A run's first event as its description. Throws InputError if it is not one.
const RunDescription& first_description(const Event& event);

/// Of its last reading, allowing for a clock that was set back; 0 before the first. The highest time of all
/// would be spoilt by one jump of the clock.
double time_of_last_frame(const Ledger& ledger, const EventReplay& replay);

/// A run's corrected readings in canonical order. It replays the events to see which come late, and
/// again for each walk, holding back only those moments that a later frame overtakes.
class CanonicalOrder {
 public:
  /// The ledger has noted all the events. Both must outlive it.
  CanonicalOrder(const Ledger& ledger, const EventReplay& replay);

  /// How many frames came after one of a later time.
  std::uint64_t overtaken_frames() const { return overtaken_frames_; }
  /// Whether a frame came late or lies before the run began, so that later ones may show its clock was wrong.
  bool doubts_clock() const { return doubts_clock_; }
  /// Of all moments, in that order.
  const ChannelSurvey& survey() const { return survey_; }
  /// Screens the frames and changes the inputs in a fresh preparation, and calls `take` with each moment.
  /// The preparation is then ready for the frames that follow.
  void walk(Preparation& preparation, const std::function<void(const Moment&)>& take) const;

 private:
  struct LateFrame {
    std::uint64_t number = 0;
    /// The earliest moment of this and all later late frames.
    double time = 0;
  };
  struct LateChange {
    std::uint64_t number = 0;
    InputChange change;
  };
  using TakeFrame = std::function<void(std::uint64_t number, std::span<const Reading> corrected,
                                       const std::vector<InputChange>& inputs)>;

  /// Returns the corrections that replaced nothing.
  std::vector<Reading> for_each_frame(Preparation& preparation, const TakeFrame& take) const;
  void scout();

  const Ledger& ledger_;
  const EventReplay& replay_;
  ClockSetBacks set_backs_;
  std::vector<LateFrame> late_frames_;
  std::vector<LateChange> late_changes_;
  std::vector<Reading> added_;
  std::vector<double> stray_times_;
  std::uint64_t overtaken_frames_ = 0;
  bool doubts_clock_ = false;
  ChannelSurvey survey_;
};

}  // namespace kinetrace
