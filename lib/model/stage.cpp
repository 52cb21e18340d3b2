#include "lib/model/stage.hpp"

#include <cmath>
#include <set>

namespace kinetrace {

bool inhibits_beforehand(std::span<const Input> inputs) {
  const auto is_inhibitor = [](const Input& input) { return input.kind == Input::Kind::inhibitor; };
  return std::ranges::any_of(inputs, is_inhibitor) && std::ranges::all_of(inputs, [&](const Input& input) {
           return input.beforehand || !is_inhibitor(input);
         });
}

Stage::Stage(std::span<const Treatment> treatments, std::span<const double> knots, double until,
             std::span<const SignalUnits> units, std::span<const Input> inputs) {
  conditions = treatments.size();
  width = (conditions + kernels::waveform_lanes - 1) / kernels::waveform_lanes * kernels::waveform_lanes;
  lay_out_rows(treatments, knots, until);
  const auto species = static_cast<Index>(units.size() - inputs.size() - 1);
  const auto signal_of = [&](Index source, double level) {
    return units[source].varies
               ? static_cast<float>(std::max((level - units[source].origin) / units[source].span, 0.0))
               : 0;
  };
  levels.assign(units.size(), blank());
  unblocked.resize(units.size());
  for (Index source = species; source + 1 < units.size(); ++source)
    std::ranges::fill(levels[source], signal_of(source, 0));
  std::fill(levels.back().begin() + static_cast<std::ptrdiff_t>(width), levels.back().end(), 1.0F);

  // Two rows have a dosing's time: the last without it, and the first with it.
  const auto first_row = [&](const Dosing& dosing) {
    const auto after = std::ranges::upper_bound(times, std::max(dosing.time, times.front()));
    return dosing.time >= times.back() ? times.size() : static_cast<std::size_t>(after - times.begin()) - 1;
  };
  const bool new_ones_come_first = inhibits_beforehand(inputs);
  for (Index column = 0; column < conditions; ++column) {
    const Treatment& treatment = treatments[column];
    for (auto dosing = treatment.begin(); dosing != treatment.end(); ++dosing) {
      const auto next = std::ranges::find(dosing + 1, treatment.end(), dosing->agent, &Dosing::agent);
      const std::size_t from = first_row(*dosing);
      const std::size_t to = next == treatment.end() ? times.size() : first_row(*next);
      if (from == to) continue;
      if (dosing->agent < species) {
        block(dosing->agent, column, from == 1 && new_ones_come_first ? 0 : from, to, dosing->level);
        continue;
      }
      const Input& input = inputs[dosing->agent - species];
      const std::size_t first = from == 1 && input.beforehand ? 0 : from;
      for (std::size_t row = first; row < to; ++row)
        levels[dosing->agent][row * width + column] = signal_of(dosing->agent, dosing->level);
      for (const Index target : input.unseen_targets()) block(target, column, first, to, dosing->level);
    }
  }
}

void Stage::lay_out_rows(std::span<const Treatment> treatments, std::span<const double> knots, double until) {
  constexpr Index parts = 4;
  constexpr double most_later_marks = 40;
  std::set<double> marks(knots.begin(), knots.end());
  const double span = knots.back() - knots.front();
  const double growth =
      std::max(1.2, std::pow(std::max((until - knots.front()) / span, 1.0), 1 / most_later_marks));
  while (*marks.rbegin() < until) marks.insert(knots.front() + growth * (*marks.rbegin() - knots.front()));
  std::set<double> dosed{knots.front()};
  for (const Treatment& treatment : treatments) {
    for (const Dosing& dosing : treatment) {
      if (dosing.time > knots.front() && dosing.time < *marks.rbegin()) dosed.insert(dosing.time);
    }
  }
  marks.insert(dosed.begin(), dosed.end());
  times.push_back(knots.front());
  for (const double mark : marks) {
    const double from = times.back();
    if (mark == from) continue;
    if (dosed.contains(from)) {
      for (const double share : {0.0, 0.03, 0.1}) times.push_back(std::lerp(from, mark, share));
    }
    for (Index part = 1; part <= parts; ++part) times.push_back(std::lerp(from, mark, double(part) / parts));
  }
  for (std::size_t row = 0; row < times.size(); ++row)
    steps.push_back(row == 0 ? 0 : static_cast<float>(times[row] - times[row - 1]));
}

void Stage::block(Index species, Index column, std::size_t from, std::size_t to, double share) {
  unblocked[species].resize(steps.size() * width, 1);
  for (std::size_t row = from; row < to; ++row)
    unblocked[species][row * width + column] *= static_cast<float>(1 - blocked_share(share));
}

}  // namespace kinetrace
