#pragma once
// What the draws of the graded model say together.
#include "lib/pathway/graded_values.hpp"

namespace kinetrace::pathway {

struct Draw {
  GradedValues values;
  /// The terms that are needed to explain the readings.
  std::vector<Index> needed;
};

/// By case and node.
std::vector<std::vector<Response>> average_responses(const GradedNetwork& network,
                                                     std::span<const Draw> draws,
                                                     std::span<const Case> wanted);

/// An edge's probability is the share of draws that need it.
std::vector<Edge> average_edges(const GradedNetwork& network, std::span<const Draw> draws);

/// The drawn network that agrees best with the others, above all once collapsed. Taking each edge with a
/// probability over a half instead would break a path that runs by one of three routes.
std::vector<Link> central_network(const GradedNetwork& network, std::span<const Draw> draws);

}  // namespace kinetrace::pathway
