#pragma once
#include "lib/core/experiment.hpp"
#include "lib/network/history.hpp"

namespace kinetrace {

/// Summaries of the observations that have left a full history, so that a long run keeps its early response.
/// A series' observations stay single just after its start and after each change of its inputs. Later ones
/// are averaged over ever longer stretches. Only whole_run() allocates.
class EarlyRows {
 public:
  /// Combined measurements get no room: their levels are recovered from the history as a whole.
  EarlyRows(Arena& arena, const Experiment& experiment, Index history_capacity);
  EarlyRows(Arena& arena, const EarlyRows& other);

  /// To be called before each observation is appended to the history.
  void keep_oldest(const History& history) noexcept;

  Index size() const { return summaries_.size(); }
  /// The observations that came when there was no room for another summary.
  std::uint64_t dropped() const { return dropped_; }

  /// The summaries, and then all of the history, numbered afresh from 0.
  std::unique_ptr<OnHeap<History>> whole_run(const History& history) const;

 private:
  /// A series' latest summary.
  struct Latest {
    History::Id id = History::none;
    /// How many observations it holds, and how many there have been since the inputs last changed.
    Index count = 0;
    Index age = 0;
  };
  void average_into(const Latest& latest, const History& history, History::Id id);

  History summaries_;
  std::span<Latest> latest_;
  /// A summary may span this share of its age.
  double coarseness_;
  std::uint64_t dropped_ = 0;
};

}  // namespace kinetrace
