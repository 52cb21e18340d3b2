#pragma once
#include "lib/network/calibration.hpp"
#include "lib/network/live_loading.hpp"
#include "lib/network/running_sums.hpp"

namespace kinetrace {

/// The steady gain of a filter for a random walk whose steps have `ratio` times the variance of the noise:
/// it solves K^2 = ratio (1 - K).
inline double steady_gain(double ratio) { return 2 / (1 + std::sqrt(1 + 4 / ratio)); }

/// The running sums under one scaling, and the rows that feed them. Each interval of a series gives a row
///
///   level' - level = reach * (weights . terms + constant + own * level) + momentum * (level - past) + noise,
///
/// where `past` is the filtered level one observation earlier. It takes up reading noise in the target's own
/// level, and smooth trends. Regulators are smoothed with a lag of one observation. A row enters as its
/// contrast with the Peers before it, so that what they all do counts once.
class Evidence {
 public:
  /// The terms that are always in, after the dictionary's.
  enum Fixed : Index { constant, own, momentum, fixed_count };

  Evidence(Arena& arena, const Dictionary& dictionary, Index series, const Options& options);

  /// Forgets everything. Set scaling() before the next add().
  void clear();
  /// Adds the intervals of a series up to this observation that it does not have yet.
  void add(const History& history, History::Id id);

  Scaling& scaling() { return scaling_; }
  const Scaling& scaling() const { return scaling_; }
  /// Whether an inhibitor has blocked this species in some row.
  bool has_blocked(Index species) const { return blocked_[species]; }
  const RunningSums& sums() const { return sums_; }

  /// The steady gain of a filter for a random walk under reading noise.
  static double filter_gain(const Scale& scale);
  /// Whether so many species have a Gram matrix, and Hill terms, between refinements.
  static bool fits_sums(Index species) { return species <= 400; }

 private:
  struct Track {
    History::Id last = History::none;
    double time = 0;
  };
  struct Level {
    double last = 0;
    double past = 0;
    bool last_was_spike = false;
  };
  void add_interval(const History& history, History::Id id);
  void contrast_with_peers(const History::Entry& entry, double interval);

  Dictionary dictionary_;
  double half_life_;
  double latest_time_ = 0;
  Scaling scaling_;
  RunningSums sums_;
  LiveLoading loading_;
  Peers peers_;
  std::span<Track> tracks_;
  std::span<Level> levels_;
  std::span<double> now_, regulators_, row_;
  std::span<bool> blocked_;
};

}  // namespace kinetrace
