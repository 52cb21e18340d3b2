#pragma once
#include "lib/network/live_network.hpp"
#include "lib/state/kalman.hpp"

namespace kinetrace {

/// A cell's estimate as a level and its variance.
std::pair<double, double> estimated_level(const Scale& scale, const Cell& cell);

/// One interval of the network learned so far, linearised about a state. Does not allocate.
class Transition {
 public:
  Transition(Arena& arena, const Dictionary& dictionary);

  /// From `levels`, which were `earlier` one observation before. `stimulus_age` is at the interval's end.
  void compute(const LiveNetwork& network, std::span<const double> levels, std::span<const double> earlier,
               std::span<const double> inputs, double interval, double stimulus_age);

  std::span<const double> predicted() const { return predicted_; }
  SparseRows jacobian() const {
    return {starts_, columns_.first(starts_.back()), values_.first(starts_.back())};
  }
  std::span<const double> process_variances() const { return process_variances_; }

 private:
  std::span<double> terms_, regulators_, predicted_, process_variances_, values_;
  std::span<Index> starts_, columns_;
};

/// Follows every series with the Kalman filter, whose transition is the network learned so far.
class Tracker {
 public:
  Tracker(Arena& arena, const Dictionary& dictionary, Index series, Index covariance_block);

  /// Filters the history's last observation. cells() then has it with its estimates.
  void follow(const LiveNetwork& network, const History& history);

  /// A series' last observation; its id is History::none before the first.
  struct Track {
    History::Id id = History::none;
    double time = no_value;
    Index epoch = 0;
  };
  const Track& track(Index series) const { return tracks_[series]; }
  std::span<const Cell> cells(Index series) const { return slice(cells_, series, species_); }
  std::span<const double> inputs(Index series) const { return slice(inputs_, series, input_count_); }
  const KalmanFilter& filter() const { return filter_; }

 private:
  template <class T>
  static std::span<T> slice(std::span<T> all, Index series, Index width) {
    return all.subspan(std::size_t{series} * width, width);
  }
  void restart(const Scaling& scaling, Index series, std::span<const Cell> cells, bool from_readings);
  /// Updates the filter with the readings in `levels_`.
  void correct(Index series);

  Index species_;
  Index input_count_;
  KalmanFilter filter_;
  Transition transition_;
  std::span<Track> tracks_;
  std::span<Cell> cells_;
  /// The estimates one observation before the last, in the units of the data.
  std::span<double> earlier_;
  std::span<double> inputs_, levels_, variances_, parted_means_, parted_variances_;
};

}  // namespace kinetrace
