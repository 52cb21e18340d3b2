#pragma once
// Results as JSON, for `tail`, the monitor and report.html. Each function returns one line. Species, inputs
// and series go by name, a number that is not finite is null, and bytes that are not UTF-8 become U+FFFD.
// adapters/report/page/src/model.ts has the same shapes as types.
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "lib/run/events.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {
namespace wire {
struct Status;
}

/// How much of each group is written.
struct JsonExtent {
  static constexpr std::size_t all = std::numeric_limits<std::size_t>::max();
  std::size_t most_edges = all;
  /// A group with more states has its long curves thinned evenly. One of very many series has the curves of
  /// its first series only, and at twice this number the remaining species have none. 0 leaves out curves and
  /// forecasts.
  std::size_t most_states = all;
};

std::string results_json(const RunResults& results, const JsonExtent& extent = {});
void append_results_json(std::string& json, const RunResults& results, const JsonExtent& extent);

/// Parts of a group in results_json: an object with its name, time and edges, and the array of its curves.
std::string network_json(const GroupResults& group, const JsonExtent& extent = {});
std::string curves_json(const GroupResults& group, const JsonExtent& extent = {});

/// Parts of a RunSetup, which go by index: the prior, the wells' readings, and the rest.
std::string prior_json(const std::vector<PriorEdge>& prior);
std::string wells_json(const std::vector<Reading>& readings);
std::string setup_json(const RunSetup& setup);

std::string description_json(const RunDescription& description);
std::string status_json(const wire::Status& status);

}  // namespace kinetrace
