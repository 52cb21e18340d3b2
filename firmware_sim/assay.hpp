#pragma once
#include <concepts>
#include <memory>
#include <span>
#include <vector>

#include "firmware_sim/cell.hpp"
#include "lib/core/experiment.hpp"

namespace kinetrace::sim {

/// How the series after the first are treated.
enum class Treatments : std::uint8_t {
  random,   ///< any of the stimuli, and an inhibitor in every other series
  crossed,  ///< no stimulus or one, with no inhibitor or one, in turn; further series repeat those
};

/// With `uneven`, the steps of a series last 1, 2, 3, ... intervals.
enum class Times : std::uint8_t { even, uneven };

struct AssayOptions {
  /// Series that start at time 0. The first is untreated.
  Index series = 12;
  /// Time points in each series.
  Index points = 25;
  double interval_min = 5;
  /// So many species have an inhibitor among the inputs.
  Index inhibitors = 0;
  /// Those series start with every species kicked at random. At 1, the sd is 30% of its resting level.
  double initial_spread = 1;

  /// The sd of a reading, as a share of the species' resting level.
  double reading_noise = 0.02;
  double missing_share = 0;
  /// An outlier is off by one to three resting levels, and is not flagged.
  double outlier_share = 0;
  /// Readings above this many resting levels are cut off and flagged as saturated.
  double saturation_level = never;

  Treatments treatments = Treatments::random;
  Times times = Times::even;
  /// Whether `reading_noise` is a share of the level read instead.
  bool noise_follows_level = false;
  /// The sd of the logarithm of a factor on all species: of each sample, and of each series throughout.
  double loading_sd = 0;
  double gain_sd = 0;

  /// When the cycle of this number is read. Each run of `points` cycles has the same steps.
  double time_of(Index cycle) const;
};

/// As signalling is measured: from rest, each of the stimuli crossed with each of the inhibitors, with errors
/// of loading and gain. Even times are dense, as from a plate; uneven ones few, as from blots.
AssayOptions signalling_assay(Index stimuli, Index inhibitors, Times times = Times::even);

struct AssayCounts {
  std::uint64_t missing = 0;
  std::uint64_t outliers = 0;
  std::uint64_t saturated = 0;
};

/// Cultures of one cell, read together. It feeds an Engine directly:
///
///     Assay assay(Cell({.species = 8}), {.series = 6});
///     OnHeap<Engine> engine(assay.experiment());
///     while (!assay.finished()) engine->step(assay.read());
class Assay {
 public:
  template <std::derived_from<VirtualCell> Kind>
  explicit Assay(Kind cell, const AssayOptions& options = {})
      : Assay(std::make_shared<const Kind>(std::move(cell)), options) {}

  const VirtualCell& cell() const { return *cell_; }
  const AssayOptions& options() const { return options_; }
  const AssayCounts& counts() const { return counts_; }
  /// Stimuli, then inhibitors. It refers to this object, until the next start_series().
  Experiment experiment() const;
  /// The level of each input in a series.
  std::span<const double> inputs(Index series) const { return wells_[series].inputs; }
  /// The levels without reading noise, as of the series' last reading.
  std::span<const double> true_levels(Index series) const { return wells_[series].culture.levels; }
  /// When a series is read for the first time, or for a later one.
  double start_time(Index series) const { return time_of(series, 0); }
  double time_of(Index series, Index point) const {
    return options_.time_of(wells_[series].first_cycle + point);
  }
  /// Which of its time points a series has had in the last read().
  Index last_point(Index series) const { return cycle_ - 1 - wells_[series].first_cycle; }

  /// Treats a resting culture, which the next cycle reads first, and returns its number. Inhibiting a
  /// species that has no inhibitor adds an input.
  Index start_series(std::span<const Action> actions);
  /// Whether every series has had all its time points.
  bool finished() const { return first_running_ == wells_.size(); }
  /// One cycle over the running series. The views last until the next call.
  std::span<const Observation> read();

 private:
  struct Well {
    Culture culture;
    Index first_cycle = 0;
    double gain = 1;
    std::vector<double> inputs;
    std::vector<double> values;
    std::vector<Flag> flags;
  };

  Assay(std::shared_ptr<const VirtualCell> cell, const AssayOptions& options);

  std::vector<Action> treatment(Index series);
  Index inhibitor_of(Index species);
  void measure(Well& well);

  std::shared_ptr<const VirtualCell> cell_;
  AssayOptions options_;
  Random random_;
  /// Of loadings and gains.
  Random scale_random_;
  std::vector<Input> inputs_;
  std::vector<Well> wells_;
  std::vector<Observation> frame_;
  Index cycle_ = 0;
  Index first_running_ = 0;
  AssayCounts counts_;
};

}  // namespace kinetrace::sim
