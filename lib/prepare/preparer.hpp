#pragma once
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "lib/prepare/corrections.hpp"
#include "lib/prepare/input_levels.hpp"
#include "lib/prepare/screen.hpp"

namespace kinetrace {

/// Turns moments into observations. Each sample's channels are averaged over repeated readings, merged with
/// their duplicates, corrected for blanks or injected amount, and divided. Then the samples of a series are
/// averaged, and set against baseline and vehicle.
///
/// It allocates only for a moment larger than any before.
class Preparer {
 public:
  /// The plan must outlive it.
  explicit Preparer(const Plan& plan);

  /// Whether the sample's series has been observed at this time or later.
  bool has_passed(Index sample, double time) const;
  /// When the sample's series was first observed; no_value if it has not been.
  double first_time(Index sample) const { return clocks_[plan_.samples[sample].series].first_time; }
  /// The input is one of the engine's. Of two changes at one time, that with the higher `order` stands.
  void change_input(const InputChange& change, std::uint64_t order);

  /// Returns false if a series was left out because it has been observed at that time or later.
  bool prepare(const Moment& moment);
  /// Counts a moment that is left out because its time is wrong.
  void count_clock_jump() { ++clock_jumps_; }
  /// Of the last moment, by time and then series.
  std::span<const Observation> observations(Index group) const { return observations_[group]; }

  void count_into(Counters& counters) const;

 private:
  /// One sample in the moment.
  struct Slot {
    Index sample = 0;
    Index row = 0;
    double time = 0;
  };
  /// One series in the moment.
  struct Point {
    Index series = 0;
    double time = 0;
    std::span<const Slot> slots;
    std::span<Measured> species;
  };
  struct Clock {
    double first_time = no_value;
    double last_time = -std::numeric_limits<double>::infinity();
    double longest_step = 0;
    std::uint64_t steps = 0;
    /// The time of a point that was left out as a jump, while it is the last.
    double jump_time = no_value;
  };

  void gather(std::span<const Reading> readings);
  std::span<Measured> channels_of(const Slot& slot);
  void correct_samples();
  void prepare_stage(std::span<const Slot> slots);
  bool keeps_time(Index series, double time);
  void average(const Point& point);
  void observe(const Point& point);
  void observe_inputs(const Point& point, Observation& observation);

  const Plan& plan_;
  InputLevels inputs_;
  Blanks blanks_;
  InjectionScale scale_;
  Baselines baselines_;
  Vehicles vehicles_;
  std::vector<Clock> clocks_;
  std::vector<double> last_inputs_;
  /// For a plate whose channels come in separate frames: each well's latest divisors.
  std::vector<Measured> last_divisors_;

  std::vector<Index> slot_of_sample_;
  std::vector<Slot> slots_;
  std::vector<Point> points_;
  std::vector<MeasuredMean> means_;
  std::vector<Measured> channels_;
  std::vector<Measured> species_;
  std::vector<double> sample_inputs_;

  /// What observations refer to, one row each.
  std::size_t rows_ = 0;
  std::vector<double> values_;
  std::vector<double> input_rows_;
  std::vector<Flag> flags_;
  std::vector<std::uint8_t> replicates_;
  std::vector<std::vector<Observation>> observations_;

  std::uint64_t out_of_order_ = 0;
  std::uint64_t clock_jumps_ = 0;
  std::uint64_t floored_ = 0;
  std::uint64_t undefined_ = 0;
};

}  // namespace kinetrace
