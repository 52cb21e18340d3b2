#pragma once
#include <span>

#include "lib/core/arena.hpp"
#include "lib/core/experiment.hpp"

namespace kinetrace {

/// A sparse matrix of channels by unknowns, stored by column. Copies share their memory.
///
/// Its rows are scaled to unit length, so that one noise level can serve channels of any gain. After the
/// unknowns' columns comes one for the noise of each channel.
class SensingMatrix {
 public:
  struct Entry {
    Index channel = 0;
    double weight = 0;
  };

  /// Entries with the same place add up.
  SensingMatrix(Arena& arena, Index channels, Index unknowns, std::span<const MeasurementWeight> weights);

  Index channels() const { return channels_; }
  Index unknowns() const { return unknowns_; }
  Index columns() const { return unknowns_ + channels_; }
  std::span<const Entry> column(Index index) const {
    return entries_.subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }
  /// What a channel's readings must be multiplied by. 0 for a channel that reads nothing.
  double scale(Index channel) const { return scales_[channel]; }
  /// scaled_readings += factor x matrix x values
  void add_product(std::span<double> scaled_readings, std::span<const double> values, double factor) const;

 private:
  Index channels_;
  Index unknowns_;
  std::span<Index> starts_;
  std::span<Entry> entries_;
  std::span<double> scales_;
};

}  // namespace kinetrace
