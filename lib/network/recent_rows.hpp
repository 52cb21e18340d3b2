#pragma once
#include <vector>

#include "lib/network/history.hpp"

namespace kinetrace {

/// The last observations of the series that are to be forecast, and of some others to learn from.
class RecentRows {
 public:
  static constexpr Index longest = 16;

  struct Row {
    History::Id id = History::none;
    /// How many rows of its series come before and after it here.
    Index before = 0;
    Index after = 0;
    /// Rows of one round that have the same inputs share this number. Only known if some series lags.
    Index peers = no_index;
    /// Its series is one of the few on which forecasts are tried out.
    bool tried = false;
  };

  /// `ends` is the last observation of each series in the history. Those from `wanted_from` on are wanted.
  RecentRows(const History& history, std::span<const History::Id> ends, History::Id wanted_from);

  const History& history() const { return history_; }
  /// Series by series.
  std::span<const Row> rows() const { return rows_; }
  /// The last row of each series that is wanted.
  std::span<const Index> origins() const { return origins_; }
  double time(Index row) const { return history_.entry(rows_[row].id).time; }
  Index peer_groups() const { return static_cast<Index>(leaders_.size()); }
  /// The row among a row's peers whose series goes on furthest, or itself.
  Index leader(Index row) const { return rows_[row].peers == no_index ? row : leaders_[rows_[row].peers]; }
  /// Whether the inputs from this row on differ from those just before.
  bool treats(Index row) const;

 private:
  void add_series(History::Id end, bool tried);
  void find_peers();

  const History& history_;
  std::vector<Row> rows_;
  std::vector<Index> origins_, leaders_;
};

}  // namespace kinetrace
