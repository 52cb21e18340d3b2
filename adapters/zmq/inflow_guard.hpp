#pragma once
#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <thread>

#include "adapters/zmq/sockets.hpp"
#include "lib/engine/results.hpp"

namespace kinetrace::sockets {

/// Bounds the memory that clients make libzmq hold for the engine's two ports.
///
/// libzmq limits the size of a part and the number of whole messages that wait, but it gathers the parts of
/// one message without end and shows none of them before the last. So a thread asks the kernel how many bytes
/// libzmq has read from each connection, and charges the process's growth to those that the engine has not
/// taken. Past the limit, it cuts the connection that holds most, and libzmq frees its unfinished message.
///
/// The thread also hands freed memory back to the system, at least once a second.
class InflowGuard {
 public:
  /// The sockets must outlive it, and be bound after it is made.
  InflowGuard(zmq::socket_t& requests, zmq::socket_t& results);
  ~InflowGuard();

  /// The engine has taken this part of a request.
  void credit(const zmq::message_t& part);
  /// Adds the "cut_connections" and "failed_handshakes" since the last call.
  void move_counts_to(Counters& counters);

 private:
  struct Inflow {
    bool is_subscriber = false;
    /// As on the wire, since the connection began.
    std::uint64_t read_bytes = 0;
    std::uint64_t taken_bytes = 0;
    /// Of those read, how many came since the last look, and how many had not been taken then.
    std::uint64_t fresh_bytes = 0;
    std::uint64_t waiting_bytes = 0;
    /// The memory that the waiting bytes are thought to fill.
    double held_bytes = 0;
  };

  void watch();
  /// These two return what all connections hold.
  double look(double growth_bytes);
  double charge(double growth_bytes);
  void note_connections();
  void cut_heaviest();

  /// Requests, then results.
  std::array<void*, 2> ports_;
  std::array<zmq::socket_t, 2> monitors_;
  std::mutex mutex_;
  /// By file descriptor.
  std::map<int, Inflow> inflows_;
  Counters counts_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace kinetrace::sockets
