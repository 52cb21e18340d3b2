#pragma once
// For lib's own source files: it includes Eigen.
#include "lib/effects/log_readings.hpp"

namespace kinetrace {

/// The loading that CleanHistory leaves, because it looks like a response that all species share. It would
/// make a response of every quiet species, and so it is those that measure it.
///
/// No more is ever removed than the loading of so many replicates could come to, so a response that all
/// species do share is kept.
class LeftLoading {
 public:
  /// `removed_sd` is that of the loading that is gone from one sample, in log2. The replicates of the
  /// `witnesses` show how much more there is. Ratios rest at 0.
  LeftLoading(std::span<const Arm> arms, std::span<const LogReadings> species,
              std::span<const Index> witnesses, double removed_sd, bool are_ratios);

  bool exists() const { return exists_; }
  void add(const LogReadings& species, double chance_of_rest);
  /// What is to be subtracted from all species, by those that were added since the last call.
  Eigen::ArrayXXf take_errors();

 private:
  bool are_ratios_;
  bool exists_ = false;
  /// By knot and series: the prior standard deviation, what has been removed, and the sums of the evidence.
  Eigen::ArrayXXf spreads_, removed_, pulls_, precisions_;
};

}  // namespace kinetrace
