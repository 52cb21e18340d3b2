#pragma once
#include <map>
#include <string>
#include <vector>

#include "lib/engine/results.hpp"
#include "lib/run/events.hpp"

namespace kinetrace {

/// Where a run's data came from and what was left out on the way, for summary.json.
struct Provenance {
  /// Such as "BioTek Gen5" or "wide table".
  std::string format;
  /// SHA-256 by file name.
  std::map<std::string, std::string> checksums;
  Counters counters;
  /// What was assumed, as whole sentences.
  std::vector<std::string> notes;
};

/// A file as a run: its frames are in canonical order (time since the run began, then series).
struct Dataset {
  RunDescription description;
  std::vector<Frame> frames;
  Provenance provenance;
  /// The instrument's clock at time 0, in seconds since 1970, if the file gives it: one value, or two if its
  /// date can be read month first and day first.
  std::vector<double> started_s;
};

}  // namespace kinetrace
