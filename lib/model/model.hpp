#pragma once
#include "lib/model/cycle.hpp"

namespace kinetrace {

/// A network that can be run: a cycle for each species, whose amount is that species' signal.
struct Model {
  std::vector<Cycle> cycles;
};

/// Draws from the posterior. Any leading part of them is a fair sample.
struct ModelDraws {
  std::vector<Model> models;
  /// The likeliest of their networks, at its likeliest parameters.
  Model likeliest;
  /// By source.
  std::vector<SignalUnits> units;
};

/// Replaces the species' signals by what the model does under the signals' inputs and inhibitors. They may
/// leave the range from 0 to 1, but act on others only within it.
/// False if they have not settled, as in a model that oscillates faster than the rows can follow.
bool simulate(const Model& model, Signals& signals);

}  // namespace kinetrace
