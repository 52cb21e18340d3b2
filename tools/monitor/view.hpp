#pragma once
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "adapters/wire/messages.hpp"
#include "tools/monitor/history.hpp"

namespace kinetrace::monitor {

/// What the monitor knows of the engine's current run, as JSON for the page. Any thread may use it.
class View {
 public:
  explicit View(std::string address);

  void take(wire::Message message);

  /// The engine's status, and whatever is newer than the version that the page has `seen`.
  std::string state(std::uint64_t seen);
  std::string curves(std::uint64_t group, std::uint64_t species);
  std::string wells();
  /// Its full name.
  std::string run();

 private:
  /// The network as it was shown at one frame, for the slider.
  struct Moment {
    std::uint64_t version = 0;
    std::uint64_t frames = 0;
    std::string json;
  };

  struct Run {
    std::string name;
    std::string description = "null";
    /// Without states and forecasts, which the histories hold.
    std::optional<RunResults> shown;
    /// Of `shown`; empty until a page asks.
    std::string shown_json;
    /// The newest, except that steps bring no prior and no readings.
    RunSetup setup;
    /// How often the past had been changed by the last refine.
    std::uint64_t changes_of_past = 0;
    std::vector<GroupHistory> histories;
    std::vector<Moment> moments;
    std::uint64_t frames_between_moments = 1;
  };

  void take_setup(RunSetup setup);
  void take_results(RunResults results);
  void keep_moment();
  std::string update(std::uint64_t seen);

  std::mutex mutex_;
  std::string address_;
  /// Rises with every change. It starts from the clock, so it also rises across a restart of the monitor.
  std::uint64_t version_;
  Run run_;
  std::optional<wire::Status> status_;
  std::chrono::steady_clock::time_point status_time_;
};

}  // namespace kinetrace::monitor
