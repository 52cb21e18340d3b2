#pragma once
#include <cstdint>
#include <span>

#include "lib/core/ring.hpp"
#include "lib/state/compressive_sensing.hpp"

namespace kinetrace {

/// Recovers the levels of species from channels that are weighted sums of them (Nie et al. 2014, step 1).
///
/// A level is the series' start plus a displacement. Few species are ever displaced, and the same ones in all
/// series and at all times, so their support is learned from the latest readings together. Each reading is
/// solved against its series' first, so an early mistake is not carried forward. Starting levels that the
/// experiment does not give are recovered in the same way from the first readings, which needs most of them
/// to be zero. Nothing allocates, and the work for an observation is bounded.
class Recovery {
 public:
  /// It learns from the latest `window` readings.
  Recovery(Arena& arena, const Experiment& experiment, Index window = 32);

  /// Learns from an observation of the channels, then recovers it. Returns whether the support was learned
  /// afresh. Observations must be valid: a known series and one value for each channel, missing if not
  /// finite.
  bool observe(const Observation& observation) noexcept;
  /// Recovers an observation again, with all that has been learned since. It changes only the views below.
  void recover(const Observation& observation) noexcept;
  /// One for each species, of the last observation recovered.
  std::span<const double> levels() const { return levels_; }
  std::span<const double> variances() const { return variances_; }

  /// For a whole history at once: keep() each observation, learn(), then recover() each. Returns whether the
  /// observation was its series' first.
  bool keep(const Observation& observation) noexcept;
  /// Takes over the series' first readings from a recovery of an equal experiment.
  void take_starts(const Recovery& other) noexcept;
  void learn() noexcept;

  const SensingMatrix& matrix() const { return matrix_; }
  const CompressiveSensing& displacements() const { return displacements_.solver; }
  /// Whether the starting levels were given, or sparse enough to recover.
  bool starts_known() const { return first_readings_.count == 0 || first_readings_.solver.trusted(); }
  /// The mean square by which the series' first readings differ from what their given starts imply, over
  /// that of the readings themselves.
  double start_mismatch() const { return start_squares_ > 0 ? mismatch_squares_ / start_squares_ : 0; }

 private:
  /// The latest readings of one kind, and what has been learned from them.
  struct Learner {
    Learner(Arena& arena, const SensingMatrix& matrix, Index window);
    void keep(std::span<const double> reading) noexcept;
    void learn(int rounds) noexcept;
    ConstMatrixView kept() const;

    CompressiveSensing solver;
    Index channels;
    /// Whole readings, one after the other.
    Ring<double> window;
    /// Of all readings so far.
    std::uint64_t count = 0;
  };
  struct Start {
    bool given = false;
    bool read = false;
  };

  std::span<double> known_start(Index series) const;
  std::span<double> reference(Index series) const;
  void take_difference(const Observation& observation) noexcept;
  std::span<const double> unexplained_start(Index series) noexcept;
  void solve_start(Index series) noexcept;

  SensingMatrix matrix_;
  Learner displacements_;
  Learner first_readings_;
  std::span<Start> starts_;
  /// By series: the given starting levels, 0 where unknown; and the scaled readings of the start.
  std::span<double> known_starts_;
  std::span<double> references_;
  std::span<double> difference_;
  std::span<double> start_;
  std::span<double> start_variances_;
  std::span<double> levels_;
  std::span<double> variances_;
  /// How ill the last observation fitted what had been learned; about 1 if well.
  double misfit_ = 0;
  double mismatch_squares_ = 0;
  double start_squares_ = 0;
};

}  // namespace kinetrace
