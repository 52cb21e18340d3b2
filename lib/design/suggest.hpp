#pragma once
#include <vector>

#include "lib/core/workers.hpp"
#include "lib/design/menu.hpp"
#include "lib/design/source_levels.hpp"
#include "lib/effects/responses.hpp"
#include "lib/network/edge_table.hpp"

namespace kinetrace {

class Predictor;

/// What is known when the next series are chosen.
struct Knowledge {
  const History& history;
  std::span<const Input> inputs;
  const SourceLevels& levels;
  const EdgeTable& edges;
  /// The usual rate at which a displacement decays, per median step.
  double decay;
  /// Null with a measurement matrix.
  const Predictor* predictor = nullptr;
  /// The belief rests mostly on the predictor's draws.
  bool trusts_draws = false;
  std::span<const ResponseRow> responses;
};

/// Up to `count` different series, by expected information about which edges exist per unit of cost. Each is
/// chosen as if those before it had been done, so every leading part of the list is a diverse batch. A few
/// that need a new inhibitor follow. What would gain next to nothing is left out.
std::vector<Suggestion> suggest(const Knowledge& knowledge, const Menu& menu, std::size_t count,
                                Workers& workers);

}  // namespace kinetrace
