#pragma once
// The result tables as text. Each has a last column `group` if any group has a name.
#include <cstdint>
#include <span>
#include <string>

#include "lib/run/run_results.hpp"

namespace kinetrace {

/// Only the engine says what supports an edge; the other analyses omit it.
enum class Supports : std::uint8_t { written, omitted };

/// With `all_edges`, every pair follows that the results do not hold, with probability 0.
std::string edges_csv(std::span<const GroupResults> groups, bool all_edges = false,
                      Supports supports = Supports::written);
std::string states_csv(std::span<const GroupResults> groups);
std::string couplings_csv(std::span<const GroupResults> groups);
/// Those that the lab can follow now, or else those that need a new inhibitor.
std::string suggestions_csv(std::span<const GroupResults> groups, bool to_obtain = false);
std::string validation_csv(std::span<const GroupResults> groups);
std::string forecasts_csv(std::span<const GroupResults> groups);
/// The same, with `time_unit` if the run has one, since the question may have used another.
std::string predictions_csv(std::span<const GroupResults> groups);
std::string edge_history_csv(std::span<const GroupResults> groups);
std::string hidden_influences_csv(std::span<const GroupResults> groups);
std::string outliers_csv(std::span<const GroupResults> groups);

/// Every species, and the edges of at least this probability.
std::string network_graphml(std::span<const GroupResults> groups, double least_probability = 0.5,
                            Supports supports = Supports::written);
/// Relations are 1 and -1, and every line is an edge: CellNOptR reads nothing else rightly.
std::string network_sif(std::span<const GroupResults> groups, double least_probability = 0.5);

}  // namespace kinetrace
