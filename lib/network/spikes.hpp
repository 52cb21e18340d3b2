#pragma once
#include "lib/network/calibration.hpp"

namespace kinetrace {

/// Finds gross errors as far as they can be told without a model: one or two readings that leap away from
/// their series and straight back, while the other series do nothing of the kind. Does not allocate.
class SpikeFinder {
 public:
  SpikeFinder() = default;
  /// Goes on from the marks that a history has.
  explicit SpikeFinder(const History& history);

  /// Decides again which of an observation's cells are spikes, from up to two readings on either side, and
  /// fills in their means.
  void judge(History& history, const Scaling& scaling, History::Id id);

  /// Judges the two observations before a series' newest, if need be. Returns the series' last observation
  /// that later readings can no longer show to be a spike, or History::none.
  History::Id follow(History& history, const Scaling& scaling, History::Id newest);

  /// Whether follow() has let an observation through.
  static bool is_settled(const History& history, History::Id id);

  std::uint64_t marked() const { return marked_; }
  double rate(const History& history) const {
    return static_cast<double>(marked_) / static_cast<double>((history.end() - first_) * history.species());
  }

 private:
  bool is_shared(const History& history, const Scaling& scaling, History::Id id, Index species,
                 double excess) const;

  History::Id first_ = 0;
  std::uint64_t marked_ = 0;
};

/// Whether an observation comes just after a treatment that no other series had. However brief and large a
/// change is there, nothing shows it to be an error, unless errors are common in this run.
bool may_answer_treatment(const History& history, History::Id id, double error_rate);

/// Whether more of the other series made the same leap at the same time than errors at `error_rate` would.
inline bool is_shared_leap(double alike, double others, double error_rate) {
  const double expected = others * error_rate;
  return alike > expected + 3 * std::sqrt(expected) + 0.5;
}

}  // namespace kinetrace
