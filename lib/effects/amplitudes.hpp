#pragma once
// For lib's own source files: it includes Eigen.
// Doses and inhibitors, which are measured by how much of one response's shape another comparison shows.
#include "lib/effects/features.hpp"
#include "lib/effects/study.hpp"

namespace kinetrace {

/// Adds the effects of all doses of a treatment, and a Hill curve, to the response `found` at its dose number
/// `described`. `evidence` is of one species, for each comparison.
void add_dose_response(const ResponseStudy& study, std::span<const CurveEvidence> evidence,
                       const ResponseFeatures& found, Index described, ResponseRow& response,
                       ResponsePlot& plot);

/// The comparisons that show what an inhibitor does to the response to one stimulus.
struct Inhibition {
  /// Of the stimulus without the inhibitor and with it.
  Index free = no_index;
  Index inhibited = no_index;
  /// Of the inhibitor without the stimulus; no_index if there is none.
  Index basal = no_index;
};

/// One for each stimulus that a comparison's inhibitor was given with; none if it tests no inhibitor.
std::vector<Inhibition> inhibitions_of(const Comparisons& plan, std::span<const Input> inputs,
                                       Index comparison);

/// The share of the `free` response that is gone, in amounts.
Bounded share_removed(const ResponseStudy& study, std::span<const CurveEvidence> evidence,
                      const Inhibition& inhibition, const ResponseFeatures& free);

}  // namespace kinetrace
