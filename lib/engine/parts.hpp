#pragma once
#include "lib/core/kept_experiment.hpp"
#include "lib/design/live_ranking.hpp"
#include "lib/engine/combined_readings.hpp"
#include "lib/engine/early_rows.hpp"
#include "lib/engine/engine.hpp"
#include "lib/maxent/rolling.hpp"
#include "lib/network/tracker.hpp"

namespace kinetrace {

/// What an engine consists of, in the order in which an observation passes through.
struct EngineParts {
  EngineParts(Arena& arena, const Experiment& given, const Options& given_options);

  /// Of an engine that has no refusal.
  static const EngineParts& of(const Engine& engine) noexcept;

  /// An observation that is refused changes only a counter.
  Refusal take(const Observation& observation) noexcept;

  /// Copies in the arena, with every capacity chosen.
  KeptExperiment experiment;
  Options options;

  History history;
  EarlyRows early;
  CombinedReadings combined;
  LiveNetwork network;
  Tracker tracker;
  RollingCouplings couplings;
  SourceLevels levels;
  Menu menu;
  LiveRanking ranking;

  std::uint64_t refused = 0;
  /// Where the last frame begins in the history.
  History::Id frame_start = 0;
  double latest_time = 0;
  std::uint64_t state_digest = 0;

 private:
  Refusal record(const Observation& observation) noexcept;

  std::span<double> readings_;
};

}  // namespace kinetrace
