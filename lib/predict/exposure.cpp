#include "lib/predict/exposure.hpp"

#include <map>
#include <set>

namespace kinetrace {
namespace {

/// Exposures that differ by less are one.
constexpr float same_exposure = 1e-4F;

/// Each row becomes the mean of itself and those before it, leaving out the first.
void average_so_far(Eigen::ArrayXXf& rows) {
  for (Eigen::Index row = 2; row < rows.rows(); ++row)
    rows.row(row) = rows.row(row - 1) + (rows.row(row) - rows.row(row - 1)) / static_cast<float>(row);
}

}  // namespace

Exposures::Exposures(const MeasuredCurves& curves, std::span<const Input> inputs)
    : curves_(curves),
      inputs_(inputs),
      doses_(inputs.size()),
      starts_(inputs.size(), std::min(curves.times.front(), 0.0)) {
  std::vector<std::map<double, Index>> starts(inputs.size());
  for (const Treatment& treatment : curves.treatments) {
    std::set<Index> begun;
    for (const Dosing& dosing : treatment) {
      const Index input = dosing.agent - curves.species();
      if (dosing.level != 0) doses_[input].push_back(std::abs(dosing.level));
      if (begun.insert(input).second) ++starts[input][dosing.time];
    }
  }
  for (Index input = 0; input < inputs.size(); ++input) {
    std::vector<double>& doses = doses_[input];
    if (doses.empty()) continue;
    std::ranges::sort(doses);
    doses.erase(std::unique(doses.begin(), doses.end(), [](double a, double b) { return b < 1.000001 * a; }),
                doses.end());
    starts_[input] =
        std::ranges::max_element(starts[input], {}, [](const auto& start) { return start.second; })->first;
  }
  for (const Treatment& treatment : curves.treatments) measured_.push_back(of(treatment));
}

double Exposures::usual_inhibitor_start() const {
  for (Index input = 0; input < inputs_.size(); ++input) {
    if (!is_stimulus(input) && !doses_[input].empty()) return starts_[input];
  }
  return std::min(curves_.times.front(), 0.0);
}

float Exposures::scaled(Index input, double dose) const {
  const std::vector<double>& doses = doses_[input];
  if (doses.empty()) return dose != 0 ? 1 : 0;
  const double unit = std::max(doses.front(), 1e-6 * doses.back());
  return static_cast<float>(
      std::copysign(std::log1p(std::abs(dose) / unit) / std::log1p(doses.back() / unit), dose));
}

Exposure Exposures::of(const Treatment& treatment) const {
  const std::span<const double> times = curves_.times;
  std::map<Index, std::pair<double, Eigen::ArrayXd>> agents;
  for (const Dosing& dosing : treatment) {
    auto& [level, means] =
        agents.try_emplace(dosing.agent, 0, Eigen::ArrayXd::Zero(curves_.knots())).first->second;
    const double rise = dosing.level - std::exchange(level, dosing.level);
    for (Index knot = 1; knot < times.size(); ++knot)
      means[knot] +=
          rise * std::clamp((times[knot] - dosing.time) / (times[knot] - times[knot - 1]), 0.0, 1.0);
    means[0] = times.size() > 1 ? means[1] : level;
  }
  Exposure exposure{Eigen::ArrayXXf::Zero(curves_.knots(), std::ssize(inputs_))};
  for (const auto& [agent, given] : agents) {
    const Eigen::ArrayXd& means = given.second;
    if ((means == 0).all()) continue;
    const Index input = agent - curves_.species();
    if (agent < curves_.species()) {
      exposure.blocked.emplace_back(agent, means.cast<float>());
    } else if (doses_[input].empty() && inputs_[input].has_known_targets()) {
      for (const Index target : inputs_[input].targets())
        exposure.blocked.emplace_back(target, means.cast<float>());
    } else {
      for (Index knot = 0; knot < times.size(); ++knot)
        exposure.inputs(knot, input) = scaled(input, means[knot]);
    }
  }
  return exposure;
}

Exposures::Distances Exposures::distances(const Exposure& exposure) const {
  const Eigen::ArrayXXf none = Eigen::ArrayXXf::Zero(curves_.knots(), curves_.conditions());
  Distances found{none, none};
  for (Index condition = 0; condition < curves_.conditions(); ++condition) {
    for (Index input = 0; input < inputs_.size(); ++input) {
      (is_stimulus(input) ? found.stimuli : found.inhibitors).col(condition) +=
          (exposure.inputs.col(input) - measured_[condition].inputs.col(input)).abs();
    }
    for (const auto& [species, shares] : exposure.blocked) found.inhibitors.col(condition) += shares;
  }
  average_so_far(found.stimuli);
  average_so_far(found.inhibitors);
  return found;
}

Index Exposures::find(const Exposure& exposure) const {
  for (Index condition = 0; exposure.blocked.empty() && condition < curves_.conditions(); ++condition) {
    if (((exposure.inputs - measured_[condition].inputs).abs() < same_exposure).all()) return condition;
  }
  return no_index;
}

// Between tried doses nothing is strange. Below the lowest, the effect may be anything from none to that
// dose's.
float Exposures::strangeness_of_dose(Index input, float level) const {
  if (doses_[input].empty()) return 1;
  const float lowest = scaled(input, doses_[input].front());
  if (level > 1) return std::min(level - 1, lowest) / lowest;
  return level < lowest ? std::min(3 * (1 - level / lowest), 1.0F) * std::sqrt(lowest) : 0;
}

Eigen::ArrayXXf Exposures::strangeness(const Exposure& exposure, Novelty& novelty) const {
  constexpr float worth_saying = 0.1F;
  Eigen::ArrayXXf found = Eigen::ArrayXXf::Zero(curves_.knots(), std::ssize(inputs_));
  for (Index input = 0; input < inputs_.size(); ++input) {
    const Eigen::ArrayXf levels = exposure.inputs.col(input).abs();
    if ((levels < same_exposure).all()) continue;
    // For so many knots, some condition had the input at the same times.
    Index familiar = 0;
    for (const Exposure& other : measured_) {
      Index knot = 0;
      while (knot < curves_.knots() &&
             (levels[knot] < same_exposure) == (std::abs(other.inputs(knot, input)) < same_exposure))
        ++knot;
      familiar = std::max(familiar, knot);
    }
    const float of_dose = strangeness_of_dose(input, levels.maxCoeff());
    bool begun = false;
    for (Index knot = 0; knot < curves_.knots(); ++knot) {
      begun = begun || levels[knot] >= same_exposure;
      found(knot, input) = !begun ? 0 : knot < familiar ? of_dose : 1;
    }
    const Index agent = curves_.species() + input;
    if (doses_[input].empty()) {
      novelty.unused_input = agent;
    } else {
      if (of_dose > worth_saying) novelty.untried_dose = agent;
      if (familiar < curves_.knots()) novelty.untried_timing = agent;
    }
  }
  return found;
}

}  // namespace kinetrace
