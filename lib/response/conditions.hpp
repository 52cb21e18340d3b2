#pragma once
#include <vector>

#include "lib/core/experiment.hpp"
#include "lib/network/history.hpp"

namespace kinetrace {

/// A history as a grid of conditions by times. Series that had the same inputs at the same times are
/// replicates of one condition. Dense times are joined into a few knots, closest just after a treatment, so
/// that reading a well more often adds precision but no further cells.
class Conditions {
 public:
  /// Beyond this many, series belong to no condition.
  static constexpr Index capacity = 96;

  /// `history` must outlive it.
  explicit Conditions(const History& history);

  const History& history() const { return history_; }
  Index size() const { return static_cast<Index>(inputs_.size()); }
  Index knots() const { return static_cast<Index>(times_.size()); }
  /// The mean time of each knot's observations.
  std::span<const double> times() const { return times_; }
  /// The same on a clock that runs fastest just after each treatment, from 0 to 1.
  std::span<const double> phases() const { return phases_; }

  Index series() const { return static_cast<Index>(of_series_.size()); }
  /// The mean number of series of a condition.
  double replicates() const { return replicates_; }
  /// no_index if there was no room for its condition.
  Index of_series(Index series) const { return of_series_[series]; }
  Index knot_of(History::Id id) const { return knot_of_[id - history_.begin()]; }

  /// The mean level of each input between a knot and the one before. They are 0 at the first knot.
  std::span<const double> inputs_before(Index condition, Index knot) const {
    return std::span(inputs_[condition]).subspan(knot * history_.input_count(), history_.input_count());
  }
  /// The level of largest size that an input reaches.
  double dose(Index condition, Index input) const;

 private:
  void place_knots();
  void join_series();
  std::vector<double> mean_inputs(std::span<const History::Id> series) const;

  const History& history_;
  std::vector<double> times_, phases_;
  std::vector<Index> knot_of_, of_series_;
  double replicates_ = 0;
  /// For each condition, knot by input.
  std::vector<std::vector<double>> inputs_;
};

}  // namespace kinetrace
