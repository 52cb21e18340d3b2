#pragma once
#include <cmath>
#include <cstdint>
#include <vector>

namespace kinetrace::sim {

/// Moves `state` and `time` on by the midpoint rule, in equal steps. rates(state, result) gives the
/// derivatives, and add_noise(step) follows each step.
template <class Rates, class AddNoise>
void follow_by_midpoints(std::vector<double>& state, double& time, double to_time, double longest_step,
                         Rates rates, AddNoise add_noise) {
  if (!(to_time > time)) return;
  const auto steps = static_cast<std::uint64_t>(std::ceil((to_time - time) / longest_step));
  const double step = (to_time - time) / static_cast<double>(steps);
  std::vector<double> rate(state.size());
  std::vector<double> middle(state.size());
  for (std::uint64_t done = 0; done < steps; ++done) {
    rates(state, rate);
    for (std::size_t i = 0; i < state.size(); ++i) middle[i] = state[i] + rate[i] * step / 2;
    rates(middle, rate);
    for (std::size_t i = 0; i < state.size(); ++i) state[i] += rate[i] * step;
    add_noise(step);
    time += step;
  }
  time = to_time;
}

}  // namespace kinetrace::sim
