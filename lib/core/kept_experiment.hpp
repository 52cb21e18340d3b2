#pragma once
#include <algorithm>

#include "lib/core/arena.hpp"
#include "lib/core/experiment.hpp"

namespace kinetrace {

/// An Experiment whose spans refer to copies in an arena.
struct KeptExperiment : Experiment {
  KeptExperiment(Arena& arena, const Experiment& given) : Experiment(given) {
    const auto keep = [&]<class T>(std::span<const T>& values) {
      const std::span<const T> copy = arena.copy(values);
      // While measuring there is no copy, but whatever is measured next still needs the size.
      if (arena.holds()) values = copy;
    };
    const std::span<Input> own_inputs = arena.copy(inputs);
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      std::span<const Index> several = inputs[input].blocks_several;
      keep(several);
      if (arena.holds()) own_inputs[input].blocks_several = several;
    }
    if (arena.holds()) inputs = own_inputs;
    keep(prior);
    keep(measurement_matrix);
    keep(initial_states);
    keep(menu);
    keep(facts);
    keep(forbidden);
    keep(batches);
  }
};

}  // namespace kinetrace
