#include "adapters/server/publisher.hpp"

#include <algorithm>

#include "adapters/wire/codec.hpp"

namespace kinetrace::server {
namespace {

// In the long run, publishing steps takes at most a tenth of the engine's time, 8 MB a second, and 250
// publications a second while frames are waiting. A burst may use four seconds' worth at once.
constexpr double share_of_time = 0.1;
constexpr double bytes_per_s = 8e6;
constexpr double least_step_cost_s = 1.0 / 250;
constexpr double burst_s = 4;

RunResults with_newest_states(RunResults results) {
  constexpr std::size_t most_states = 100'000;
  constexpr std::size_t most_responses = 20'000;
  for (GroupResults& group : results.groups) {
    auto& states = group.results.states;
    states.erase(states.begin(), states.end() - std::min(states.size(), most_states / results.groups.size()));
    auto& kinases = group.results.kinases;
    kinases.erase(kinases.begin(),
                  kinases.end() - std::min(kinases.size(), most_states / results.groups.size()));
    for (Responses* found : {&group.results.responses, &group.results.differences}) {
      found->rows.resize(std::min(found->rows.size(), most_responses / results.groups.size()));
      found->plots.resize(std::min(
          {found->plots.size(), found->rows.size(), 2 * Responses::most_plots / results.groups.size()}));
    }
  }
  return results;
}

/// Only the last refine is final.
RunResults step_results(const Session& session, const Extent& extent) {
  RunResults results = with_newest_states(session.live_results(extent));
  results.final = false;
  return results;
}

}  // namespace

void Publisher::describe(const RunDescription& description) {
  snapshot_.clear();
  queue_.emplace_back("run", wire::encode_event(header(++descriptions_), description));
}

bool Publisher::has_subscribers(std::string_view topic) const {
  return std::ranges::any_of(prefixes_,
                             [&](const auto& prefix) { return listener_.has_subscribers(prefix, topic); });
}

void Publisher::publish(std::string_view topic, std::string_view bytes) {
  for (const std::string& prefix : prefixes_) listener_.publish(prefix + std::string(topic), bytes);
}

void Publisher::queue(const RunResults& results) {
  ++results_;
  for (const std::string_view topic : wire::result_topics) {
    if (!has_subscribers(topic)) continue;
    queue_.emplace_back(topic, wire::encode_results(header(results_), results, topic));
    busy_until_s_ = std::max(busy_until_s_, steady_s()) + queue_.back().second.size() / bytes_per_s;
  }
}

void Publisher::queue_step(const Session& session, double least_cost_s) {
  const double start_s = steady_s();
  queue(step_results(session, Extent::brief()));
  busy_until_s_ += std::max(least_cost_s, (steady_s() - start_s) / share_of_time);
  step_owed_ = false;
}

void Publisher::step(const Session& session) {
  if (std::ranges::none_of(wire::result_topics, [&](auto topic) { return has_subscribers(topic); })) {
    ++results_;
  } else if (within_budget(burst_s)) {
    queue_step(session, least_step_cost_s);
  } else if (std::exchange(step_owed_, true)) {
    ++counters_["unpublished_steps"];
  }
}

void Publisher::refined(RunResults results) {
  results = with_newest_states(std::move(results));
  queue(results);
  refined_ = wire::encode_results(header(results_), results);
  refined_is_final_ = results.final;
  if (results.final) step_owed_ = false;
  snapshot_.clear();
}

void Publisher::release(const Session& session) {
  if (step_owed_ && within_budget(2 * burst_s)) queue_step(session, 0);
  for (const auto& [topic, bytes] : queue_) publish(topic, bytes);
  queue_.clear();
}

std::string Publisher::encode_status(wire::Status status) const {
  status.results_sequence = results_;
  status.description_sequence = descriptions_;
  return wire::encode(header(0), status);
}

void Publisher::status(wire::Status status) { publish("status", encode_status(std::move(status))); }

const std::string& Publisher::snapshot(const Session* session, bool on_disk, wire::Status status) {
  ++counters_["snapshots"];
  const double start_s = steady_s();
  const double age_s = start_s - snapshot_s_;
  const bool will_do =
      age_s < snapshot_cost_s_ / share_of_time || (snapshot_results_ == results_ && age_s < 1);
  if (!snapshot_.empty() && will_do) return snapshot_;
  wire::Bundle bundle;
  if (session != nullptr) {
    bundle.messages.push_back(wire::encode_event(header(descriptions_), session->description()));
    if (!refined_.empty()) bundle.messages.push_back(refined_);
    Extent extent = Extent::brief();
    extent.whole_history = true;
    if (on_disk && !refined_is_final_)
      bundle.messages.push_back(wire::encode_results(header(results_), step_results(*session, extent)));
  }
  bundle.messages.push_back(encode_status(std::move(status)));
  snapshot_ = wire::encode(header(0), std::move(bundle));
  snapshot_results_ = results_;
  snapshot_s_ = steady_s();
  snapshot_cost_s_ = snapshot_s_ - start_s;
  return snapshot_;
}

}  // namespace kinetrace::server
