#include "lib/state/sensing_matrix.hpp"

#include <cassert>
#include <cmath>
#include <numeric>

namespace kinetrace {

SensingMatrix::SensingMatrix(Arena& arena, Index channels, Index unknowns,
                             std::span<const MeasurementWeight> weights)
    : channels_(channels),
      unknowns_(unknowns),
      starts_(arena.take<Index>(std::size_t{columns()} + 1)),
      entries_(arena.take<Entry>(weights.size() + channels)),
      scales_(arena.take<double>(channels)) {
  if (!arena.holds()) return;
  for (const MeasurementWeight& entry : weights) {
    assert(entry.channel < channels && entry.species < unknowns && std::isfinite(entry.weight));
    ++starts_[entry.species];
    scales_[entry.channel] = std::hypot(scales_[entry.channel], entry.weight);
  }
  for (Index channel = 0; channel < channels; ++channel) {
    starts_[unknowns + channel] = 1;
    if (scales_[channel] > 0) scales_[channel] = 1 / scales_[channel];
  }
  // A counting sort: each start begins at its column's end and moves down.
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const MeasurementWeight& entry : weights)
    entries_[--starts_[entry.species]] = {entry.channel, entry.weight * scales_[entry.channel]};
  for (Index channel = 0; channel < channels; ++channel)
    entries_[--starts_[unknowns + channel]] = {channel, 1};
}

void SensingMatrix::add_product(std::span<double> scaled_readings, std::span<const double> values,
                                double factor) const {
  for (Index unknown = 0; unknown < unknowns_; ++unknown)
    for (const Entry& entry : column(unknown))
      scaled_readings[entry.channel] += factor * entry.weight * values[unknown];
}

}  // namespace kinetrace
