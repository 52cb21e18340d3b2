#pragma once
#include "lib/model/cycle.hpp"

namespace kinetrace {

/// A network that can be run: a cycle for each species, whose amount is that species' signal.
struct Model {
  std::vector<Cycle> cycles;
};

/// Replaces the species' signals by what the model does under the signals' inputs and inhibitors.
/// False if they have not settled, as in a model that oscillates faster than the rows can follow.
bool simulate(const Model& model, Signals& signals);

}  // namespace kinetrace
