#pragma once
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "lib/run/events.hpp"

namespace kinetrace {

/// Finds where a sample's clock was set back and stayed back, and by how much.
///
/// A late reading fills a gap, and the next goes on from the latest. After a set-back, a sample's channel
/// returns into a stretch that it has read at a steady pace without a gap, and goes on from there at that
/// pace. The reading after the set-back was then really taken one pace after the one before it.
///
/// A clock that is put forward looks like a pause, so that is only undone where a frame says so.
class ClockSetBacks {
 public:
  /// In a table, a series that repeats its times or starts again from its beginning is being replicated. A
  /// sample with a time of its own has no clock. `hour` is in the run's unit, or NaN if that is unknown: a
  /// step back by an hour is the end of summer time, and needs less proof.
  ClockSetBacks(const RunDescription& description, RunDescription::Instrument instrument, double hour);

  /// Takes the frames in order of arrival, and then finish().
  void add(std::uint64_t number, const Frame& frame);
  void finish();
  bool found() const { return !lags_.empty(); }

  /// Gives the frame's readings and input changes their true times. Returns how many readings that moved.
  std::size_t retime(std::uint64_t number, Frame& frame) const;
  /// What the sample's latest times lack.
  double lag(Index sample) const;

 private:
  /// From a frame on, a sample's recorded times lack this much.
  struct Lag {
    std::uint64_t frame = 0;
    double lag = 0;
    /// The clock may have been changed within that frame. Readings on the far side of this time came before.
    double divide = 0;
  };
  /// Of one sample's channel.
  struct Clock {
    double first = no_value;
    double last = no_value;
    double latest = -std::numeric_limits<double>::infinity();
    /// The steps up to the latest have been of about this length, since this time.
    double pace = 0;
    double steady_since = 0;
    /// Already added to the times above.
    double lag = 0;
    /// The last reading stepped back, and the next will tell whether the clock was set.
    std::optional<Lag> doubt;
  };

  void take_hour_back(std::uint64_t frame);
  void advance(Index sample, Clock& clock, std::uint64_t frame, double recorded);
  std::optional<double> set_back_by(const Clock& clock, double time) const;
  void adopt(Index sample, Clock& clock, const Lag& lag);
  double lag_at(Index sample, std::uint64_t frame, double recorded) const;

  const RunDescription& description_;
  std::size_t channels_;
  bool is_table_;
  double hour_;
  std::vector<Clock> clocks_;
  /// By sample, in order; empty until there is one.
  std::vector<std::vector<Lag>> lags_;
};

}  // namespace kinetrace
