#pragma once
// Which part of a prior pathway a cell type uses, and how it will respond to new treatments.
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lib/core/findings.hpp"
#include "lib/core/workers.hpp"
#include "lib/pathway/problem.hpp"

namespace kinetrace::pathway {

enum class Method : std::uint8_t {
  graded,     ///< activities between 0 and 1, averaged over networks and weights
  published,  ///< Qin et al. 2012: on/off states, and the one network with the best BIC
};

/// The published method tabulates every pattern of a node's parents.
inline constexpr Index most_published_parents = 12;

struct FitOptions {
  Method method = Method::graded;
  std::uint64_t seed = 1;
  /// Multiplies the length of the sampling or of the search.
  double effort = 1;
};

/// One node in one condition.
struct Response {
  /// Between 0 and 1.
  double activity = 0;
  /// Of a new reading; no_value for a node that was never read.
  double mean = no_value;
  double sd = no_value;
};

/// A change that the published method's search kept.
struct SearchMove {
  enum class Kind : std::uint8_t { added, removed, pruned };
  /// How many changes had been tried by then.
  Index candidates = 0;
  Kind kind = Kind::added;
  Index source = 0;
  Index target = 0;
  double bic = 0;
};

struct Fit {
  /// Every edge that was considered, most probable first. A source past the nodes is an inhibitor, as nodes
  /// plus its treatment, that acts on the target other than through its own node.
  std::vector<Edge> edges;
  /// The one network that stands for the fit.
  std::vector<Link> network;
  /// Its paths between stimulated, inhibited and measured nodes.
  std::vector<Link> collapsed;
  /// By condition and node: for the problem's conditions, and for the new ones.
  std::vector<std::vector<Response>> fitted;
  std::vector<std::vector<Response>> predicted;
  /// The share of the readings' variance that the fit explains: of all, and of each node's.
  double r_squared = no_value;
  std::vector<double> r_squared_of_node;
  std::vector<SearchMove> search;
  /// The published method's; lower is better.
  double bic = no_value;
};

/// The fit depends neither on the new conditions nor on the number of workers. Responses are interpolated
/// between the problem's times, and held beyond them. Nothing if cancelled.
///
/// The published method needs a prior without a cycle and with at most most_published_parents for each node.
std::optional<Fit> fit(const Problem& problem, std::span<const Condition> new_conditions,
                       const FitOptions& options, Workers& workers);

/// Roughly how long fit() takes on one core of a recent CPU. It is counted from the problem's size.
double expected_seconds(const Problem& problem, const FitOptions& options);

}  // namespace kinetrace::pathway
