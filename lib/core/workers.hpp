#pragma once
#include <cstddef>
#include <functional>
#include <string_view>

namespace kinetrace {

/// How long work is run. lib/ starts no threads: this base class runs tasks in turn, and
/// adapters/common/thread_workers.hpp runs them on all cores.
class Workers {
 public:
  /// `worker` is below count(), and no two tasks with the same worker run at once: use it to pick scratch.
  using Task = std::function<void(std::size_t index, std::size_t worker)>;

  virtual ~Workers() = default;
  virtual std::size_t count() const { return 1; }
  virtual bool cancelled() const { return false; }

  /// Runs task 0 .. tasks - 1 in any order; `stage` names them in a progress display. Returns false if
  /// cancelled, when some may not have run. Tasks must not call it again.
  virtual bool run([[maybe_unused]] std::string_view stage, std::size_t tasks, const Task& task) {
    for (std::size_t index = 0; index < tasks && !cancelled(); ++index) task(index, 0);
    return !cancelled();
  }

  /// Does both jobs. Only `main` may call run(), which has one worker fewer for as long as `aside` lasts.
  virtual void run_beside(const std::function<void()>& aside, const std::function<void()>& main) {
    aside();
    main();
  }
};

}  // namespace kinetrace
