#include "lib/network/recent_rows.hpp"

#include <map>
#include <unordered_map>

#include "lib/core/digest.hpp"
#include "lib/network/rounds.hpp"

namespace kinetrace {

RecentRows::RecentRows(const History& history, std::span<const History::Id> ends, History::Id wanted_from)
    : history_(history) {
  const std::size_t tried = std::clamp<std::size_t>(1024 / history.species(), 2, 24);
  const std::size_t stride = (ends.size() + tried - 1) / tried;
  double latest = -HUGE_VAL;
  for (std::size_t place = 0; place < ends.size(); ++place) {
    if (ends[place] < wanted_from && place % stride != 0) continue;
    add_series(ends[place], place % stride == 0);
    if (ends[place] >= wanted_from) origins_.push_back(static_cast<Index>(rows_.size() - 1));
    latest = std::max(latest, history.entry(ends[place]).time);
  }
  const auto lags = [&](Index row) {
    return !is_same_round(time(row), latest, 2 * interval_beside(history, rows_[row].id));
  };
  if (std::ranges::any_of(origins_, lags)) find_peers();
}

void RecentRows::add_series(History::Id end, bool tried) {
  History::Id id = end;
  Index count = 1;
  for (; count < longest && history_.holds(history_.entry(id).previous); ++count)
    id = history_.entry(id).previous;
  for (Index before = 0; before < count; ++before, id = history_.entry(id).next)
    rows_.push_back({.id = id, .before = before, .after = count - 1 - before, .tried = tried});
}

void RecentRows::find_peers() {
  std::vector<History::Id> ids;
  ids.reserve(rows_.size());
  std::unordered_map<History::Id, Index> row_of;
  for (const Row& row : rows_) {
    row_of[row.id] = static_cast<Index>(ids.size());
    ids.push_back(row.id);
  }
  for (const std::vector<History::Id>& round : rounds_of(history_, std::move(ids))) {
    std::map<std::uint64_t, Index> groups;
    for (const History::Id id : round) {
      std::uint64_t treatment = history_.entry(id).stimuli;
      for (const double level : history_.inputs(id)) fold(treatment, level + 1);
      const Index row = row_of[id];
      const auto [group, is_new] = groups.try_emplace(treatment, peer_groups());
      if (is_new) leaders_.push_back(row);
      rows_[row].peers = group->second;
      if (rows_[row].after > rows_[leader(row)].after) leaders_[group->second] = row;
    }
  }
}

bool RecentRows::treats(Index row) const {
  return !std::ranges::equal(history_.inputs(rows_[row].id), history_.inputs_before(rows_[row].id));
}

}  // namespace kinetrace
