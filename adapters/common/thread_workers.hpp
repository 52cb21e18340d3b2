#pragma once
#include <atomic>
#include <future>

#include "lib/core/workers.hpp"

namespace kinetrace {

/// Runs tasks on several threads. A task's exception is thrown again from run().
class ThreadWorkers : public Workers {
 public:
  /// Called on the thread that called run().
  using Progress = std::function<void(std::string_view stage, std::size_t done, std::size_t tasks)>;

  /// 0 threads means one for each core. Any thread or signal handler may set `cancel`.
  explicit ThreadWorkers(std::size_t threads = 0, const std::atomic<bool>* cancel = nullptr,
                         Progress progress = {});

  std::size_t count() const override { return threads_; }
  bool cancelled() const override { return cancel_ != nullptr && cancel_->load(); }
  bool run(std::string_view stage, std::size_t tasks, const Task& task) override;
  void run_beside(const std::function<void()>& aside, const std::function<void()>& main) override;

 private:
  std::size_t threads_;
  const std::atomic<bool>* cancel_;
  Progress progress_;
  /// The job that has taken a thread from run().
  std::shared_future<void> aside_;
};

}  // namespace kinetrace
