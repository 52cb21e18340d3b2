#include "lib/refine/courses.hpp"

#include <map>
#include <tuple>

#include "lib/core/digest.hpp"
#include "lib/core/random.hpp"
#include "lib/network/forecast.hpp"
#include "lib/network/spikes.hpp"

namespace kinetrace {
namespace {

using SeriesIds = std::vector<History::Id>;

/// Takes one series from each condition in turn, so that any leading part covers as many conditions as it
/// can.
std::vector<SeriesIds> series_by_turns(const History& history) {
  std::map<Index, SeriesIds> by_series;
  for (History::Id id = history.begin(); id < history.end(); ++id)
    by_series[history.entry(id).series].push_back(id);

  std::vector<std::pair<std::uint64_t, SeriesIds>> turns;
  turns.reserve(by_series.size());
  for (auto& [series, ids] : by_series) turns.emplace_back(0, std::move(ids));
  Random().shuffle(std::span(turns));
  std::map<std::uint64_t, std::uint64_t> seen;
  for (auto& [turn, ids] : turns) {
    std::uint64_t condition = 0;
    for (const History::Id id : {ids.front(), ids[ids.size() / 2], ids.back()}) {
      for (const double level : history.inputs(id)) fold(condition, level + 1);
    }
    turn = seen[condition]++;
  }
  std::ranges::stable_sort(turns, {}, [](const auto& entry) { return entry.first; });
  std::vector<SeriesIds> ordered;
  ordered.reserve(turns.size());
  for (auto& [turn, ids] : turns) ordered.push_back(std::move(ids));
  return ordered;
}

}  // namespace

Courses::Courses(const History& history, std::span<const Input> inputs, double half_life)
    : history_(history), dictionary_{history.species(), shape_count, inputs}, scaling_(history.species()) {
  OnHeap<History> judged(history);
  calibrate(*judged);

  for (History::Id id = history.begin(); id < history.end(); ++id) times_.push_back(history.entry(id).time);
  std::ranges::sort(times_);
  times_.erase(std::unique(times_.begin(), times_.end()), times_.end());

  for (Index species = 0; species < history.species(); ++species)
    blockable_.push_back(dictionary_.blockable(species) ? 1 : 0);
  lay_out_rows();
  for (Row& row : rows_) {
    if (half_life > 0)
      row.weight = std::exp2(-std::clamp((times_.back() - row.time) / half_life, 0.0, 100.0));
  }
  assign_moments();
  find_twins();
  read_levels(*judged);
}

// Spikes distort the scales by which they are found, so the two take turns.
void Courses::calibrate(History& judged) {
  for (History::Id id = judged.begin(); id < judged.end(); ++id) {
    for (Cell& cell : judged.cells(id)) cell.spike = false;
  }
  constexpr Index calibration_sample = 4096;
  OnHeap<Calibration> calibration(calibration_sample);
  for (Index turn = 0; turn < 3; ++turn) {
    calibration->start(judged, *scaling_, false);
    calibration->advance(~std::uint64_t{0});
    if (turn == 2) break;
    SpikeFinder finder(judged);
    const std::uint64_t marked_before = finder.marked();
    for (History::Id id = judged.begin(); id < judged.end(); ++id) finder.judge(judged, *scaling_, id);
    spike_rate_ = finder.rate(judged);
    if (finder.marked() == marked_before) break;
  }
}

// Coarsening leaves little to gain from more rows than these.
void Courses::lay_out_rows() {
  const std::size_t most_fitted = std::clamp<std::size_t>(131072 / history_.species(), 2560, 16384);
  const std::vector<SeriesIds> series = series_by_turns(history_);
  const std::size_t longest_tail =
      history_.size() <= most_fitted ? most_fitted : std::max<std::size_t>(most_fitted / series.size(), 256);

  rows_.reserve(history_.size() + forecast_horizon * series.size());
  std::size_t fitted = 0;
  std::size_t chosen = 0;
  const auto tail_of = [&](const SeriesIds& ids) { return std::min(ids.size(), longest_tail); };
  for (; chosen < series.size() && fitted < most_fitted; ++chosen) {
    add_stretch(std::span(series[chosen]).last(tail_of(series[chosen])), true);
    fitted += tail_of(series[chosen]);
  }
  fitted_rows_ = static_cast<Index>(rows_.size());
  for (std::size_t s = 0; s < series.size(); ++s) {
    add_stretch(std::span(series[s]).first(series[s].size() - (s < chosen ? tail_of(series[s]) : 0)),
                s >= chosen);
  }
}

void Courses::add_stretch(std::span<const History::Id> ids, bool with_forecasts) {
  const double step = scaling_->pace.step;
  const auto add = [&](Row row, bool starts) {
    if (starts) {
      starts_.push_back(static_cast<Index>(rows_.size()));
    } else {
      // Single precision makes intervals equal that differ by the rounding of their times alone.
      row.interval = static_cast<float>(std::clamp((row.time - rows_.back().time) / step, 1e-6, 1e6));
    }
    rows_.push_back(row);
  };
  for (const History::Id id : ids) {
    const History::Entry& entry = history_.entry(id);
    add({.series = entry.series, .time = entry.time, .id = id, .inputs = history_.inputs_before(id)},
        id == ids.front());
  }
  if (!with_forecasts) return;
  // A series that lags behind the others is next read when they were. Otherwise it keeps its last interval.
  const std::span<const double> inputs = history_.inputs(ids.back());
  for (Index ahead = 0; ahead < forecast_horizon; ++ahead) {
    const Row& last = rows_.back();
    const double interval = last.starts() ? step : last.interval * step;
    const auto next =
        std::ranges::upper_bound(times_, last.time + (last.starts() ? 0.1 : 0.5) * std::min(interval, step));
    add({.series = last.series,
         .time = next != times_.end() ? *next : last.time + interval,
         .inputs = inputs},
        false);
  }
}

// A plate reader takes a while to go round its wells, so times need not be equal.
void Courses::assign_moments() {
  std::vector<Index> order;
  for (Index row = 0; row < rows_.size(); ++row) {
    if (!rows_[row].starts()) order.push_back(row);
  }
  std::ranges::stable_sort(order, {}, [&](Index row) { return rows_[row].time; });
  for (std::size_t from = 0, to = 0; from < order.size(); from = to) {
    const Row& first = rows_[order[from]];
    const double end = first.time + 0.45 * first.interval * scaling_->pace.step;
    std::vector<Index> observed;
    for (; to < order.size() && rows_[order[to]].time <= end; ++to) {
      if (rows_[order[to]].id != History::none) observed.push_back(order[to]);
    }
    if (observed.size() < 2) continue;
    for (std::size_t i = from; i < to; ++i) rows_[order[i]].moment = moments();
    moment_rows_.push_back(std::move(observed));
  }
}

void Courses::find_twins() {
  for (std::size_t stretch = 1; stretch < starts_.size(); ++stretch) {
    const Index start = starts_[stretch];
    for (Index row = start, twin = starts_[stretch - 1]; row < rows_.size() && twin < start; ++row, ++twin) {
      if (rows_[row].interval != rows_[twin].interval || rows_[row].weight != rows_[twin].weight) break;
      rows_[row].twin = twin;
    }
  }
}

void Courses::read_levels(const History& judged) {
  levels_.assign(rows_.size() * history_.species(), no_value);
  replicates_.assign(levels_.size(), 0);
  spikes_.assign(levels_.size(), false);
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (rows_[row].id == History::none) continue;
    const std::span<const Cell> cells = judged.cells(rows_[row].id);
    for (Index species = 0; species < cells.size(); ++species) {
      if (!cells[species].measured()) continue;
      levels_[species * rows_.size() + row] = scaling_->scales[species].level(cells[species].reading);
      replicates_[species * rows_.size() + row] = cells[species].replicates;
      if (cells[species].spike) spikes_[species * rows_.size() + row] = true;
    }
  }
}

}  // namespace kinetrace
