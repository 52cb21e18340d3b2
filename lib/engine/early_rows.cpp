#include "lib/engine/early_rows.hpp"

#include "lib/network/history_copy.hpp"

namespace kinetrace {

// N observations after a treatment take about (1 + log(coarseness N)) / coarseness summaries. So a series'
// share of the room holds two treatments, each followed for a hundred times as many observations.
EarlyRows::EarlyRows(Arena& arena, const Experiment& experiment, Index history_capacity)
    : summaries_(arena, experiment.species, static_cast<Index>(experiment.inputs.size()),
                 experiment.channels == 0 ? history_capacity / 4 : 0),
      latest_(arena.take<Latest>(experiment.series)),
      coarseness_(std::min(16.0 * experiment.series / std::max<Index>(summaries_.capacity(), 1), 0.3)) {}

EarlyRows::EarlyRows(Arena& arena, const EarlyRows& other)
    : summaries_(arena, other.summaries_),
      latest_(arena.copy<Latest>(other.latest_)),
      coarseness_(other.coarseness_),
      dropped_(other.dropped_) {}

void EarlyRows::keep_oldest(const History& history) noexcept {
  if (history.size() < history.capacity() || summaries_.capacity() == 0) return;
  const History::Id id = history.begin();
  Latest& latest = latest_[history.entry(id).series];
  const bool steady = latest.id != History::none &&
                      std::ranges::equal(history.inputs(id), summaries_.inputs(latest.id)) &&
                      std::ranges::equal(history.inputs(id), history.inputs_before(id));
  latest.age = steady ? latest.age + 1 : 0;
  if (latest.count > 0 && latest.count + 1 <= coarseness_ * latest.age) {
    ++latest.count;
    average_into(latest, history, id);
  } else if (summaries_.size() < summaries_.capacity()) {
    latest.id = append_copy(history, id, latest.id, summaries_);
    latest.count = 1;
  } else {
    latest.count = 0;
    ++dropped_;
  }
}

void EarlyRows::average_into(const Latest& latest, const History& history, History::Id id) {
  constexpr int most_replicates = std::numeric_limits<std::uint8_t>::max();
  double& time = summaries_.entry(latest.id).time;
  time += (history.entry(id).time - time) / latest.count;
  for (Index species = 0; species < history.species(); ++species) {
    const Cell& cell = history.cells(id)[species];
    Cell& summary = summaries_.cells(latest.id)[species];
    if (!cell.measured()) continue;
    const int replicates = summary.replicates + cell.replicates;
    const double share =
        replicates > most_replicates ? 1.0 / latest.count : 1.0 * cell.replicates / replicates;
    summary.reading = summary.measured() ? std::lerp(summary.reading, cell.reading, share) : cell.reading;
    summary.replicates = static_cast<std::uint8_t>(std::min(replicates, most_replicates));
  }
}

std::unique_ptr<OnHeap<History>> EarlyRows::whole_run(const History& history) const {
  auto whole =
      std::make_unique<OnHeap<History>>(history.species(), history.input_count(), size() + history.size());
  std::vector<History::Id> ends(latest_.size(), History::none);
  for (const History* part : {&summaries_, &history}) {
    for (History::Id id = part->begin(); id < part->end(); ++id) {
      History::Id& end = ends[part->entry(id).series];
      end = append_copy(*part, id, end, **whole);
    }
  }
  return whole;
}

}  // namespace kinetrace
