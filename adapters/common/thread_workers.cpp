#include "adapters/common/thread_workers.hpp"

#include <algorithm>
#include <thread>
#include <vector>

namespace kinetrace {
namespace {

/// Each thread has scratch memory of its own, and far more threads than cores gain nothing.
std::size_t useful_threads(std::size_t asked) {
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  return asked == 0 ? cores : std::min(asked, 4 * cores);
}

}  // namespace

ThreadWorkers::ThreadWorkers(std::size_t threads, const std::atomic<bool>* cancel, Progress progress)
    : threads_(useful_threads(threads)), cancel_(cancel), progress_(std::move(progress)) {}

bool ThreadWorkers::run(std::string_view stage, std::size_t tasks, const Task& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t worker) {
    for (std::size_t index = next++; index < tasks && !cancelled(); index = next++) {
      if (worker == 0 && progress_) progress_(stage, index, tasks);
      task(index, worker);
    }
  };
  const bool lent = aside_.valid() && aside_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  std::vector<std::future<void>> others;
  for (std::size_t worker = 1; worker < std::min(threads_ - (lent ? 1 : 0), tasks); ++worker) {
    others.push_back(std::async(std::launch::async, work, worker));
  }
  work(0);
  for (auto& other : others) other.get();
  if (progress_) progress_(stage, tasks, tasks);
  return !cancelled();
}

void ThreadWorkers::run_beside(const std::function<void()>& aside, const std::function<void()>& main) {
  if (threads_ == 1) return Workers::run_beside(aside, main);
  aside_ = std::async(std::launch::async, aside);
  try {
    main();
  } catch (...) {
    aside_.wait();
    throw;
  }
  aside_.get();
}

}  // namespace kinetrace
