#include "lib/prepare/corrections.hpp"

#include <cmath>
#include <numeric>

#include "lib/core/quantile.hpp"

namespace kinetrace {
namespace {

/// Reorders the values, of which there is at least one.
double median_in_place(std::span<double> values) {
  const std::size_t half = values.size() / 2;
  const double upper = select_rank(values, half);
  return values.size() % 2 == 1 ? upper : std::midpoint(std::ranges::max(values.first(half)), upper);
}

/// The values within `reach` of `centre`.
struct RatioCluster {
  double centre = 0;
  double reach = HUGE_VAL;

  /// Moves to the nearest summit of the sorted values.
  RatioCluster climbed(std::span<const double> values) const {
    double mean = centre;
    for (Index turn = 0; turn < 20; ++turn) {
      const std::span near(std::ranges::lower_bound(values, mean - reach),
                           std::ranges::upper_bound(values, mean + reach));
      mean = std::accumulate(near.begin(), near.end(), 0.0) / static_cast<double>(near.size());
    }
    return {mean, reach};
  }
};

/// A cluster that holds a quarter of the values or more; of several, the one nearest to 0.
/// There is at least one value, and they are sorted in passing.
RatioCluster nearest_cluster(std::span<double> values) {
  std::ranges::sort(values);
  const std::size_t quarter = values.size() / 4;
  if (quarter < 3) return {quantile(values, 0.5)};
  const auto width = [&](std::size_t from) { return values[from + quarter] - values[from]; };
  double narrowest = HUGE_VAL;
  for (std::size_t from = 0; from + quarter < values.size(); ++from)
    narrowest = std::min(narrowest, width(from));
  double centre = HUGE_VAL;
  double reach = 0;
  for (std::size_t from = 0; from + quarter < values.size(); ++from) {
    const double middle = values[from + quarter / 2];
    if (width(from) > 2.5 * narrowest + 1e-9 || std::abs(middle) >= std::abs(centre)) continue;
    centre = middle;
    reach = 0.8 * width(from) + 1e-9;
  }
  // That may be the cluster's flank, so it is climbed. More of it is surer, unless responses draw that away.
  const RatioCluster narrow = RatioCluster{centre, reach}.climbed(values);
  const RatioCluster wide = RatioCluster{narrow.centre, 2.5 * reach}.climbed(values);
  return std::abs(wide.centre - narrow.centre) < 0.5 * reach ? wide : narrow;
}

/// Subtracts or divides by a reference value. Returns 1 if the value is lost because that is impossible.
std::size_t set_against(Measured& cell, double reference, Reference how) {
  if (cell.flag == Flag::missing) return 0;
  if (std::isnan(reference)) {
    cell = {};
  } else if (how == Reference::divide) {
    cell = divide(cell, {reference, Flag::ok, 1});
  } else {
    cell.value -= reference;
  }
  return cell.flag == Flag::missing ? 1 : 0;
}

}  // namespace

void merge_duplicates(std::span<const Duplicate> duplicates, std::span<Measured> channels) {
  // A reading is only worth the error of converting it if it is clearly more sensitive.
  constexpr double worthwhile_gain = 1.5;
  Index merging = no_index;
  double gain_in_use = 1;
  for (const Duplicate& duplicate : duplicates) {
    if (duplicate.of != merging) gain_in_use = 1;
    merging = duplicate.of;
    const Measured& other = channels[duplicate.channel];
    Measured& cell = channels[duplicate.of];
    if (duplicate.gain <= 0 || !other.ok()) continue;
    if (cell.ok() && duplicate.gain < worthwhile_gain * gain_in_use) continue;
    cell = {(other.value - duplicate.offset) / duplicate.gain, Flag::ok, other.readings};
    gain_in_use = duplicate.gain;
  }
}

Blanks::Blanks(const Plan& plan)
    : plan_(plan),
      latest_(plan.blank_pools.empty() ? 0 : plan.samples.size() * plan.channels, no_value),
      backgrounds_(plan.blank_pools.size() * plan.channels) {
  scratch_.reserve(plan.samples.size());
}

void Blanks::record(Index sample, std::span<const Measured> channels) {
  if (latest_.empty()) return;
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    if (channels[channel].ok()) latest_[sample * channels.size() + channel] = channels[channel].value;
  }
  changed_ = true;
}

