#include "lib/effects/log_readings.hpp"

#include <map>

#include "lib/core/quantile.hpp"
#include "lib/core/tuned.hpp"

namespace kinetrace {
namespace {

std::vector<double> readings_of(const History& history, Index species) {
  std::vector<double> readings;
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    if (history.cells(id)[species].measured()) readings.push_back(history.cells(id)[species].reading);
  }
  return readings;
}

double middle_of(std::vector<double> values) {
  return values.empty() ? no_value : select_rank(values, values.size() / 2);
}

/// Whether each series begins with one and the same value for all species, which is 1 or 0, and then leaves
/// it. Scaling an injection can move that value a little.
bool starts_fixed(const Conditions& conditions, const History& raw, double neutral) {
  bool found = false;
  for (History::Id id = raw.begin(); id < raw.end(); ++id) {
    if (conditions.knot_of(id) != 0) continue;
    for (const Cell& cell : raw.cells(id)) {
      if (cell.measured() && std::abs(cell.reading - neutral) > 1e-6) return false;
      found |= cell.measured();
    }
  }
  return found && conditions.knots() > 1;
}

/// First readings that only repeat those of another series of the arm, as when all share one time 0.
std::vector<bool> repeated_starts(const History& raw, std::span<const Arm> arms, Index series) {
  std::vector<Index> arm_of(series);
  for (Index arm = 0; arm < arms.size(); ++arm) {
    for (const Index member : arms[arm].series) arm_of[member] = arm;
  }
  std::vector<bool> repeated(raw.size());
  std::map<std::vector<double>, Index> seen;
  for (History::Id id = raw.begin(); id < raw.end(); ++id) {
    if (raw.holds(raw.entry(id).previous)) continue;
    std::vector<double> key{static_cast<double>(arm_of[raw.entry(id).series]), raw.entry(id).time};
    for (const Cell& cell : raw.cells(id)) key.push_back(cell.measured() ? cell.reading : HUGE_VAL);
    repeated[id - raw.begin()] = seen[std::move(key)]++ > 0;
  }
  return repeated;
}

/// Where noise reaches below zero, the logarithm gives way to a straight line at about this amount.
double noise_floor(std::vector<double> readings) {
  if (readings.empty() || std::ranges::min(readings) > 0) return 0;
  std::ranges::sort(readings);
  return std::max({-2 * quantile(readings, 0.02), 0.02 * quantile(readings, 0.9), 1e-4 * readings.back(),
                   -1e-4 * readings.front(), 1e-30});
}

std::vector<double> present_means(const LogReadings& readings) {
  std::vector<double> values;
  for (Eigen::Index cell = 0; cell < readings.means.size(); ++cell) {
    if (readings.counts(cell) > 0) values.push_back(readings.means(cell));
  }
  return values;
}

}  // namespace

ReadingKind::ReadingKind(const Conditions& conditions, const History& raw, double log2_per_unit) {
  std::vector<double> middles;
  std::vector<double> relative_spreads;
  std::size_t signed_species = 0;
  bool like_log_intensities = true;
  bool all_zero = true;
  for (Index species = 0; species < raw.species(); ++species) {
    const std::vector<double> sorted = sorted_finite(readings_of(raw, species));
    if (sorted.empty()) continue;
    middles.push_back(quantile(sorted, 0.5));
    relative_spreads.push_back((quantile(sorted, 0.75) - quantile(sorted, 0.25)) /
                               (std::abs(middles.back()) + 1e-30));
    signed_species += quantile(sorted, 0.02) < -0.1 * quantile(sorted, 0.98) ? 1 : 0;
    all_zero &= sorted.front() == 0 && sorted.back() == 0;
    like_log_intensities &= sorted.front() > 6 && sorted.back() < 42;
  }
  if (middles.empty()) return;
  guessed_logarithms = std::isnan(log2_per_unit) && like_log_intensities && middles.size() >= 10 &&
                       middle_of(relative_spreads) < 0.1;
  const bool are_signed = all_zero || (log2_per_unit == 0 ? 2 : 3) * signed_species > middles.size();
  in_log2 = log2_per_unit > 0 || guessed_logarithms || !(are_signed || log2_per_unit < 0);
  are_amounts = in_log2 && !(log2_per_unit > 0) && !guessed_logarithms;
  if (log2_per_unit > 0) factor = log2_per_unit;

  start_is_fixed = starts_fixed(conditions, raw, are_amounts ? 1 : 0);
  for (double& middle : middles) middle = are_amounts ? std::log2(std::max(middle, 1e-30)) : factor * middle;
  std::ranges::sort(middles);
  // Amounts of different species seldom all lie near 1, and a time course of them has a time 0.
  const bool lie_near_one = std::abs(quantile(middles, 0.5)) < 0.5 && quantile(middles, 0.25) < 0.25 &&
                            quantile(middles, 0.75) > -0.25 &&
                            quantile(middles, 0.75) - quantile(middles, 0.25) < 1.5;
  bool is_treated_throughout = true;
  for (History::Id id = raw.begin(); id < raw.end(); ++id) {
    if (conditions.knot_of(id) == 0 && raw.input_count() > 0)
      is_treated_throughout &= std::ranges::any_of(raw.inputs(id), [](double dose) { return dose != 0; });
  }
  are_ratios = start_is_fixed || (conditions.times().front() > 0 && is_treated_throughout && lie_near_one);
}

