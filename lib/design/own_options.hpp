#pragma once
#include <vector>

#include "lib/core/findings.hpp"
#include "lib/model/treatment.hpp"

namespace kinetrace {

class Predictor;

/// The treatments that a run shows its lab can give, and has not: other doses of its stimuli, pairs of them,
/// and each with one or two of its inhibitors or, given `late`, with one added halfway. After those come
/// each stimulus with an inhibitor that is yet to be obtained, for each of `worth_inhibiting`.
/// Each costs about 1, and its actions share an option number. The simplest come first, and there are at most
/// a few hundred.
std::vector<Suggestion> own_options(const Predictor& predictor, std::span<const Index> worth_inhibiting,
                                    bool late);

/// Without its kicks.
Treatment treatment_of(const Suggestion& suggestion, Index species);

}  // namespace kinetrace
