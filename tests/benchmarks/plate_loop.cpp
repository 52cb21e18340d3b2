// usage: bench_plate_loop SEED POLICY...      where a policy is suggested, random or in_turn
// Prints the AUPR of a signalling cell's full factorial of 3 ligands and 12 inhibitors, and the conditions
// that each policy needs to reach 90% of it, four at a time. Odd seeds are read like blots, even ones like
// plates.
#include "firmware_sim/plate_loop.hpp"

#include <cstdio>
#include <string>

int main(int argc, char** argv) {
  using namespace kinetrace;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.empty()) return 2;
  const std::uint64_t seed = std::stoul(words[0]);
  const sim::SignallingCell cell({.seed = seed, .species = 16, .stimuli = 3, .unmeasured = 4});
  const sim::PlateLoop loop(cell, 12, seed % 2 == 1 ? sim::Times::uneven : sim::Times::even, 0.4);
  Workers workers;
  const double full = loop.full_factorial(workers);
  std::printf("%.3f", full);
  for (const std::string& word : std::span(words).subspan(1)) {
    const sim::Policy policy = word == "random"    ? sim::Policy::random
                               : word == "in_turn" ? sim::Policy::in_turn
                                                   : sim::Policy::suggested;
    std::printf(" %u", loop.conditions_needed(policy, 4, 0.9 * full, workers));
  }
  std::puts("");
}
