#pragma once
#include <filesystem>
#include <optional>
#include <string>

#include "adapters/server/background.hpp"
#include "adapters/server/receipts.hpp"
#include "adapters/session/run.hpp"

namespace kinetrace::server {

/// Keeps one run's result files current: refines the newest state on another thread, and writes it out.
class Refiner {
 public:
  struct Options {
    std::filesystem::path folder;
    InferOptions infer;
    /// 0 for all.
    std::size_t threads = 0;
    /// False leaves the files as they are.
    bool write = true;
  };

  Refiner(Options options, std::function<void()> wake)
      : options_(std::move(options)), work_(std::move(wake)) {}

  /// The session has changed.
  void touch();
  /// Forgets the failures of passes begun before now, so that one more is tried at once.
  void try_again();
  /// Starts a pass if one is due. With `last`, nothing more will change: a pass that is out of date is given
  /// up, and the next starts at once.
  void tend(const Session& session, const Receipts& receipts, bool last);
  /// The results of a pass that has just ended.
  std::optional<RunResults> take();

  /// The files show the session as it is.
  bool current() const { return !stale_ && !work_.running(); }
  bool writes() const { return options_.write; }
  /// Why the last pass failed; empty if it did not. It is tried again.
  const std::string& problem() const { return problem_; }

 private:
  struct Outcome {
    std::optional<RunResults> results;
    std::string problem;
  };

  Options options_;
  bool stale_ = true;
  bool failure_is_excused_ = false;
  double touched_s_ = 0;
  double retry_s_ = 0;
  std::string problem_;
  Background<Outcome> work_;
};

}  // namespace kinetrace::server
