#pragma once
// Treatments and suggestions in a biologist's words, with doses in the layout's units.
#include "lib/core/findings.hpp"
#include "lib/predict/prediction.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {

/// The action ("stimulate", "inhibit" or "kick") and its target, each joined by " + " in a combination, and
/// the reason as one sentence.
SuggestionText describe(const Suggestion& suggestion, const Names& names);

/// As in "EGF 10 ng/ml, then MEK inhibitor at 20 min"; or "untreated".
std::string describe_treatment(const Treatment& treatment, const Names& names);
std::string describe_treatment(const Suggestion& suggestion, const Names& names);

/// Why a prediction's intervals are wide, as whole sentences; empty if it stays within the data.
std::string describe_novelty(const Novelty& novelty, const Names& names);

/// One sentence; empty if no condition was left out.
std::string describe_validation(const Validation& validation);

}  // namespace kinetrace
