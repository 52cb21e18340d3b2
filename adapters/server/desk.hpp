#pragma once
#include <cmath>
#include <functional>
#include <memory>
#include <string>

#include "adapters/server/live_run.hpp"
#include "adapters/server/lost_hour.hpp"
#include "adapters/server/publisher.hpp"
#include "adapters/server/refiner.hpp"
#include "adapters/server/server.hpp"

namespace kinetrace::server {

/// One open run, and all that follows from its events: commits, rebuilds, result files and publications.
class Desk {
 public:
  /// The run has its description.
  Desk(std::unique_ptr<LiveRun> run, const std::filesystem::path& folder, const ServerOptions& options,
       Listener& listener, Counters& counters);

  LiveRun& run() { return *run_; }
  Receipts& receipts() { return run_->receipts(); }
  Publisher& publisher() { return publisher_; }
  /// The names and predictors of the newest refined results; no groups before the first.
  const RunResults& models() const { return models_; }
  /// Says what was found in a recording that has been opened again.
  void announce_resumed();

  /// Throws InputError if it cannot be part of the run.
  void accept(const wire::Message& message, std::string_view bytes);
  /// When it last took an event.
  double fed_s() const { return fed_s_; }
  /// Whether everything accepted is on disk. Until it is, disk_problem() says why not.
  bool commit();
  const std::string& disk_problem() const { return disk_problem_; }
  /// Moves the background work on. Call it with everything committed.
  void tend();

  /// From now on, tend() works towards the last results.
  void stop();
  /// Nothing is left to do, or to be done about problem().
  bool settled();
  /// Closes the recording if the result files are current, and returns whether it is closed. A recording
  /// that is left open tells a restart that work is owed.
  bool close();
  /// The run has ended, and its final results have never been written.
  bool owes_final_results() { return phase() == wire::Phase::finishing && refiner_.writes(); }
  std::string problem();
  wire::Phase phase();
  wire::Status status();
  /// Whether a second has passed, or the phase or the problem has changed, since it last returned true.
  bool is_status_due();

 private:
  bool is_current() { return refiner_.current() && !run_->session().needs_rebuild(); }
  bool follows_lost_hour(const Frame& frame);
  bool is_due_to_close();
  /// Runs a write to the recording, and notes how it went.
  bool write(const std::function<void()>& work);

  const ServerOptions& options_;
  Counters& counters_;
  std::filesystem::path folder_;
  std::unique_ptr<LiveRun> run_;
  Publisher publisher_;
  Refiner refiner_;
  RunResults models_;
  LostHourWatch lost_hours_;
  std::string disk_problem_;
  double retry_s_ = 0;
  double fed_s_ = -HUGE_VAL;
  double frame_s_ = no_value;
  std::pair<wire::Phase, std::string> published_state_;
  double published_s_ = 0;
  bool stopping_ = false;
};

}  // namespace kinetrace::server
