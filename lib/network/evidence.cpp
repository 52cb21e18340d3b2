#include "lib/network/evidence.hpp"

#include "lib/core/decay.hpp"

namespace kinetrace {
namespace {

RunningSums::Shape sums_shape(const Dictionary& dictionary, Index history_capacity) {
  const Index shared = dictionary.terms() + 1;
  constexpr Index kept_values = 1U << 21U;
  return {shared, dictionary.species, Evidence::fits_sums(dictionary.species),
          std::min(std::clamp<Index>(kept_values / shared, 128, 1024), history_capacity)};
}

}  // namespace

Evidence::Evidence(Arena& arena, const Dictionary& dictionary, Index series, const Options& options)
    : dictionary_(dictionary),
      half_life_(options.half_life),
      scaling_(arena, dictionary.species),
      sums_(arena, sums_shape(dictionary, options.history_capacity)),
      loading_(arena, dictionary.species, series),
      peers_(arena, series, sums_.row_width()),
      tracks_(arena.take<Track>(series)),
      levels_(arena.take<Level>(std::size_t{series} * dictionary.species)),
      now_(arena.take<double>(dictionary.species)),
      regulators_(arena.take<double>(dictionary.species)),
      row_(arena.take<double>(sums_.row_width())),
      blocked_(arena.take<bool>(dictionary.species)) {}

void Evidence::clear() {
  sums_.clear();
  loading_.clear();
  peers_.clear();
  std::ranges::fill(blocked_, false);
  std::ranges::fill(tracks_, Track{});
  latest_time_ = -std::numeric_limits<double>::infinity();
}

double Evidence::filter_gain(const Scale& scale) {
  return steady_gain(2 * (1 - scale.noise_share) / std::max(scale.noise_share, 1e-3));
}

void Evidence::add(const History& history, History::Id id) {
  const History::Entry& entry = history.entry(id);
  const History::Id last = tracks_[entry.series].last;
  if (last != History::none && last >= id) return;
  History::Id first = id;
  while (history.entry(first).previous != last && history.holds(history.entry(first).previous))
    first = history.entry(first).previous;
  for (History::Id next = first; next <= id; next = history.entry(next).next) add_interval(history, next);
}

void Evidence::add_interval(const History& history, History::Id id) {
  const History::Entry& entry = history.entry(id);
  const Track before = std::exchange(tracks_[entry.series], {id, entry.time});
  const std::span<Level> levels = levels_.subspan(std::size_t{entry.series} * dictionary_.species);
  const std::span<const Cell> cells = history.cells(id);
  const bool starts = before.last == History::none || before.last != entry.previous;
  for (Index species = 0; species < dictionary_.species; ++species)
    now_[species] = scaling_.scales[species].level_or_typical(cells[species].level());
  loading_.remove(entry, starts ? 0 : entry.time - before.time, cells, scaling_.scales, now_);
  if (starts) {
    for (Index species = 0; species < dictionary_.species; ++species)
      levels[species] = {now_[species], now_[species], !cells[species].trusted()};
    return;
  }

  const double keep = remembered_share(entry.time - latest_time_, half_life_);
  const double count = remembered_share(latest_time_ - entry.time, half_life_);
  latest_time_ = std::max(latest_time_, entry.time);

  const Pace& pace = scaling_.pace;
  const double interval = entry.time - before.time;
  const double noise_share = std::max(pace.noise_share, 0.05);
  const double weight = std::sqrt(count / (noise_share + (1 - noise_share) * pace.diffusion(interval)));
  const double push = weight * pace.reach(interval);

  double* own_columns = row_.data() + dictionary_.terms() + 1;
  for (Index species = 0; species < dictionary_.species; ++species) {
    const Scale& scale = scaling_.scales[species];
    Level& level = levels[species];
    const double now = now_[species];
    const double gain = filter_gain(scale);
    const double filtered = level.past + gain * (level.last - level.past);
    regulators_[species] = filtered + std::max(pace.lead(), gain * (1 - gain)) * (now - filtered);
    *own_columns++ = push * level.last;
    *own_columns++ = weight * (level.last - level.past);
    *own_columns++ =
        cells[species].trusted() && !level.last_was_spike ? weight * (now - level.last) : no_value;
    level = {now, filtered, cells[species].spike};
  }
  dictionary_.evaluate(scaling_.scales, regulators_, history.inputs_before(id),
                       still_felt_live(pace, entry.time - entry.stimulated_at, interval), row_);
  dictionary_.for_each_blocked(history.inputs_before(id),
                               [&](Index species, double) { blocked_[species] = true; });
  row_[dictionary_.terms()] = 1;
  for (double& term : row_.first(dictionary_.terms() + 1)) term *= push;
  if (pace.from_rest) contrast_with_peers(entry, interval);
  sums_.add(row_, count, keep);
}

void Evidence::contrast_with_peers(const History::Entry& entry, double interval) {
  const Peers::Means means = peers_.find(entry, interval);
  for (std::size_t column = 0; column < row_.size(); ++column) {
    if (!std::isnan(row_[column])) row_[column] = means.contrast(column, row_[column]);
  }
}

}  // namespace kinetrace
