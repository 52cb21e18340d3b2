#include "lib/network/peers.hpp"

#include "lib/network/rounds.hpp"

namespace kinetrace {
namespace {

// A row that may hold a spike comes two observations late, so the groups of three times are kept.
Index group_capacity(Index series, Index width) {
  return std::clamp<Index>(3 * (series / 2), 1, width < 4096 ? 32 : 8);
}

}  // namespace

Peers::Peers(Arena& arena, Index series, Index width)
    : width_(width),
      groups_(arena, group_capacity(series, width)),
      values_(arena.take<double>(group_capacity(series, width) * width_)),
      counts_(arena.take<float>(group_capacity(series, width) * width_)) {}

Peers::Means Peers::find(const History::Entry& entry, double interval) {
  const std::span<const Group> known = groups_.by_slot();
  const auto found = std::ranges::find_if(known, [&](const Group& group) {
    return group.stimuli == entry.stimuli && is_same_round(group.time, entry.time, interval);
  });
  const std::size_t place =
      found != known.end() ? groups_.slot_of(*found) : groups_.push({entry.stimuli, entry.time});
  const Means means{values_.subspan(place * width_, width_), counts_.subspan(place * width_, width_)};
  if (found == known.end()) {
    std::ranges::fill(means.values, 0.0);
    std::ranges::fill(means.counts, 0.0F);
  }
  return means;
}

}  // namespace kinetrace
