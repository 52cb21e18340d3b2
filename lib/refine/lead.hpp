#pragma once
#include "lib/refine/searcher.hpp"

namespace kinetrace {

/// Chooses where in an interval regulators act, by the evidence of all its calls so far.
class LeadChoice {
 public:
  /// Leaves the regulators shown at the best lead. False if cancelled.
  bool choose(Searcher& searcher, std::span<const Chain> chains);

 private:
  /// A target that forgets within a step has felt its end more than its start.
  static constexpr std::array leads{0.0, 0.25, 0.5, 0.75};
  /// The top of the parabola through the evidence.
  double peak() const;

  std::array<double, leads.size()> evidence_{};
};

}  // namespace kinetrace
