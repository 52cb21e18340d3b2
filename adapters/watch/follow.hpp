#pragma once
#include "adapters/watch/folder_watch.hpp"
#include "adapters/zmq/sender.hpp"

namespace kinetrace {

struct FollowOptions {
  WatchOptions watch;
  /// Its source and run are filled in.
  SenderOptions sender;
  /// Return once all that is in the folder has been recorded, leaving the runs open.
  bool once = false;
  /// End the runs and return when nothing new has come for this long.
  std::optional<double> end_after_s;
};

/// Streams a folder to an engine, a run for each experiment, until `sender.cancel` is set. It keeps nothing
/// on disk: after a restart it asks the engine what the runs hold. Throws InputError.
void follow_folder(const FollowOptions& options);

}  // namespace kinetrace
