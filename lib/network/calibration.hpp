#pragma once
#include <array>
#include <span>

#include "lib/network/history.hpp"
#include "lib/network/scale.hpp"

namespace kinetrace {

/// Scales and pace, as one value.
struct Scaling {
  Scaling(Arena& arena, Index species) : scales(arena.take<Scale>(species)) {}
  std::span<Scale> scales;
  Pace pace;
};

/// Chooses a Scaling from a sample of the history, a few species at a time. Does not allocate.
class Calibration {
 public:
  Calibration(Arena& arena, Index sample_capacity);

  /// `keep_linear` forbids any transform. `history` and `result` must stay until it is done.
  void start(const History& history, Scaling& result, bool keep_linear);
  /// Reads about `cells` cells, and at least one species. Returns whether the result is complete.
  bool advance(std::uint64_t cells);

 private:
  static constexpr Index lags = 3;
  /// An observation and the same series' three before it.
  using Chain = std::array<History::Id, lags + 1>;

  /// One step of a species: its size under each transform, and the mean of log(1 + amount / knee).
  struct Change {
    ByTransform sizes{};
    double log_amount = 0;
  };

  std::span<double> gather_sorted(Index species);
  /// no_value if there is none.
  double trusted_reading(History::Id id, Index species) const;
  void judge_transforms(Index species);
  void standardise(Index species);
  void measure_steps(Index species);
  /// An observation of another series that has had the same stimuli, at about the same time; or
  /// History::none.
  History::Id peer_of(History::Id id) const;
  /// Whether the species starts alike in all series, and goes on alike in peers.
  bool follows_treatments(Index species) const;
  void conclude();

  const History* history_ = nullptr;
  Scaling* result_ = nullptr;
  std::span<Chain> chain_storage_, chains_;
  std::span<double> values_;
  std::span<Change> changes_;
  Index done_ = 0;
  /// The ends of the history at the start, and of its first round of series.
  History::Id chains_end_ = 0;
  History::Id starts_end_ = 0;
  std::array<std::array<History::Id, 2>, 32> peers_{};
  std::size_t peer_count_ = 0;

  struct Pooled {
    ByTransform log_likelihood{};
    /// Sums over species of the mean squared change after 2 and 3 steps, relative to that after 1.
    double second_lag = 0;
    double third_lag = 0;
    double lagged_species = 0;
    double persistence = 0;
    double moving_species = 0;
    Index species_at_rest = 0;
  } pooled_;
};

}  // namespace kinetrace
