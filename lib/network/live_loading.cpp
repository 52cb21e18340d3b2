#include "lib/network/live_loading.hpp"

#include "lib/network/evidence.hpp"

namespace kinetrace {

LiveLoading::LiveLoading(Arena& arena, Index species, Index series)
    : peers_(arena, series + 2, species),
      tracks_(arena.take<Track>(series)),
      last_levels_(arena.take<double>(std::size_t{series} * species)),
      slopes_(arena.take<double>(species)) {}

void LiveLoading::clear() {
  peers_.clear();
  std::ranges::fill(tracks_, Track{});
}

double LiveLoading::beyond_chance(const Moments& products) {
  const double error = std::sqrt(products.variance() / (products.weight() + 1e-9));
  return products.weight() >= 8 && products.mean() > 3 * error ? products.mean() : 0;
}

void LiveLoading::remove(const History::Entry& entry, double interval, std::span<const Cell> cells,
                         std::span<const Scale> scales, std::span<double> levels) {
  constexpr std::size_t least_species = 6;
  if (scales.size() < least_species) return;
  const bool starts = interval == 0;
  const Peers::Means peers = starts ? peers_.find({.time = -1e300}, 0) : peers_.find(entry, interval);
  const std::span<double> last = last_levels_.subspan(entry.series * scales.size(), scales.size());
  Halves sums{};
  Halves weights{};
  bool has_peers = false;
  for (std::size_t species = 0; species < scales.size(); ++species) {
    const Scale& scale = scales[species];
    const double before = std::exchange(last[species], cells[species].trusted() ? levels[species] : no_value);
    const double step = last[species] - (starts ? 0 : before);
    const double amount = cells[species].level();
    slopes_[species] = scale.origin == 0 && amount > 0 ? amount / scale.amount_per_level(amount) : 0;
    if (std::isnan(step) || (starts && peers.counts[species] == 0)) {
      if (!std::isnan(step)) peers.contrast(species, step);
      continue;
    }
    has_peers |= peers.counts[species] > 0;
    const double weight = slopes_[species] / (scale.usual_step * scale.usual_step);
    sums[species % 2] += weight * peers.contrast(species, step);
    weights[species % 2] += weight * slopes_[species];
  }

  Track& track = tracks_[entry.series];
  const Halves step{sums[0] / weights[0], sums[1] / weights[1]};
  const double mean = (step[0] + step[1]) / 2;
  const double loading_variance = beyond_chance(return_products_);
  if (starts) track = {};
  if (!std::isfinite(mean)) {
    track.loading = 0;
  } else if (starts) {
    start_products_.add(step[0] * step[1]);
    start_squares_.add(mean * mean);
    const double shared = beyond_chance(start_products_);
    // Species that start scattered have some mean by chance, and it is no error.
    const double error = shared > 0.7 * start_squares_.mean() ? mean * shared / start_squares_.mean() : 0;
    track.loading = error * std::min(loading_variance / (shared + 1e-100), 1.0);
    track.gain = error - track.loading;
  } else {
    const double product = -(step[0] * track.step[1] + step[1] * track.step[0]) / 2;
    if (has_peers && std::isfinite(product)) return_products_.add(product);
    if (has_peers) step_squares_.add(mean * mean);
    // The steady filter for white errors on a random walk, whose own steps are what is left of the squares.
    const double walk = std::max(step_squares_.mean() / (loading_variance + 1e-100) - 2, 0.1);
    track.loading = loading_variance > 0 ? (1 - steady_gain(walk)) * (mean + track.loading) : 0;
    track.step = has_peers ? step : Halves{no_value, no_value};
  }
  const double error = track.gain + track.loading;
  for (std::size_t species = 0; error != 0 && species < scales.size(); ++species)
    levels[species] -= error * slopes_[species];
}

}  // namespace kinetrace
