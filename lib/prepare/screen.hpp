#pragma once
// The first stage of preparation: unusable readings are counted and dropped, the others put into moments.
#include <cstdint>
#include <span>
#include <vector>

#include "lib/prepare/plan.hpp"
#include "lib/prepare/well_log.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {

/// Beyond this size a number is a fault or an instrument's code for one, and its powers would overflow.
inline constexpr double largest_number = 1e24;
inline bool is_plausible(double number) { return number > -largest_number && number < largest_number; }

/// A step this many times longer than any of at least `steps_to_know_pace` before it is a clock jump.
inline constexpr double jump_factor = 1000;
inline constexpr std::uint64_t steps_to_know_pace = 8;

/// Readings that are prepared together: those of one time or, on a plate, of one cycle. All are ok or
/// saturated, and a sample with a time of its own has given it to its readings.
struct Moment {
  /// The earliest time; minus infinity for the wells of a plate that is sampled destructively.
  double time = 0;
  std::span<const Reading> readings;
};

/// It allocates only for a frame larger than any before.
class Screen {
 public:
  /// The plan must outlive it.
  explicit Screen(const Plan& plan);

  void exclude(const Exclusion& exclusion);
  /// The sample's clock has been set back, so that from now on its times lack this much.
  void set_lag(Index sample, double lag);
  /// In order of time. They last until the next call. Samples and channels must be in the plan.
  std::span<const Moment> moments(std::span<const Reading> frame);

  void count_into(Counters& counters) const;
  std::vector<FlaggedSample> flagged_samples() const;
  /// Empty unless the run is a plate's.
  std::vector<Reading> well_readings() const { return wells_.readings(); }

 private:
  bool is_excluded(const Reading& reading) const;
  bool admit(Reading& reading);
  void split_by_time();
  void split_into_cycles(std::span<Reading> readings);
  void add_cycle(std::span<const Reading> readings);

  const Plan& plan_;
  bool is_destructive_ = false;
  std::vector<Exclusion> exclusions_;
  /// Positions in exclusions_ for each sample, and last for all samples.
  std::vector<std::vector<Index>> exclusions_by_sample_;

  /// By sample; empty while none has one.
  std::vector<double> lags_;
  std::uint64_t retimed_ = 0;

  std::vector<Reading> readings_;
  std::vector<Moment> moments_;
  /// For each well and channel, the cycle that last read it, and when.
  struct LastRead {
    std::uint64_t cycle = 0;
    double time = 0;
  };
  std::vector<LastRead> last_reads_;
  std::uint64_t cycle_ = 0;

  WellLog wells_;
  std::vector<FlaggedSample> flagged_;
  std::uint64_t seen_ = 0;
  std::uint64_t unused_ = 0;
  std::uint64_t impossible_values_ = 0;
  std::uint64_t impossible_times_ = 0;
  std::uint64_t not_seen_ = 0;
};

}  // namespace kinetrace
