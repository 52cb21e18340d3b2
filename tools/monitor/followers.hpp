#pragma once
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "adapters/zmq/connection.hpp"
#include "tools/monitor/view.hpp"

namespace kinetrace::monitor {

/// The engine's runs, and a view of each that a page has chosen. Any thread may use it.
class Followers {
 public:
  explicit Followers(Connection connection) : connection_(std::move(connection)) {}

  void list(std::vector<wire::RunEntry> runs);
  /// The runs, each with the key that chooses it.
  std::string menu_json();

  /// Begins to follow the run if need be. Null if no listed run has this key.
  std::shared_ptr<View> view_of(std::uint64_t key);
  /// The engine keeps a run in memory while it is followed, so those that no page asks for are let go.
  void release_idle();

 private:
  struct Follower {
    std::shared_ptr<View> view;
    std::chrono::steady_clock::time_point asked;
    std::jthread thread;
  };

  std::mutex mutex_;
  Connection connection_;
  std::vector<wire::RunEntry> runs_;
  std::map<std::uint64_t, Follower> followers_;
};

}  // namespace kinetrace::monitor
