#pragma once
#include <map>
#include <optional>
#include <string>

#include "adapters/recording/mcap.hpp"
#include "adapters/recording/recording.hpp"
#include "adapters/wire/clock.hpp"
#include "adapters/wire/messages.hpp"

namespace kinetrace::server {

/// A source that has not been heard for this long is stale.
inline constexpr double stale_after_s = 15;

/// The source of what the engine itself adds to a run.
inline constexpr const char* engine_source = "kinetrace serve";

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
    double heard_s = steady_s() - stale_after_s;
    /// As its last heartbeat said.
    bool defers_end = false;
  };

  /// Takes each recorded message in turn.
  void note(mcap::Channel channel, const wire::Message& message);
  /// Whether a run that has not ended has an instrument that is not stale.
  bool is_active() const;
  /// Whether an EndOfRun from this source must wait for another, which is then told so.
  bool holds_end_back(const std::string& source);
  std::string acknowledgement(const std::string& source, std::uint64_t token, bool gap) const;

  std::string run;
  std::map<std::string, Source> sources;
  std::uint64_t events = 0;
  bool ended = false;
  ProvenanceLog origins;
  /// The engine's own layout, or else the last that a sender gave.
  std::optional<wire::LayoutFile> layout;
  bool layout_is_engines = false;
  /// When an EndOfRun was last held back.
  double end_held_s = -stale_after_s;
};

}  // namespace kinetrace::server
