#include "lib/response/conditions.hpp"

#include <map>

#include "lib/core/moments.hpp"
#include "lib/core/random.hpp"
#include "lib/network/rounds.hpp"

namespace kinetrace {
namespace {

/// The observations of different series at about one time.
struct Round {
  std::vector<History::Id> ids;
  double time = 0;
  /// Some series' inputs change here.
  bool treats = false;
  /// On the logarithmic clock.
  double phase = 0;
};

bool changes_inputs(const History& history, History::Id id) {
  const History::Id previous = history.entry(id).previous;
  return history.holds(previous) && !std::ranges::equal(history.inputs(id), history.inputs(previous));
}

std::vector<Round> timed_rounds(const History& history) {
  std::vector<Round> rounds;
  for (std::vector<History::Id>& ids : rounds_of(history)) {
    const double time = history.entry(ids.front()).time;
    const bool treats = std::ranges::any_of(ids, [&](History::Id id) { return changes_inputs(history, id); });
    rounds.push_back({std::move(ids), time, treats});
  }
  return rounds;
}

/// Time since the last treatment is counted by its logarithm, since responses start fast and end slowly.
void start_clocks(std::span<Round> rounds) {
  constexpr std::ptrdiff_t most_treatments = 6;
  if (std::ranges::count(rounds, true, &Round::treats) > most_treatments) {
    for (Round& round : rounds) round.treats = false;
  }
  rounds.front().treats = true;
  const Round* treated = nullptr;
  double unit = 0;
  for (std::size_t next = 1; next < rounds.size(); ++next) {
    if (rounds[next - 1].treats) {
      treated = &rounds[next - 1];
      unit = std::max(rounds[next].time - treated->time, (rounds.back().time - treated->time) / 60);
    }
    rounds[next].phase = treated->phase + std::log1p((rounds[next].time - treated->time) / unit);
  }
}

/// Each round's knot, if a knot spans at most `width` on the clock. A treatment has a knot to itself.
std::vector<Index> knots_of_width(std::span<const Round> rounds, double width) {
  std::vector<Index> knots(rounds.size());
  for (std::size_t round = 1, first = 0; round < rounds.size(); ++round) {
    const bool starts =
        rounds[round].treats || rounds[round - 1].treats || rounds[round].phase - rounds[first].phase > width;
    if (starts) first = round;
    knots[round] = knots[round - 1] + (starts ? 1 : 0);
  }
  return knots;
}

}  // namespace

Conditions::Conditions(const History& history) : history_(history), knot_of_(history.size()) {
  if (history.size() == 0) return;
  place_knots();
  join_series();
}

void Conditions::place_knots() {
  std::vector<Round> rounds = timed_rounds(history_);
  start_clocks(rounds);
  const auto most = static_cast<Index>(9 + 5 * std::ranges::count(rounds, true, &Round::treats));
  std::vector<Index> knots = knots_of_width(rounds, 0);
  for (double width = 0.02; knots.back() >= most; width *= 1.1) knots = knots_of_width(rounds, width);

  std::vector<Moments> times(knots.back() + 1);
  std::vector<Moments> phases(times.size());
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    for (const History::Id id : rounds[round].ids) {
      knot_of_[id - history_.begin()] = knots[round];
      times[knots[round]].add(history_.entry(id).time);
      phases[knots[round]].add(rounds[round].phase);
    }
  }
  for (std::size_t knot = 0; knot < times.size(); ++knot) {
    times_.push_back(times[knot].mean());
    phases_.push_back(phases[knot].mean() / (phases.back().mean() + 1e-300));
  }
}

void Conditions::join_series() {
  std::map<Index, std::vector<History::Id>> by_series;
  for (History::Id id = history_.begin(); id < history_.end(); ++id)
    by_series[history_.entry(id).series].push_back(id);
  of_series_.assign(by_series.rbegin()->first + 1, no_index);

  // A schedule is the first inputs, and then each knot at which they change with the new ones.
  using Replicates = std::vector<std::span<const History::Id>>;
  std::map<std::vector<double>, Replicates> by_schedule;
  for (const auto& [series, ids] : by_series) {
    std::vector<double> schedule;
    for (const History::Id id : ids) {
      if (id != ids.front() && !changes_inputs(history_, id)) continue;
      if (id != ids.front()) schedule.push_back(knot_of(id));
      std::ranges::copy(history_.inputs(id), std::back_inserter(schedule));
    }
    by_schedule[schedule].emplace_back(ids);
  }
  replicates_ = static_cast<double>(by_series.size()) / static_cast<double>(by_schedule.size());
  std::vector<Replicates> conditions;
  conditions.reserve(by_schedule.size());
  for (auto& [schedule, replicates] : by_schedule) conditions.push_back(std::move(replicates));
  if (conditions.size() > capacity) {
    Random().shuffle(std::span(conditions));
    conditions.resize(capacity);
  }
  for (const Replicates& replicates : conditions) {
    for (const std::span<const History::Id> ids : replicates)
      of_series_[history_.entry(ids.front()).series] = size();
    inputs_.push_back(mean_inputs(std::ranges::max(replicates, {}, &std::span<const History::Id>::size)));
  }
}

std::vector<double> Conditions::mean_inputs(std::span<const History::Id> series) const {
  const Index count = history_.input_count();
  std::vector<double> means(std::size_t{knots()} * count);
  // A series' clock is shifted by what it lags behind the others in its first round.
  const History::Id first = series.front();
  const double lag = knot_of(first) == 0 ? history_.entry(first).time - times_.front() : 0;
  for (Index knot = 1; knot < knots(); ++knot) {
    std::vector<Moments> levels(count);
    double from = -HUGE_VAL;
    for (std::size_t row = 0; row <= series.size(); ++row) {
      const bool inside = row > 0 && row < series.size();
      const double to = row < series.size() ? history_.entry(series[row]).time - lag : HUGE_VAL;
      const double share =
          (std::min(to, times_[knot]) - std::max(std::exchange(from, to), times_[knot - 1])) /
          (times_[knot] - times_[knot - 1]);
      const std::span<const double> held =
          inside ? history_.inputs_before(series[row]) : history_.inputs(row == 0 ? first : series.back());
      for (Index input = 0; share > 1e-6 && input < count; ++input) levels[input].add(held[input], share);
    }
    std::ranges::transform(levels, means.begin() + knot * count, &Moments::mean);
  }
  return means;
}

double Conditions::dose(Index condition, Index input) const {
  double largest = 0;
  for (Index knot = 0; knot < knots(); ++knot) {
    const double level = inputs_before(condition, knot)[input];
    if (std::abs(level) > std::abs(largest)) largest = level;
  }
  return largest;
}

}  // namespace kinetrace