LogReadings LogReadings::softened() const {
  std::vector<double> values = present_means(*this);
  const double middle = middle_of(values);
  const double reach = values.empty() ? 0 : tuned::softening_reach * robust_sd(std::move(values), middle);
  LogReadings soft = *this;
  if (!(reach > 0)) return soft;
  // 0 stays where it is, since for ratios it is the control.
  const double zero = std::asinh(-middle / reach);
  const Eigen::ArrayXXf far = (means - static_cast<float>(middle)) / static_cast<float>(reach);
  soft.means = static_cast<float>(reach) *
               (far.sign() * (far.abs() + (far.square() + 1).sqrt()).log() - static_cast<float>(zero));
  return soft;
}

ReplicateErrors::ReplicateErrors(const LogReadings& readings, std::span<const Arm> arms)
    : values(readings.means), shares(readings.counts.min(1)) {
  for (const Arm& arm : arms) {
    Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(values.rows());
    Eigen::ArrayXf counts = sums;
    for (const Index series : arm.series) {
      sums += shares.col(series) * values.col(series);
      counts += shares.col(series);
    }
    for (const Index series : arm.series) {
      values.col(series) = shares.col(series) * (values.col(series) - sums / counts.max(1));
      shares.col(series) *= 1 - 1 / counts.max(1);
    }
  }
  values = (shares > 0).select(values, 0);
  freedom = shares.sum();
}

std::vector<LogReadings> log_readings(const CleanHistory& clean, const Conditions& conditions,
                                      const ReadingKind& kind, std::span<const Arm> arms,
                                      double least_response) {
  const History& history = clean.history();
  const std::vector<bool> repeated = repeated_starts(clean.raw(), arms, conditions.series());
  std::vector<LogReadings> all(history.species());
  for (Index species = 0; species < history.species(); ++species) {
    const std::vector<double> readings = readings_of(history, species);
    const double floor = kind.are_amounts ? noise_floor(readings) : 0;
    const auto logarithm = [&](double reading) {
      if (!kind.are_amounts) return kind.factor * reading;
      return floor == 0 ? std::log2(reading)
                        : std::log2(floor / 2) + std::asinh(reading / floor) * std::numbers::log2e;
    };
    LogReadings& logs = all[species];
    logs.means = logs.counts = Eigen::ArrayXXf::Zero(conditions.knots(), conditions.series());
    if (readings.empty()) continue;
    logs.centre = logarithm(!kind.are_ratios ? middle_of(readings) : kind.are_amounts ? 1 : 0);
    const auto [least, most] = std::ranges::minmax(readings);
    logs.least_change = kind.in_log2 ? least_response : least_response / 2 * (most - least);
    for (History::Id id = history.begin(); id < history.end() && most > least; ++id) {
      const Cell& cell = history.cells(id)[species];
      const Index knot = conditions.knot_of(id);
      if (!cell.trusted() || repeated[id - history.begin()] || (knot == 0 && kind.start_is_fixed)) continue;
      logs.means(knot, history.entry(id).series) +=
          static_cast<float>(cell.replicates * (logarithm(cell.reading) - logs.centre));
      logs.counts(knot, history.entry(id).series) += cell.replicates;
    }
    logs.means /= logs.counts.max(1);
  }
  return all;
}

}  // namespace kinetrace