void Blanks::update() {
  if (!changed_) return;
  changed_ = false;
  for (std::size_t pool = 0; pool < plan_.blank_pools.size(); ++pool) {
    for (std::size_t channel = 0; channel < plan_.channels; ++channel) {
      scratch_.clear();
      for (const std::size_t sample : plan_.blank_pools[pool]) {
        const double value = latest_[sample * plan_.channels + channel];
        if (!std::isnan(value)) scratch_.push_back(value);
      }
      if (!scratch_.empty()) backgrounds_[pool * plan_.channels + channel] = median_in_place(scratch_);
    }
  }
}

void Blanks::subtract(Index pool, std::span<Measured> channels) const {
  for (std::size_t channel = 0; channel < channels.size(); ++channel)
    channels[channel].value -= backgrounds_[pool * channels.size() + channel];
}

InjectionScale::InjectionScale(Index channels, double strength)
    : strength_(strength), mean_logs_(channels), counts_(channels), logs_(channels) {
  ratios_.reserve(channels);
}

void InjectionScale::normalise(std::span<Measured> channels) {
  ratios_.clear();
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const Measured& cell = channels[channel];
    logs_[channel] = cell.ok() && cell.value > 0 ? std::log(cell.value) : no_value;
    if (!std::isnan(logs_[channel]) && counts_[channel] > 0)
      ratios_.push_back(logs_[channel] - mean_logs_[channel]);
  }
  const auto [shift, reach] = ratios_.empty() ? RatioCluster() : nearest_cluster(ratios_);
  const double scale = std::exp(-strength_ * shift);
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    channels[channel].value *= scale;
    // Readings outside the cluster stay out of the means too, or skewed noise would make the scale creep.
    const double miss = logs_[channel] - shift - mean_logs_[channel];
    if (std::isnan(miss) || (counts_[channel] > 0 && std::abs(miss) > reach)) continue;
    mean_logs_[channel] += miss / ++counts_[channel];
  }
}

Measured divide(Measured numerator, const Measured& divisor, double floor) {
  const double by = std::max(divisor.value, floor);
  if (!divisor.ok() || by <= 0) return {};
  numerator.value /= by;
  return numerator;
}

Baselines::Baselines(const Plan& plan)
    : plan_(plan), means_(plan.baseline == Reference::none ? 0 : plan.series.size() * plan.width) {}

std::size_t Baselines::correct(Index series, double time, std::span<Measured> species) {
  if (means_.empty()) return 0;
  std::size_t lost = 0;
  for (std::size_t index = 0; index < species.size(); ++index) {
    MeasuredMean& baseline = means_[series * species.size() + index];
    if (species[index].ok() && (time <= plan_.baseline_until || !baseline.mean().ok()))
      baseline.add(species[index]);
    lost += set_against(species[index], baseline.mean().value, plan_.baseline);
  }
  return lost;
}

Vehicles::Vehicles(const Plan& plan)
    : plan_(plan), latest_(plan.vehicle_pools.empty() ? 0 : plan.series.size() * plan.width) {}

void Vehicles::record(Index series, std::span<const Measured> species) {
  if (latest_.empty()) return;
  for (std::size_t index = 0; index < species.size(); ++index) {
    if (species[index].ok()) latest_[series * species.size() + index] = species[index];
  }
}

std::size_t Vehicles::correct(Index pool, std::span<Measured> species) const {
  std::size_t lost = 0;
  for (std::size_t index = 0; index < species.size(); ++index) {
    MeasuredMean vehicle;
    for (const Index series : plan_.vehicle_pools[pool])
      vehicle.add(latest_[series * species.size() + index]);
    lost += set_against(species[index], vehicle.mean().value, plan_.vehicle);
  }
  return lost;
}

}  // namespace kinetrace
