#pragma once
#include <memory>
#include <string>
#include <vector>

#include "adapters/watch/watch_options.hpp"
#include "adapters/wire/messages.hpp"

namespace kinetrace {

/// What an engine has of one folder's runs, so that a watch that is started again sends nothing twice.
struct EngineMemory {
  /// Of the full names of these runs.
  std::string prefix;
  /// Newest first.
  std::function<std::vector<wire::RunEntry>()> runs;
  std::function<void(const std::string& run, const std::function<void(const wire::Message&)>& take)> recorded;
};

/// A frame on its way to the engine is also the watch's record of what it has sent.
using SharedBody = std::shared_ptr<const wire::Body>;

/// What is new in one run. A run begins with its RunDescription.
struct RunNews {
  std::string run;
  std::vector<SharedBody> bodies;
};

/// Turns the exports in a folder into runs, one for each experiment. It polls, which also works on a network
/// share. No file says that its experiment is over, so it ends none.
class FolderWatch {
 public:
  /// Throws InputError if there is no such folder, or the layout cannot be read.
  static void check(const WatchOptions& options);

  /// Throws as check() does.
  FolderWatch(WatchOptions options, EngineMemory engine);
  ~FolderWatch();

  /// Looks at the folder once. A file or folder that cannot be read is reported through `say` and tried
  /// again.
  std::vector<RunNews> poll();
  /// What was held back from the run because its files may be unfinished, such as a part of a plate's cycle.
  RunNews flush(const std::string& run);

  /// Those that have not ended.
  std::vector<std::string> open_runs() const;
  /// Whether more is expected: its files were the last to change, or its next reading is not long overdue.
  bool is_in_progress(const std::string& run) const;
  void note_end(const std::string& run);
  /// The engine has left out some of the run or, unless `is_described`, all.
  void note_refusal(const std::string& run, const std::string& reason, bool is_described);

  /// No file was still changing at the last poll.
  bool settled() const;
  /// Why the files that changed last cannot be made into a run; empty if they can.
  std::string problem() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kinetrace
