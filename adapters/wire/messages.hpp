#pragma once
// The messages of schemas/kinetrace.fbs as plain values. The schema explains each field.
#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "adapters/common/dataset.hpp"
#include "lib/run/events.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace::wire {

struct LayoutFile {
  std::string name;
  std::string bytes;
  bool operator==(const LayoutFile&) const = default;
};

struct Loss {
  std::uint64_t events = 0;
  std::vector<std::string> notes;
};

struct Heartbeat {
  std::uint64_t token = 0;
  bool joins = false;
  bool defers_end = false;
};

struct Acknowledgement {
  std::uint64_t token = 0;
  bool gap = false;
  bool described = false;
  bool ended = false;
  std::uint64_t rejected = 0;
  std::string last_rejection;
  bool end_is_waiting = false;
};

struct Refusal {
  enum class Cause : std::uint8_t { malformed, wait, stale_run, replaced, invalid };
  Cause cause = Cause::malformed;
  std::string reason;
};

struct SnapshotRequest {};

struct HistoryRequest {
  std::uint64_t cursor = 0;
};

struct Bundle {
  /// Encoded messages.
  std::vector<std::string> messages;
  std::uint64_t cursor = 0;
  std::uint64_t next_cursor = 0;
};

struct SourceStatus {
  std::string name;
  std::uint64_t sequence = 0;
  double silent_s = 0;
  bool stale = false;
};

/// `finishing`: the run has ended, and its final results are being made.
enum class Phase : std::uint8_t { waiting, running, finishing, ended };

struct RunEntry {
  std::string run;
  std::string name;
  Phase phase = Phase::running;
  double age_s = 0;
  std::string results_folder;
  /// SHA-256 by file name.
  std::map<std::string, std::string> files;
};

struct RunListRequest {
  std::string prefix;
};

struct RunList {
  std::vector<RunEntry> runs;
};

struct PredictionRequest {
  std::uint64_t token = 0;
  std::string run;
  std::string file_name;
  std::string conditions;
};

struct Predictions {
  std::uint64_t token = 0;
  RunResults results;
};

struct Status {
  Phase phase = Phase::waiting;
  std::uint64_t frames = 0;
  double frame_age_s = no_value;
  std::string problem;
  std::string recording;
  std::string results_folder;
  std::vector<SourceStatus> sources;
  Counters counters;
  std::uint64_t results_sequence = 0;
  std::uint64_t description_sequence = 0;
  std::vector<RunEntry> other_runs;
};

inline const char* name_of(Phase phase) {
  constexpr std::array names = {"waiting", "running", "finishing", "ended"};
  return names.at(static_cast<std::size_t>(phase));
}

struct Build {
  std::string version;
  std::string kernels;
  std::uint32_t program_crc = 0;
  bool operator==(const Build&) const = default;
};

struct Step {
  std::uint64_t frames = 0;
  std::uint64_t digest = 0;
};

struct Rebuild {
  std::uint64_t events = 0;
};

struct Rejection {
  std::string reason;
  bool conflicts = false;
};

/// A kind of message that a later version added.
struct Unknown {};

using Body = std::variant<Unknown, Event, Provenance, Heartbeat, Acknowledgement, Refusal, SnapshotRequest,
                          HistoryRequest, Bundle, RunResults, Status, Build, Step, Rebuild, Rejection,
                          LayoutFile, Loss, RunListRequest, RunList, PredictionRequest, Predictions>;

struct Header {
  std::string source;
  std::string run;
  std::uint64_t sequence = 0;
  std::uint64_t instance = 0;
};

struct Message {
  Header header;
  Body body;

  /// The body if it is a T, or an event that is a T; otherwise null.
  template <class T>
  const T* as() const {
    if constexpr (std::is_constructible_v<Event, T> && !std::is_same_v<T, Event>) {
      return std::get_if<T>(std::get_if<Event>(&body));
    } else {
      return std::get_if<T>(&body);
    }
  }

  /// Whether it is of a kind that its source numbers, and that the engine records.
  bool is_numbered() const {
    return as<Event>() != nullptr || as<Provenance>() != nullptr || as<LayoutFile>() != nullptr ||
           as<Loss>() != nullptr;
  }

  /// The event that it adds to its run, or null. Of a run's recorded descriptions only the first counts.
  const Event* event(bool is_described) const {
    return is_described && as<RunDescription>() != nullptr ? nullptr : as<Event>();
  }

  /// That of a RunDescription or an Amendment; otherwise null.
  const RunDescription* description() const {
    const auto* amendment = as<Amendment>();
    return amendment != nullptr ? &amendment->description : as<RunDescription>();
  }
};

}  // namespace kinetrace::wire
