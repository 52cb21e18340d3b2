#pragma once
// What is done to the channels of one sample, and to the species of one series. Nothing here allocates
// after its constructor, and everything depends on earlier readings only.
#include <span>
#include <vector>

#include "lib/prepare/measured.hpp"
#include "lib/prepare/plan.hpp"

namespace kinetrace {

/// Each channel that has duplicates takes the most sensitive reading that is ok, in its own units.
/// The duplicates of one channel stand together.
void merge_duplicates(std::span<const Duplicate> duplicates, std::span<Measured> channels);

/// The background of each pool of blank wells: the median of their latest readings.
class Blanks {
 public:
  explicit Blanks(const Plan& plan);
  void record(Index sample, std::span<const Measured> channels);
  /// Call it between recording and subtracting.
  void update();
  /// A channel stays as it is if its blanks have not been read.
  void subtract(Index pool, std::span<Measured> channels) const;

 private:
  const Plan& plan_;
  std::vector<double> latest_;
  std::vector<double> backgrounds_;
  std::vector<double> scratch_;
  bool changed_ = false;
};

/// Scales an injection so that its unchanged analytes have a ratio of 1 to the geometric mean of the
/// injections before it. They are the tight cluster of ratios that is nearest to 1: a median would follow the
/// responses once most analytes have one. Only analytes seen in both take part, so that those near the limit
/// of detection do not shift it.
class InjectionScale {
 public:
  /// `strength` is as Plan::normalise.
  InjectionScale(Index channels, double strength);
  void normalise(std::span<Measured> channels);

 private:
  double strength_;
  std::vector<double> mean_logs_;
  std::vector<std::uint32_t> counts_;
  std::vector<double> logs_;
  std::vector<double> ratios_;
};

Measured divide(Measured numerator, const Measured& divisor, double floor = 0);

/// Sets each series against its own first values.
class Baselines {
 public:
  explicit Baselines(const Plan& plan);
  /// Returns how many values were lost for want of a baseline.
  std::size_t correct(Index series, double time, std::span<Measured> species);

 private:
  const Plan& plan_;
  std::vector<MeasuredMean> means_;
};

/// Sets a series against the mean of its vehicles' latest values.
class Vehicles {
 public:
  explicit Vehicles(const Plan& plan);
  void record(Index series, std::span<const Measured> species);
  /// Returns how many values were lost for want of a vehicle's.
  std::size_t correct(Index pool, std::span<Measured> species) const;

 private:
  const Plan& plan_;
  std::vector<Measured> latest_;
};

}  // namespace kinetrace
