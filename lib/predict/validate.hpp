#pragma once
#include "lib/core/experiment.hpp"
#include "lib/core/workers.hpp"
#include "lib/predict/validation.hpp"

namespace kinetrace {

class CleanHistory;
class Predictor;

/// Leaves some conditions out, cleans and fits the rest afresh from the raw readings, and predicts them; then
/// others. Turn about, they are scattered conditions and all that had one inhibitor. Which they are does not
/// depend on the readings. `whole` was made from `clean`. Incomplete if cancelled.
Validation validate(const CleanHistory& clean, const Predictor& whole, const Experiment& experiment,
                    const Options& options, double effort, Workers& workers);

}  // namespace kinetrace
