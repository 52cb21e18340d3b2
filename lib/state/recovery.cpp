#include "lib/state/recovery.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kinetrace {
namespace {

constexpr int live_rounds = 24;
constexpr int thorough_rounds = 120;
constexpr double surprising_misfit = 10;

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

bool every_start_given(const Experiment& experiment) {
  return experiment.initial_states.size() >= std::size_t{experiment.series} * experiment.species &&
         all_finite(experiment.initial_states);
}

}  // namespace

Recovery::Learner::Learner(Arena& arena, const SensingMatrix& matrix, Index capacity)
    : solver(arena, matrix, capacity),
      channels(matrix.channels()),
      window(arena, std::size_t{capacity} * channels) {}

void Recovery::Learner::keep(std::span<const double> reading) noexcept {
  assert(reading.size() == channels);
  for (const double value : reading) window->push_back(value);
  ++count;
}

ConstMatrixView Recovery::Learner::kept() const {
  return {window.by_slot().data(), window->size() / channels, channels};
}

void Recovery::Learner::learn(int rounds) noexcept {
  solver.learn(kept(), rounds);
  solver.settle(kept(), rounds / 6);
}

Recovery::Recovery(Arena& arena, const Experiment& experiment, Index window)
    : matrix_(arena, experiment.channels, experiment.species, experiment.measurement_matrix),
      displacements_(arena, matrix_, window),
      first_readings_(arena, matrix_,
                      every_start_given(experiment) ? 1 : std::min(window, experiment.series)),
      starts_(arena.take<Start>(experiment.series)),
      known_starts_(arena.take<double>(std::size_t{experiment.series} * experiment.species)),
      references_(arena.take<double>(std::size_t{experiment.series} * experiment.channels)),
      difference_(arena.take<double>(experiment.channels)),
      start_(arena.take<double>(experiment.species)),
      start_variances_(arena.take<double>(experiment.species)),
      levels_(arena.take<double>(experiment.species)),
      variances_(arena.take<double>(experiment.species)) {
  if (!arena.holds()) return;
  for (Index series = 0; series < experiment.series; ++series) {
    const std::size_t first = std::size_t{series} * experiment.species;
    if (first + experiment.species > experiment.initial_states.size()) break;
    const std::span<const double> given = experiment.initial_states.subspan(first, experiment.species);
    std::ranges::transform(given, known_start(series).begin(),
                           [](double level) { return std::isfinite(level) ? level : 0; });
    starts_[series].given = all_finite(given);
    if (starts_[series].given) matrix_.add_product(reference(series), given, 1);
  }
}

std::span<double> Recovery::known_start(Index series) const {
  return known_starts_.subspan(std::size_t{series} * matrix_.unknowns(), matrix_.unknowns());
}

std::span<double> Recovery::reference(Index series) const {
  return references_.subspan(std::size_t{series} * matrix_.channels(), matrix_.channels());
}

void Recovery::take_difference(const Observation& observation) noexcept {
  const std::span<const double> start = reference(observation.series);
  for (Index channel = 0; channel < matrix_.channels(); ++channel) {
    const double scaled = observation.values[channel] * matrix_.scale(channel);
    // Products of anything larger could overflow.
    difference_[channel] = std::abs(scaled) < 1e30 ? scaled - start[channel] : no_value;
  }
}

std::span<const double> Recovery::unexplained_start(Index series) noexcept {
  std::ranges::copy(reference(series), difference_.begin());
  matrix_.add_product(difference_, known_start(series), -1);
  return difference_;
}

void Recovery::solve_start(Index series) noexcept {
  if (starts_[series].read && !starts_[series].given) {
    first_readings_.solver.solve(unexplained_start(series), start_, start_variances_);
  } else {
    std::ranges::fill(start_, 0.0);
    std::ranges::fill(start_variances_, 0.0);
  }
  std::ranges::transform(start_, known_start(series), start_.begin(), std::plus<>());
}

// The first readings become the reference even if the start is given: errors in the given levels then do not
// look like displacements. The given levels stand in for those of the first readings that are missing.
bool Recovery::keep(const Observation& observation) noexcept {
  Start& start = starts_[observation.series];
  take_difference(observation);
  if (start.read) {
    if (std::ranges::any_of(difference_, [](double value) { return std::abs(value) > 0; }))
      displacements_.keep(difference_);
    return false;
  }
  if (std::ranges::none_of(difference_, [](double value) { return std::isfinite(value); })) return false;
  start.read = true;
  const std::span<double> first = reference(observation.series);
  for (Index channel = 0; channel < matrix_.channels(); ++channel) {
    if (std::isfinite(difference_[channel])) {
      first[channel] = observation.values[channel] * matrix_.scale(channel);
      mismatch_squares_ += start.given ? difference_[channel] * difference_[channel] : 0;
      start_squares_ += first[channel] * first[channel];
    } else if (!start.given) {
      first[channel] = no_value;
    }
  }
  if (!start.given) first_readings_.keep(unexplained_start(observation.series));
  return true;
}

void Recovery::take_starts(const Recovery& other) noexcept {
  std::ranges::copy(other.starts_, starts_.begin());
  std::ranges::copy(other.references_, references_.begin());
  mismatch_squares_ = other.mismatch_squares_;
  start_squares_ = other.start_squares_;
  for (Index series = 0; series < starts_.size(); ++series)
    if (starts_[series].read && !starts_[series].given) first_readings_.keep(unexplained_start(series));
}

void Recovery::learn() noexcept {
  first_readings_.learn(thorough_rounds);
  displacements_.learn(thorough_rounds);
}

void Recovery::recover(const Observation& observation) noexcept {
  solve_start(observation.series);
  take_difference(observation);
  misfit_ = displacements_.solver.solve(difference_, levels_, variances_);
  std::ranges::transform(levels_, start_, levels_.begin(), std::plus<>());
  std::ranges::transform(variances_, start_variances_, variances_.begin(), std::plus<>());
}

// Learning afresh is the costly part. It is done when a reading does not fit, and, while the support is in
// doubt, each time the readings have doubled or filled the window.
bool Recovery::observe(const Observation& observation) noexcept {
  const bool first = keep(observation);
  const bool new_start = first && !starts_[observation.series].given;
  if (new_start) first_readings_.learn(live_rounds);
  recover(observation);
  if (first) return new_start;
  const std::uint64_t count = displacements_.count;
  const bool due =
      std::has_single_bit(count) || count % (displacements_.window->capacity() / matrix_.channels()) == 0;
  const bool afresh = misfit_ > surprising_misfit || (due && !displacements_.solver.trusted());
  if (afresh) displacements_.learn(live_rounds);
  if (due && !afresh) displacements_.solver.settle(displacements_.kept(), 1);
  if (due || afresh) recover(observation);
  return afresh;
}

}  // namespace kinetrace
