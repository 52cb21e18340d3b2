#pragma once
#include "lib/network/history.hpp"

namespace kinetrace {

/// Appends one observation of another history. `previous` is its series' last observation in `to`.
inline History::Id append_copy(const History& from, History::Id id, History::Id previous, History& to) {
  History::Entry entry = from.entry(id);
  entry.previous = previous;
  entry.next = History::none;
  entry.leaps = false;
  const History::Id copy = to.append(entry);
  // What the steps estimated is left behind: refinement reads the readings alone.
  std::ranges::transform(from.cells(id), to.cells(copy).begin(), [](const Cell& cell) {
    return Cell{.reading = cell.reading, .replicates = cell.replicates};
  });
  std::ranges::copy(from.inputs(id), to.inputs(copy).begin());
  std::ranges::copy(from.inputs_before(id), to.inputs_before(copy).begin());
  return copy;
}

}  // namespace kinetrace
