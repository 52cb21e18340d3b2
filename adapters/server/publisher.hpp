#pragma once
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "adapters/session/session.hpp"
#include "adapters/wire/clock.hpp"
#include "adapters/wire/messages.hpp"
#include "adapters/zmq/listener.hpp"

namespace kinetrace::server {

/// Numbers what one run's subscribers get, and keeps its cost within a budget however fast frames come.
class Publisher {
 public:
  Publisher(Listener& listener, Counters& counters, std::string run)
      : listener_(listener), counters_(counters), run_(std::move(run)) {}

  /// The topic prefixes to publish under. Returns whether they have changed.
  bool address_to(std::vector<std::string> prefixes) {
    return std::exchange(prefixes_, std::move(prefixes)) != prefixes_;
  }
  bool has_audience() const { return !prefixes_.empty(); }

  /// These three wait for release().
  void describe(const RunDescription& description);
  void step(const Session& session);
  void refined(RunResults results);
  /// Call it when the events so far are on disk. The newest step goes out even if it was over the budget.
  void release(const Session& session);

  void status(wire::Status status);
  /// An encoded Bundle. `session` is null before the first run. Its step results are left out unless its
  /// events are on disk.
  const std::string& snapshot(const Session* session, bool on_disk, wire::Status status);

 private:
  wire::Header header(std::uint64_t sequence) const { return {"", run_, sequence, instance_}; }
  std::string encode_status(wire::Status status) const;
  bool has_subscribers(std::string_view topic) const;
  void publish(std::string_view topic, std::string_view bytes);
  void queue(const RunResults& results);
  void queue_step(const Session& session, double least_cost_s);
  bool within_budget(double debt_s) const { return busy_until_s_ < steady_s() + debt_s; }

  Listener& listener_;
  Counters& counters_;
  std::uint64_t instance_ = new_instance();
  std::string run_;
  std::vector<std::string> prefixes_;
  std::uint64_t descriptions_ = 0;
  std::uint64_t results_ = 0;
  std::vector<std::pair<std::string_view, std::string>> queue_;
  bool step_owed_ = false;
  /// Each publication puts this off by its cost.
  double busy_until_s_ = 0;

  std::string refined_;
  bool refined_is_final_ = false;
  std::string snapshot_;
  std::uint64_t snapshot_results_ = 0;
  double snapshot_s_ = 0;
  double snapshot_cost_s_ = 0;
};

}  // namespace kinetrace::server
