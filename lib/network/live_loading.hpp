#pragma once
#include <array>

#include "lib/core/moments.hpp"
#include "lib/network/peers.hpp"

namespace kinetrace {

/// Takes out of each observation, as it comes, the error that all its species share: the loading of the
/// sample and the gain of its series. lib/response does the same with hindsight. Does not allocate.
///
/// The species are split into two halves, which have such an error in common but no noise. An error of one
/// sample makes a step and then takes it back, which gives its variance; a gain shows at the series' start.
class LiveLoading {
 public:
  LiveLoading(Arena& arena, Index species, Index series);
  /// Forgets the series, but not how large the errors have been.
  void clear();

  /// `levels` has the observation's levels, and loses the error. `interval` is 0 where a series starts.
  void remove(const History::Entry& entry, double interval, std::span<const Cell> cells,
              std::span<const Scale> scales, std::span<double> levels);

 private:
  using Halves = std::array<double, 2>;
  struct Track {
    double gain = 0;
    double loading = 0;
    /// Of the last step, beyond that of its peers; no_value if it had none.
    Halves step{no_value, no_value};
  };
  /// The variance of a mean of these products, if it is clearly above 0.
  static double beyond_chance(const Moments& products);

  Peers peers_;
  std::span<Track> tracks_;
  std::span<double> last_levels_, slopes_;
  /// Products of the two halves: at starts, and of a step with the one before. Squares of their means.
  Moments start_products_, return_products_, start_squares_, step_squares_;
};

}  // namespace kinetrace
