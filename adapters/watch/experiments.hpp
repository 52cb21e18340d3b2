#pragma once
#include <list>

#include "adapters/watch/folder_watch.hpp"
#include "adapters/watch/watched_run.hpp"

namespace kinetrace {

/// The experiments of a folder: which one each file belongs to, and which of the engine's runs each one is.
class Experiments {
 public:
  struct Experiment {
    WatchedRun run;
    /// Its full name in the engine; empty until that is known.
    std::string id;
    /// It has a recent file. Otherwise it was only read to see whether a recent one continues it.
    bool is_wanted = false;
    /// What the engine has of it is known.
    bool is_placed = false;
    bool has_ended = false;
  };

  Experiments(const WatchOptions& options, EngineMemory engine);

  /// Files that changed within this time may hold what the engine lacks.
  double unsure_for_s() const;
  void take(ExportedFile file, const SourceFile& source, double changed_s, bool is_recent);
  /// What is new, in the oldest first. A new experiment waits unless it `may_begin`.
  std::vector<RunNews> news(bool may_begin);
  /// Frees the memory of experiments that are long over.
  void forget_old();

  /// Newest first.
  std::list<Experiment>& all() { return all_; }
  Experiment& named(const std::string& id);
  /// The wanted one whose files changed last, or null.
  const Experiment* latest() const;

 private:
  Experiment& home_of(const RunFiles::Member& file);
  void rehome_foreign(Experiment& experiment);
  Experiment* find(const std::string& id);
  /// Finds its run in the engine, or names a new one.
  void place(Experiment& experiment, const Dataset& dataset);
  bool resume(Experiment& experiment, const Dataset& dataset);

  const WatchOptions& options_;
  EngineMemory engine_;
  std::vector<wire::RunEntry> known_;
  std::list<Experiment> all_;
  Remarks remarks_;
};

}  // namespace kinetrace
