#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "adapters/server/archive.hpp"
#include "adapters/server/live_run.hpp"
#include "adapters/server/publisher.hpp"
#include "adapters/server/refiner.hpp"
#include "adapters/server/server.hpp"

namespace kinetrace::server {

/// The open run, and all that follows from its events: commits, rebuilds, result files and publications.
class Desk {
 public:
  /// Resumes the latest run.
  Desk(const ServerOptions& options, Listener& listener, Counters& counters);

  Archive& archive() { return archive_; }
  Publisher& publisher() { return publisher_; }
  /// Null until a run is described.
  LiveRun* run() { return run_->described() ? run_.get() : nullptr; }

  /// Why another run cannot be opened now; empty if it can.
  std::string obstacle();
  /// These close the open run. If they throw, it stays open.
  void begin(const wire::Message& description, std::string_view bytes);
  void resume(unsigned number);

  /// Throws InputError if it cannot be part of the open run.
  void accept(const wire::Message& message, std::string_view bytes);
  /// Whether everything accepted is on disk. Until it is, disk_problem() says why not.
  bool commit();
  const std::string& disk_problem() const { return disk_problem_; }
  /// Moves the background work on. Call it with everything committed.
  void tend();

  /// From now on, tend() works towards the last results.
  void stop();
  /// Nothing is left to do, or to be done about problem().
  bool settled();
  std::string problem();
  wire::Status::Phase phase();
  wire::Status status();

 private:
  void open(unsigned number, std::unique_ptr<LiveRun> run);
  void announce_resumed();
  bool is_due_to_close();
  /// Runs a write to the recording, and notes how it went.
  bool write(const std::function<void()>& work);

  const ServerOptions& options_;
  Counters& counters_;
  std::function<void()> wake_;
  Archive archive_;
  Publisher publisher_;
  unsigned number_ = 0;
  std::unique_ptr<LiveRun> run_;
  std::optional<Refiner> refiner_;
  std::string disk_problem_;
  double retry_s_ = 0;
  double frame_s_ = no_value;
  /// Those of the open run's readings.
  Counters run_counters_;
  double counted_s_ = 0;
  bool stopping_ = false;
};

}  // namespace kinetrace::server
