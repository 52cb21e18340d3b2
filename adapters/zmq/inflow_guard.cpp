#include "adapters/zmq/inflow_guard.hpp"

#include <fmt/core.h>
#include <linux/tcp.h>
#include <malloc.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <utility>
#include <zmq_addon.hpp>

#include "adapters/wire/clock.hpp"

namespace kinetrace::sockets {
namespace {

/// Well above the 256 MiB that a Sender may have on its way.
constexpr double held_limit_bytes = 1U << 30U;
/// Memory for each byte on the wire. An empty part fills 64 bytes for 2, and a short one that arrives alone
/// keeps two pages of a receive buffer for 36.
constexpr double worst_cost = 256;
/// Whichever side first sees that the other's security does not fit hangs up. If that is the client, libzmq
/// has no detail to give.
constexpr int handshake_failures = ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL;

double resident_bytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

/// 0 if the connection is gone.
std::uint64_t bytes_read_from(int descriptor) {
  tcp_info facts{};
  socklen_t size = sizeof facts;
  int unread = 0;
  // In this order the count is never too low, which would cost the connection some of its credit.
  if (ioctl(descriptor, FIONREAD, &unread) != 0 ||
      getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &facts, &size) != 0)
    return 0;
  return facts.tcpi_bytes_received - std::min<std::uint64_t>(unread, facts.tcpi_bytes_received);
}

}  // namespace

InflowGuard::InflowGuard(zmq::socket_t& requests, zmq::socket_t& results)
    : ports_{requests.handle(), results.handle()} {
  constexpr int events = ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED | handshake_failures;
  for (std::size_t port = 0; port < ports_.size(); ++port) {
    const std::string endpoint = fmt::format("inproc://inflow-{}-{}", port, new_instance());
    if (zmq_socket_monitor(ports_[port], endpoint.c_str(), events) != 0) throw zmq::error_t();
    monitors_[port] = make(zmq::socket_type::pair);
    monitors_[port].connect(endpoint);
  }
  thread_ = std::thread([this] { watch(); });
}

InflowGuard::~InflowGuard() {
  // libzmq would wait for ever to report to a monitor that nobody reads.
  for (void* port : ports_) zmq_socket_monitor(port, nullptr, 0);
  stopping_ = true;
  thread_.join();
}

void InflowGuard::credit(const zmq::message_t& part) {
  // At least what ZMTP and CURVE add to a part.
  constexpr std::size_t framing_bytes = 48;
  const std::scoped_lock lock(mutex_);
  if (const auto found = inflows_.find(zmq_msg_get(part.handle(), ZMQ_SRCFD)); found != inflows_.end())
    found->second.taken_bytes += part.size() + framing_bytes;
}

void InflowGuard::move_counts_to(Counters& counters) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, count] : counts_) counters[name] += count;
  counts_.clear();
}

void InflowGuard::watch() {
  constexpr double look_interval_s = 0.02;
  std::array<zmq::pollitem_t, 2> items = {
      {{monitors_[0].handle(), 0, ZMQ_POLLIN, 0}, {monitors_[1].handle(), 0, ZMQ_POLLIN, 0}}};
  double resident = resident_bytes();
  for (double trimmed_s = steady_s(), wary_until_s = 0; !stopping_;) {
    poll(items, look_interval_s);
    const double before = std::exchange(resident, resident_bytes());
    if (look(resident - before) > held_limit_bytes / 16) wary_until_s = steady_s() + 1;
    // Freed memory that malloc kept could be filled again without showing as growth.
    if (steady_s() < wary_until_s || steady_s() > trimmed_s + 1) {
      malloc_trim(0);
      resident = std::min(resident, resident_bytes());
      trimmed_s = steady_s();
    }
  }
}

double InflowGuard::look(double growth_bytes) {
  const std::scoped_lock lock(mutex_);
  note_connections();
  const double held_bytes = charge(growth_bytes);
  if (held_bytes > held_limit_bytes) cut_heaviest();
  return held_bytes;
}

void InflowGuard::note_connections() {
  for (zmq::socket_t& monitor : monitors_) {
    for (std::vector<zmq::message_t> notice;
         zmq::recv_multipart(monitor, std::back_inserter(notice), zmq::recv_flags::dontwait);
         notice.clear()) {
      std::uint16_t event = 0;
      int descriptor = 0;
      std::memcpy(&event, notice[0].data(), sizeof event);
      std::memcpy(&descriptor, notice[0].data<char>() + sizeof event, sizeof descriptor);
      const bool is_subscriber = &monitor == &monitors_.back();
      // The other port may have reused the descriptor of a closed connection, and have been heard first.
      const auto found = inflows_.find(descriptor);
      const bool is_known = found != inflows_.end() && found->second.is_subscriber == is_subscriber;
      if (event == ZMQ_EVENT_ACCEPTED) inflows_[descriptor] = {is_subscriber};
      if (event == ZMQ_EVENT_DISCONNECTED && is_known) inflows_.erase(found);
      if ((event & handshake_failures) != 0) ++counts_["failed_handshakes"];
    }
  }
}

double InflowGuard::charge(double growth_bytes) {
  double all_fresh_bytes = 1;
  for (auto& [descriptor, inflow] : inflows_) {
    inflow.fresh_bytes = std::max(bytes_read_from(descriptor), inflow.read_bytes) - inflow.read_bytes;
    inflow.read_bytes += inflow.fresh_bytes;
    all_fresh_bytes += inflow.fresh_bytes;
  }
  const double cost = std::clamp(growth_bytes / all_fresh_bytes, 1.0, worst_cost);
  double all_held_bytes = 0;
  for (auto& [descriptor, inflow] : inflows_) {
    // A subscriber has only a few short topics to send, and libzmq keeps them.
    inflow.held_bytes += inflow.fresh_bytes * (inflow.is_subscriber ? worst_cost : cost);
    const std::uint64_t charged_bytes = inflow.waiting_bytes + inflow.fresh_bytes;
    inflow.taken_bytes = std::min(inflow.taken_bytes, inflow.read_bytes);
    inflow.waiting_bytes = inflow.read_bytes - inflow.taken_bytes;
    if (charged_bytes > 0) inflow.held_bytes *= static_cast<double>(inflow.waiting_bytes) / charged_bytes;
    all_held_bytes += inflow.held_bytes;
  }
  return all_held_bytes;
}

void InflowGuard::cut_heaviest() {
  const auto heaviest =
      std::ranges::max_element(inflows_, {}, [](const auto& entry) { return entry.second.held_bytes; });
  // This resets the connection. After shutdown(), libzmq would still read what the kernel has queued.
  const sockaddr nowhere{AF_UNSPEC, {}};
  if (::connect(heaviest->first, &nowhere, sizeof nowhere) == 0) ++counts_["cut_connections"];
  inflows_.erase(heaviest);
}

}  // namespace kinetrace::sockets
