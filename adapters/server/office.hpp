#pragma once
#include <map>
#include <memory>
#include <set>
#include <string>

#include "adapters/server/archive.hpp"
#include "adapters/server/desk.hpp"

namespace kinetrace::server {

/// So many runs are in memory at once. Others rest in their recordings until they are wanted.
inline constexpr std::size_t desk_limit = 8;

/// The engine can take it later.
class Busy : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// All of an engine's runs: which are open, which is in front, and who hears of which.
class Office {
 public:
  /// Resumes the latest run, and those whose results are owed.
  Office(const ServerOptions& options, Listener& listener, Counters& counters);

  const Archive& archive() const { return archive_; }
  /// Null unless the run is open.
  Desk* desk(unsigned number);
  /// Of any run in the archive.
  Receipts& receipts(unsigned number);

  /// These two throw Busy if no run can make room. `own` is what the engine adds to the run.
  Desk& begin(const wire::Message& description, std::string_view bytes, const std::vector<wire::Body>& own);
  Desk& resume(unsigned number);

  /// The run that a person means by this name or, without one, the run in progress; 0 if there is none.
  /// Throws InputError if several that are in progress fit.
  unsigned run_meant(const std::string& name);
  wire::RunList list(const std::string& prefix);
  /// An encoded Bundle of the named run, or of the one in front.
  const std::string& snapshot(const std::string& name);
  /// Throws InputError, or Busy while the run has yet to be refined.
  wire::Predictions predict(const wire::PredictionRequest& request);

  /// Opens the runs that subscribers have chosen, and tells each run who listens.
  void mind_subscribers();
  /// Commits, moves each run's work on, publishes the statuses that are due or all, and puts idle runs away.
  void tend(bool greet);

  void stop();
  bool settled();
  /// Closes the recordings. Throws if one, or its results, cannot be written.
  void close();

 private:
  Desk& seat(unsigned number, std::unique_ptr<LiveRun> run);
  std::unique_ptr<LiveRun> load(unsigned number);
  void make_room();
  bool put_away(unsigned number);
  bool is_active(unsigned number);
  /// The newest run of this name; 0 if there is none.
  unsigned run_named(const std::string& name) const;
  void choose_front();
  void address_publishers();
  wire::RunEntry entry_of(const Archive::Entry& entry);
  /// Null for the status of no run.
  wire::Status status(Desk* of);

  const ServerOptions& options_;
  Listener& listener_;
  Counters& counters_;
  Archive archive_;
  std::map<unsigned, std::unique_ptr<Desk>> desks_;
  /// The run that subscribers get unless they choose one; 0 before the first.
  unsigned front_ = 0;
  /// For those who wait for a run.
  Publisher lobby_;
  double lobby_told_s_ = 0;
  /// Someone may not have heard yet how a run stands.
  bool owes_greeting_ = false;
  /// Runs that a subscriber chose, and that could not be opened.
  std::set<unsigned> unreadable_;
  bool stopping_ = false;
};

}  // namespace kinetrace::server
