#pragma once
// The parts of a group in results_json that come from its working model.
#include "adapters/json/json.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {

nlohmann::ordered_json suggestions_json(const GroupResults& group);
/// Null if no condition was left out.
nlohmann::ordered_json validation_json(const Validation& validation);
/// Null without a predictor, as in results that came in a message.
nlohmann::ordered_json what_if_json(const GroupResults& group);

}  // namespace kinetrace
