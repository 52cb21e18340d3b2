#include "lib/network/rounds.hpp"

#include <numeric>

namespace kinetrace {

double interval_beside(const History& history, History::Id id) {
  const History::Entry& entry = history.entry(id);
  double interval = HUGE_VAL;
  for (const History::Id other : {entry.previous, entry.next}) {
    if (history.holds(other)) interval = std::min(interval, std::abs(history.entry(other).time - entry.time));
  }
  return std::isinf(interval) ? 0 : interval;
}

std::vector<std::vector<History::Id>> rounds_of(const History& history, std::vector<History::Id> ids) {
  std::ranges::stable_sort(ids, {}, [&](History::Id id) { return history.entry(id).time; });
  std::vector<std::vector<History::Id>> rounds;
  double start = no_value;
  double interval = 0;
  for (const History::Id id : ids) {
    if (!is_same_round(start, history.entry(id).time, interval)) {
      rounds.emplace_back();
      start = history.entry(id).time;
      interval = 0;
    }
    // Of the series that begin a round, some may be read more often than others.
    const double own = history.entry(id).time == start ? interval_beside(history, id) : 0;
    if (own > 0 && (interval == 0 || own < interval)) interval = own;
    rounds.back().push_back(id);
  }
  return rounds;
}

std::vector<std::vector<History::Id>> rounds_of(const History& history) {
  std::vector<History::Id> ids(history.size());
  std::iota(ids.begin(), ids.end(), history.begin());
  return rounds_of(history, std::move(ids));
}

}  // namespace kinetrace
