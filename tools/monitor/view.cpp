#include "tools/monitor/view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "adapters/json/json.hpp"
#include "adapters/json/results_json.hpp"

namespace kinetrace::monitor {
namespace {

// What is kept, and what one reply holds. docs/monitor.md lists these.
constexpr std::size_t kept_states = 1000000;
constexpr std::size_t most_moments = 120;
constexpr std::size_t moment_edges = 500;
constexpr std::size_t shown_edges = 5000;
constexpr std::size_t curve_states = 20000;

/// Refined results stay up while the steps are only a little ahead, or the page would flicker between the
/// two.
bool supersedes(const RunResults& next, const RunResults& shown) {
  if (shown.final) return next.final && next.tempo == Tempo::refine;
  if (next.final || next.provisional != shown.provisional) return true;
  if (next.tempo == shown.tempo) return true;
  const RunResults& refined = next.tempo == Tempo::refine ? next : shown;
  const RunResults& stepped = next.tempo == Tempo::refine ? shown : next;
  const bool refined_is_recent = stepped.frames <= refined.frames + 2 + refined.frames / 10;
  return refined_is_recent == (next.tempo == Tempo::refine);
}

/// Steps do not find these, so those of the last refine stay up beside a later step.
void copy_refined_findings(const RunResults& from, RunResults& to) {
  for (std::size_t i = 0; i < std::min(from.groups.size(), to.groups.size()); ++i) {
    const Names& names = from.groups[i].names;
    if (std::tie(names.species, names.inputs, names.series) !=
        std::tie(to.groups[i].names.species, to.groups[i].names.inputs, to.groups[i].names.series))
      continue;
    const Results& found = from.groups[i].results;
    Results& results = to.groups[i].results;
    results.responses = found.responses;
    results.differences = found.differences;
    results.kinases = found.kinases;
    results.validation = found.validation;
  }
}

}  // namespace

View::View(std::string address)
    : address_(std::move(address)),
      version_(std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1)) {}

void View::take(wire::Message message) {
  const std::scoped_lock lock(mutex_);
  if (const auto* status = message.as<wire::Status>()) {
    status_ = *status;
    status_time_ = std::chrono::steady_clock::now();
    return;
  }
  ++version_;
  if (message.header.run != run_.name) run_ = {.name = message.header.run};
  if (const auto* description = message.as<RunDescription>())
    run_.description = description_json(*description);
  if (auto* results = std::get_if<RunResults>(&message.body)) take_results(std::move(*results));
}

void View::take_setup(RunSetup setup) {
  if (setup.prior.empty()) setup.prior = std::move(run_.setup.prior);
  if (setup.readings.empty()) setup.readings = std::move(run_.setup.readings);
  run_.setup = std::move(setup);
}

void View::take_results(RunResults results) {
  if (results.tempo == Tempo::refine && !results.provisional) {
    // What an exclusion or a correction has taken away is not in the refine, so nothing would replace it.
    const auto corrected = results.counters.find("corrected_readings");
    const std::uint64_t changes =
        results.setup.exclusions.size() + (corrected == results.counters.end() ? 0 : corrected->second);
    if (std::exchange(run_.changes_of_past, changes) != changes) run_.histories.clear();
  }
  take_setup(std::move(results.setup));
  run_.histories.resize(results.groups.size());
  for (std::size_t i = 0; i < results.groups.size(); ++i) {
    GroupResults& group = results.groups[i];
    run_.histories[i].take(group, results.tempo, kept_states / results.groups.size());
    group.results.states = std::vector<Estimate>();
    group.results.forecasts = std::vector<Forecast>();
  }
  if (run_.shown && run_.shown->groups.size() == results.groups.size() && !supersedes(results, *run_.shown)) {
    if (results.tempo == Tempo::step || run_.shown->final) return;
    copy_refined_findings(results, *run_.shown);
    return run_.shown_json.clear();
  }
  if (run_.shown && results.tempo == Tempo::step) copy_refined_findings(*run_.shown, results);
  for (std::size_t i = 0; i < results.groups.size(); ++i) {
    results.groups[i].edge_events = run_.histories[i].edge_events();
  }
  run_.shown = std::move(results);
  run_.shown_json.clear();
  keep_moment();
}

void View::keep_moment() {
  std::vector<Moment>& moments = run_.moments;
  const std::uint64_t frames = run_.shown->frames;
  std::erase_if(moments, [&](const Moment& moment) { return moment.frames >= frames; });
  if (frames == 0 || (!moments.empty() && frames < moments.back().frames + run_.frames_between_moments))
    return;
  if (moments.size() == most_moments) {
    for (std::size_t i = 1; i < most_moments / 2; ++i) moments[i] = std::move(moments[2 * i]);
    moments.resize(most_moments / 2);
    run_.frames_between_moments = (frames - moments.front().frames) / moments.size();
  }
  std::vector<std::string> groups;
  for (const GroupResults& group : run_.shown->groups) {
    groups.push_back(network_json(group, {.most_edges = moment_edges}));
  }
  moments.push_back(
      {version_, frames, fmt::format(R"({{"version":{},"groups":[{}]}})", version_, fmt::join(groups, ","))});
}

std::string View::update(std::uint64_t seen) {
  if (run_.shown_json.empty()) {
    run_.shown_json = run_.shown ? results_json(*run_.shown, {shown_edges, 0}) : "null";
  }
  std::vector<std::string_view> added;
  std::vector<std::uint64_t> kept;
  for (const Moment& moment : run_.moments) {
    if (moment.version > seen) added.emplace_back(moment.json);
    kept.push_back(moment.version);
  }
  return fmt::format(R"({{"run":{},"description":{},"results":{},"setup":{},"prior":{},)"
                     R"("new_moments":[{}],"kept_moments":[{}]}})",
                     json_line(run_.name), run_.description, run_.shown_json, setup_json(run_.setup),
                     prior_json(run_.setup.prior), fmt::join(added, ","), fmt::join(kept, ","));
}

std::string View::state(std::uint64_t seen) {
  const std::scoped_lock lock(mutex_);
  const std::chrono::duration<double> silence = std::chrono::steady_clock::now() - status_time_;
  return fmt::format(R"({{"version":{},"address":{},"status":{},"engine_silent_s":{:.3f},"update":{}}})",
                     version_, json_line(address_), status_ ? status_json(*status_) : "null",
                     status_ ? silence.count() : 0.0, seen == version_ ? "null" : update(seen));
}

std::string View::run() {
  const std::scoped_lock lock(mutex_);
  return run_.name;
}

std::string View::wells() {
  const std::scoped_lock lock(mutex_);
  return wells_json(run_.setup.readings);
}

std::string View::curves(std::uint64_t group, std::uint64_t species) {
  const std::scoped_lock lock(mutex_);
  if (group >= run_.histories.size() || species >= no_index) return "[]";
  return curves_json(run_.histories[group].curves(static_cast<Index>(species)),
                     {.most_states = curve_states});
}

}  // namespace kinetrace::monitor
