#include "lib/pathway/training.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "lib/core/moments.hpp"
#include "lib/pathway/fingerprints.hpp"
#include "lib/pathway/graph.hpp"

namespace kinetrace::pathway {
namespace {

std::vector<double> model_times(const Problem& problem) {
  std::set<double> distinct;
  for (const NodeReading& reading : problem.readings)
    distinct.insert(problem.conditions[reading.condition].time);
  std::vector<double> all(distinct.begin(), distinct.end());
  if (all.size() <= Training::most_times) return all;
  std::vector<double> chosen(Training::most_times);
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = all[i * (all.size() - 1) / (chosen.size() - 1)];
  return chosen;
}

}  // namespace

Training::Training(const Problem& given)
    : problem(given),
      times(model_times(given)),
      ranges(given.nodes),
      stimulus_of(given.nodes, no_index),
      inhibitor_of(given.nodes, no_index),
      likeness_(percentiles(given.similarity)) {
  for (Index index = 0; index < problem.treatments.size(); ++index) {
    const auto [kind, node] = problem.treatments[index];
    const bool stimulus = kind == Input::Kind::stimulus;
    double most = stimulus ? 0 : 1;
    for (const Condition& condition : problem.conditions) most = std::max(most, condition.levels[index]);
    full_levels_.push_back(most > 0 ? most : 1);
    if (node == no_index) continue;
    (stimulus ? stimulus_of : inhibitor_of)[node] = index;
    treated_.push_back(node);
  }
  gather_readings();
  measure_ranges();
}

void Training::gather_readings() {
  std::map<Case, Index> case_index;
  // Files repeat one unstimulated reading at time 0 for every stimulus. It counts once.
  std::set<std::tuple<Index, Index, double>> at_start;
  std::vector<Index> case_of(problem.conditions.size(), no_index);
  readings.reserve(problem.readings.size());
  for (const auto [condition, node, value] : problem.readings) {
    Index& in_case = case_of[condition];
    if (in_case == no_index) {
      const Between near = between(problem.conditions[condition]);
      const auto [entry, added] =
          case_index.emplace(near.share < 0.5 ? near.before : near.after, cases.size());
      if (added) cases.push_back(entry->first);
      in_case = entry->second;
    }
    if (problem.conditions[condition].time > 0 || at_start.emplace(in_case, node, value).second)
      readings.push_back({in_case, node, value});
  }
}

void Training::measure_ranges() {
  std::vector<Moments> moments(problem.nodes);
  for (const auto [in_case, node, value] : readings) {
    NodeRange& range = ranges[node];
    range.least = std::min(range.least, value);
    range.most = std::max(range.most, value);
    range.width = std::max({range.most - range.least, 1e-3 * std::abs(range.most), 1e-30});
    moments[node].add(value);
    range.sum_of_squares = moments[node].weight() * moments[node].variance();
  }
  for (Index node = 0; node < problem.nodes; ++node)
    if (ranges[node].read()) measured.push_back(node);
}

Case Training::case_at(Index time, const Condition& condition) const {
  Case result = {time, condition.levels};
  for (Index index = 0; index < result.levels.size(); ++index) {
    double& level = result.levels[index];
    level /= full_levels_[index];
    if (problem.treatments[index].kind == Input::Kind::inhibitor) {
      level = std::min(level, 1.0);
    } else if (before_stimuli(time)) {
      level = 0;
    }
  }
  return result;
}

Training::Between Training::between(const Condition& condition) const {
  const double time = std::clamp(condition.time, times.front(), times.back());
  const auto after = static_cast<Index>(std::ranges::lower_bound(times, time) - times.begin());
  const Index before = times[after] == time ? after : after - 1;
  const double share = before == after ? 0 : (time - times[before]) / (times[after] - times[before]);
  return {case_at(before, condition), case_at(after, condition), share};
}

double Training::likeness(Index a, Index b) const {
  return likeness_.size() == 0 || std::isnan(likeness_(a, b)) ? 0.5 : likeness_(a, b);
}

std::vector<Link> Training::live(std::span<const Link> network) const {
  return links_between(problem.nodes, network, treated_, measured);
}

std::vector<Link> Training::collapse(std::span<const Link> network) const {
  std::vector<bool> kept(problem.nodes);
  for (const Index node : treated_) kept[node] = true;
  for (const Index node : measured) kept[node] = true;
  return Graph(problem.nodes, network).collapse(kept);
}

}  // namespace kinetrace::pathway
