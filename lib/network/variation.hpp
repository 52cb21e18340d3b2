#pragma once
#include "lib/network/history.hpp"

namespace kinetrace {

/// Which species and inputs have ever differed, over time or between series. The data say nothing about the
/// edges of one that has not, so it has none. Does not allocate.
class Variation {
 public:
  Variation(Arena& arena, Index species, Index inputs);
  /// Of a whole history.
  Variation(Arena& arena, const History& history);

  /// An input counts only once it has acted over an interval.
  void add(const History& history, History::Id id);
  /// For species whose levels are not read one by one.
  void assume_species_vary();

  bool varies(Index source) const { return varies_[source]; }
  /// Sets the odds of a target's edges to 0 where it or the source has never varied.
  void rule_out(Index target, std::span<float> odds) const;

 private:
  void note(Index source, double value);

  Index species_;
  /// How many sources have not varied yet.
  Index still_;
  std::span<double> first_;
  std::span<bool> varies_;
};

}  // namespace kinetrace
