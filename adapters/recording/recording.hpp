#pragma once
// A run's recording as events. It may be read while an engine writes it.
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <string_view>

#include "adapters/common/dataset.hpp"
#include "adapters/wire/messages.hpp"

namespace kinetrace {

/// Whether the file starts like an MCAP file, or is named like one.
bool is_recording(const std::filesystem::path& path);

/// Whether the recording ends with its summary.
bool is_closed(const std::filesystem::path& recording);

/// What a run's recorded messages say of where its data came from.
class ProvenanceLog {
 public:
  /// A later Provenance replaces an earlier one, but the files that it does not name have still gone into the
  /// run. Nothing replaces a Loss.
  void note(const wire::Message& message);
  Provenance provenance() const;

 private:
  Provenance told_{.format = "recording"};
  std::vector<wire::Loss> losses_;
};

/// The events that a recording held when this was made. Memory does not grow with their number.
class Recording {
 public:
  /// Throws InputError if the file is not a recording or holds no run.
  explicit Recording(std::filesystem::path path,
                     std::uint64_t most_bytes = std::numeric_limits<std::uint64_t>::max());

  const RunDescription& description() const { return description_; }
  const std::string& run() const { return run_; }

  /// Calls `take` with every event from the description on; it serves as a Session's EventReplay. Throws
  /// InputError, naming the place, on reaching damage. Returns what the senders said of their files, with a
  /// note if the last write was cut short.
  Provenance replay(const std::function<void(const Event&)>& take) const;

 private:
  std::filesystem::path path_;
  std::uint64_t bytes_;
  std::string run_;
  RunDescription description_;
};

}  // namespace kinetrace
