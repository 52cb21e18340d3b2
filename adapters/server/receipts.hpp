#pragma once
#include <map>
#include <string>

#include "adapters/recording/mcap.hpp"
#include "adapters/wire/clock.hpp"
#include "adapters/wire/messages.hpp"

namespace kinetrace::server {

/// A source that has not been heard for this long is stale.
inline constexpr double stale_after_s = 15;

/// What a run has taken from whom. All but the times follows from its recording.
struct Receipts {
  struct Source {
    std::uint64_t sequence = 0;
    std::uint64_t rejected = 0;
    std::string last_rejection;
    /// Its last description conflicts with the run's, so its indices would be misread.
    bool is_in_conflict = false;
    /// It has described the run or sent frames, so its silence matters.
    bool is_instrument = false;
    /// The instance that sent the last event taken, and the latest instance heard.
    std::uint64_t writer = 0;
    std::uint64_t instance = 0;
    double heard_s = steady_s();
  };

  /// Takes each recorded message in turn.
  void note(mcap::Channel channel, const wire::Message& message);
  /// Whether a run that has not ended has an instrument that is not stale.
  bool is_active() const;
  std::string acknowledgement(const std::string& source, std::uint64_t token, bool gap) const;

  std::string run;
  std::map<std::string, Source> sources;
  std::uint64_t events = 0;
  bool ended = false;
  Provenance provenance;
};

}  // namespace kinetrace::server
