#pragma once
#include "firmware_sim/closed_loop.hpp"
#include "firmware_sim/signalling_cell.hpp"
#include "lib/engine/snapshot.hpp"

namespace kinetrace::sim {

/// Rounds of a few conditions each, chosen from all of a signalling cell's stimuli crossed with its
/// inhibitors. Every round starts from rest, and a condition reads the same whenever it is chosen.
class PlateLoop {
 public:
  PlateLoop(const SignallingCell& cell, Index inhibitors, Times times, double effort);

  /// The AUPR when every condition has been measured.
  double full_factorial(Workers& workers) const;
  /// After the untreated condition, adds `per_round` new ones at a time until the AUPR reaches the goal.
  /// Returns how many it added. In turn, each inhibitor is taken with each stimulus.
  Index conditions_needed(Policy policy, Index per_round, double goal, Workers& workers) const;

 private:
  struct Row {
    Index series = 0;
    double time = 0;
    std::vector<double> values;
  };
  /// The options of its menu are the conditions that are `left`.
  Results refined(std::span<const Index> done, std::span<const Index> left, Index suggestions,
                  Workers& workers) const;
  double score(const Results& results) const;

  Assay assay_;
  double effort_;
  std::vector<Row> rows_;
};

}  // namespace kinetrace::sim
