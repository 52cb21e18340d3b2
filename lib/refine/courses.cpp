#include "lib/refine/courses.hpp"

#include <map>
#include <numeric>

#include "lib/core/decay.hpp"
#include "lib/core/digest.hpp"
#include "lib/core/random.hpp"
#include "lib/network/rounds.hpp"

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

constexpr std::size_t block_rows = 16;

/// Which blocks of rows, counted from each series' start, hold the most movement. A long run spends most of
/// its time at rest, and what it says about the network lies in its responses, however long ago.
std::vector<bool> liveliest_blocks(const CleanHistory& clean, std::span<const SeriesIds> series,
                                   std::size_t count, double half_life) {
  const History& history = clean.history();
  const std::size_t blocks =
      (std::ranges::max(series, {}, &SeriesIds::size).size() + block_rows - 1) / block_rows;
  std::vector<bool> chosen(blocks, blocks <= count);
  if (blocks <= count) return chosen;
  const double end = history.entry(history.end() - 1).time;
  std::vector<double> movement(blocks);
  for (const SeriesIds& ids : series) {
    for (std::size_t row = 3; row < ids.size(); ++row) {
      const double weight = remembered_share(end - history.entry(ids[row]).time, half_life);
      for (Index species = 0; species < std::min<Index>(history.species(), 32); ++species) {
        // Two changes that overlap but share no reading have no noise in common.
        const auto level = [&](std::size_t back) {
          return clean.scaling().scales[species].level(history.cells(ids[row - back])[species].level());
        };
        const double product = (level(0) - level(2)) * (level(1) - level(3));
        if (std::isfinite(product)) movement[row / block_rows] += weight * product;
      }
    }
  }
  std::vector<std::size_t> order(blocks);
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t block) { return movement[block]; });
  for (const std::size_t block : std::span(order).first(count)) chosen[block] = true;
  return chosen;
}

}  // namespace

Courses::Courses(const CleanHistory& clean, const Experiment& experiment, double half_life)
    : clean_(clean),
      history_(clean.history()),
      dictionary_{experiment.species, shape_count, experiment.inputs} {
  const History& history = history_;
  for (Index species = 0; species < history.species(); ++species)
    blockable_.push_back(dictionary_.blockable(species) ? 1 : 0);
  lay_out_rows(half_life);
  const double end = std::ranges::max(rows_, {}, &Row::time).time;
  for (Row& row : rows_) {
    felt_.push_back(
        still_felt(scaling().pace, row.time - row.stimulated_at, row.interval * scaling().pace.step));
    row.weight = remembered_share(end - row.time, half_life);
  }
  assign_moments();
  find_twins();
  read_levels();
}

// Coarsening leaves little to gain from more rows than these.
void Courses::lay_out_rows(double half_life) {
  constexpr std::size_t most_fitted = 4096;
  const std::vector<SeriesIds> series = series_by_turns(history_);
  const std::size_t each =
      history_.size() <= most_fitted ? most_fitted : std::max<std::size_t>(most_fitted / series.size(), 128);
  const std::vector<bool> lively = liveliest_blocks(clean_, series, each / block_rows, half_life);

  // Each series is cut where it passes between blocks that are fitted and blocks that are not.
  const auto add_stretches = [&](const SeriesIds& ids, bool fitted) {
    for (std::size_t from = 0, to = 0; from < ids.size(); from = to) {
      const bool kind = lively[from / block_rows];
      while (to < ids.size() && lively[to / block_rows] == kind) ++to;
      if (kind == fitted) add_stretch(std::span(ids).subspan(from, to - from));
    }
  };
  rows_.reserve(history_.size());
  std::size_t chosen = 0;
  for (; chosen < series.size() && rows_.size() < most_fitted; ++chosen) add_stretches(series[chosen], true);
  fitted_rows_ = static_cast<Index>(rows_.size());
  for (std::size_t s = 0; s < series.size(); ++s) {
    if (s < chosen) {
      add_stretches(series[s], false);
    } else {
      add_stretch(series[s]);
    }
  }
}

void Courses::add_stretch(std::span<const History::Id> ids) {
  starts_.push_back(static_cast<Index>(rows_.size()));
  for (const History::Id id : ids) {
    const History::Entry& entry = history_.entry(id);
    const double steps =
        id == ids.front() ? 0 : std::clamp((entry.time - rows_.back().time) / scaling().pace.step, 1e-6, 1e6);
    rows_.push_back(
        {.series = entry.series,
         .time = entry.time,
         .id = id,
         // Single precision makes intervals equal that differ by the rounding of their times alone.
         .interval = static_cast<float>(steps),
         .inputs = history_.inputs_before(id),
         .stimulated_at = entry.stimulated_at});
  }
}

void Courses::assign_moments() {
  std::vector<History::Id> ids;
  std::vector<Index> row_of(history_.size());
  for (Index row = 0; row < rows_.size(); ++row) {
    row_of[rows_[row].id - history_.begin()] = row;
    if (!rows_[row].starts()) ids.push_back(rows_[row].id);
  }
  for (const std::vector<History::Id>& round : rounds_of(history_, std::move(ids))) {
    std::map<std::uint64_t, std::vector<Index>> by_kind;
    for (const History::Id id : round)
      by_kind[history_.entry(id).stimuli].push_back(row_of[id - history_.begin()]);
    // Series that have no like can still share what all series do.
    std::vector<Index> alone;
    for (const auto& [kind, rows] : by_kind) {
      if (!add_moment(rows)) alone.insert(alone.end(), rows.begin(), rows.end());
    }
    add_moment(alone);
  }
}

bool Courses::add_moment(std::span<const Index> rows) {
  if (rows.size() < 2) return false;
  for (const Index row : rows) rows_[row].moment = moments();
  moment_rows_.emplace_back(rows.begin(), rows.end());
  return true;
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

void Courses::read_levels() {
  levels_.assign(rows_.size() * history_.species(), no_value);
  replicates_.assign(levels_.size(), 0);
  spikes_.assign(levels_.size(), false);
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const std::span<const Cell> cells = history_.cells(rows_[row].id);
    for (Index species = 0; species < cells.size(); ++species) {
      if (!cells[species].measured()) continue;
      levels_[species * rows_.size() + row] = scaling().scales[species].level(cells[species].reading);
      replicates_[species * rows_.size() + row] = cells[species].replicates;
      if (cells[species].spike) spikes_[species * rows_.size() + row] = true;
    }
  }
}

}  // namespace kinetrace
