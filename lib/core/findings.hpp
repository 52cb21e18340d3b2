#pragma once
// The plain values that the engine's parts report. None owns memory.
#include <array>
#include <cstdint>

#include "lib/core/experiment.hpp"

namespace kinetrace {

/// What speaks for an edge.
enum class Support : std::uint8_t {
  timing,     ///< only the curves suggest it
  perturbed,  ///< the source was inhibited or kicked, and the target answered
  prior,      ///< the prior network, more than the data
};

/// As it is written in results.
constexpr const char* support_word(Support support) {
  return support == Support::perturbed ? "perturbed" : support == Support::prior ? "prior" : "timing";
}

struct Edge {
  /// A species, or the number of species plus an input.
  Index source = 0;
  Index target = 0;
  double probability = 0;
  /// Given that the edge exists: the mean slope of the target's rate of change against the source, in
  /// target units per source unit per time unit. Positive activates.
  double weight = 0;
  double sd = 0;
  Support support = Support::timing;
};

/// An edge's probability has risen past 0.9, or fallen back below 0.5.
struct EdgeEvent {
  enum class Kind : std::uint8_t { appeared, vanished };
  Kind kind = Kind::appeared;
  double time = 0;
  Edge edge;
};

/// A direct statistical dependence. It has no direction and is not a causal edge.
struct Coupling {
  Index a = 0;
  Index b = 0;
  double coupling = 0;
  double correlation = 0;
};

struct Suggestion {
  static constexpr Index action_capacity = 8;
  /// To be done together, in one new series.
  std::array<Action, action_capacity> actions{};
  Index action_count = 0;
  /// Expected information per unit of cost, in bits.
  double gain = 0;
  /// The ambiguity that it does most to resolve: whether `source` or `rival` drives `target`.
  /// Without a rival (no_index): whether `source` drives it at all. Without a target: what it drives.
  Index target = no_index;
  Index source = no_index;
  Index rival = no_index;
  /// The coherence of source and rival now, and as expected afterwards, if that is known.
  double coherence = 0;
  double expected_coherence = no_value;
  /// When `target` would tell most, and its amount then with the edge from `source` and without; or no_value.
  double read_at = no_value;
  double if_present = no_value;
  double if_absent = no_value;
  /// It needs an inhibitor that the lab may not have.
  bool to_obtain = false;
};

/// One species in one series at one time, in the units of the data.
struct Estimate {
  Index series = 0;
  Index species = 0;
  double time = 0;
  double mean = 0;
  double sd = 0;
  /// What was read, or no_value.
  double reading = no_value;
};

/// A reading to come, if the inputs stay as they are, with its 90% interval.
struct Forecast {
  Index series = 0;
  Index species = 0;
  double time = 0;
  double mean = 0;
  double low = 0;
  double high = 0;
};

/// A stretch over which something unmeasured drives a species.
struct HiddenInfluence {
  Index series = 0;
  Index species = 0;
  double from_time = 0;
  double to_time = 0;
  /// The unexplained change in standard deviations; negative pushes down.
  double score = 0;
};

}  // namespace kinetrace
