#pragma once
#include "lib/network/history.hpp"
#include "lib/state/recovery.hpp"

namespace kinetrace {

/// With a measurement matrix: the channels' readings behind the history, and the recovery that turns them
/// into its cells. Without one it takes next to no memory and is not used. Does not allocate.
class CombinedReadings {
 public:
  CombinedReadings(Arena& arena, const Experiment& experiment, Index history_capacity);
  /// What `other` has read of the history's observations, to be learned from afresh by learn_from_all().
  CombinedReadings(Arena& arena, const Experiment& experiment, const CombinedReadings& other,
                   const History& history);

  /// Fills the cells of the history's last observation. If that taught something new about the support, it
  /// solves the latest observations again and returns true.
  bool take(const Observation& observation, History& history) noexcept;
  /// Learns from the whole history, or an even sample of a long one, and fills all its cells again.
  void learn_from_all(History& history) noexcept;

  const Recovery& recovery() const { return recovery_; }
  /// 1 for each species whose changes stand out.
  std::span<const std::uint8_t> moving() const { return recovery_.displacements().standing_out(); }

 private:
  Observation observation_at(const History& history, History::Id id) const;
  std::span<double> readings(History::Id id) const {
    return readings_.subspan(static_cast<std::size_t>(id % capacity_) * channels_, channels_);
  }
  /// Writes the observation that was recovered last into its cells.
  void write_cells(History& history, History::Id id) const noexcept;
  void fill(History& history, History::Id id) noexcept;

  Index channels_;
  Index capacity_;
  Recovery recovery_;
  std::span<double> readings_;
};

}  // namespace kinetrace
