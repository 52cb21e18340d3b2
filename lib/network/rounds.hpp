#pragma once
// A plate reader takes a while to go round its wells, so series that are read together differ in their times.
#include <vector>

#include "lib/network/history.hpp"

namespace kinetrace {

/// For series that are read once in `interval`.
inline bool is_same_round(double time, double other, double interval) {
  return std::abs(time - other) <= 0.45 * interval;
}

/// The shorter of the intervals before and after an observation; 0 if it is its series' only one.
double interval_beside(const History& history, History::Id id);

/// Sorts observations into rounds, earliest first.
std::vector<std::vector<History::Id>> rounds_of(const History& history, std::vector<History::Id> ids);
std::vector<std::vector<History::Id>> rounds_of(const History& history);

/// Visits the other series' observations of the same round, among the `reach` on either side in the history.
/// Does not allocate.
template <class Visit>
void for_each_in_round(const History& history, History::Id id, History::Id reach, const Visit& visit) {
  const double interval = interval_beside(history, id);
  const History::Id end = std::min(history.end(), id + reach + 1);
  for (History::Id other = id - std::min(id - history.begin(), reach); other < end; ++other) {
    if (other != id && is_same_round(history.entry(other).time, history.entry(id).time, interval))
      visit(other);
  }
}

}  // namespace kinetrace
