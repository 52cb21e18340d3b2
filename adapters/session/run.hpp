#pragma once
// A whole run at once, from a file or a recording.
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "adapters/common/dataset.hpp"
#include "adapters/session/blueprint.hpp"
#include "adapters/session/observation_store.hpp"
#include "adapters/session/session.hpp"

namespace kinetrace {

struct Run {
  /// May be called several times.
  EventReplay replay;
  Provenance provenance;
};

/// The description, the frames and an end. `settings` go over the description's own, key by key.
Run as_run(Dataset dataset, std::string_view settings = {});

/// The same run with `settings` over its own.
Run with_settings(Run run, std::string settings);

/// With `deferred`, only Session::refine_now() gives results.
enum class Stepping : std::uint8_t { at_once, deferred };

/// The session after all the events, rebuilt if need be. A run that was cut short is ended.
/// `workers` is only asked whether to stop: nothing if cancelled.
std::optional<Session> run_steps(const EventReplay& replay, const Workers& workers,
                                 Stepping stepping = Stepping::at_once);

struct InferOptions {
  bool refine = true;
  /// Keep every edge that the engine holds.
  bool all_edges = false;
  /// Multiplies the work of refinement.
  double effort = 1;

  Extent extent() const;
};

struct Inference {
  /// With amendments and new inputs.
  RunDescription description;
  RunResults results;
};

/// What `serve` gives at the end of the same events. Nothing if cancelled. Throws InputError.
std::optional<Inference> infer(const EventReplay& replay, Workers& workers, const InferOptions& options = {});

/// What one group's engine would be given.
struct PreparedGroup {
  std::string group;
  /// With a measurement matrix, `species` names the channels.
  Names names;
  std::vector<Input> inputs;
  /// By time, then series. Flags and replicates are never empty. They refer to the store.
  std::vector<Observation> observations;
  ObservationStore store;
  TargetLists target_lists;
};

struct PreparedRun {
  RunDescription description;
  /// At least one.
  std::vector<PreparedGroup> groups;
  std::vector<FlaggedSample> flagged_samples;
  std::vector<std::string> notes;
  Counters counters;
  RunSetup setup;
};

/// The run's observations after all corrections, for analyses other than the engine's. Throws InputError.
PreparedRun prepare_run(const EventReplay& replay);

}  // namespace kinetrace
