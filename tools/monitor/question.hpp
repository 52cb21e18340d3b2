#pragma once
#include <string>
#include <string_view>

#include "adapters/zmq/connection.hpp"

namespace kinetrace::monitor {

/// What the engine's model of the run predicts for a table of conditions, which is given in hexadecimal. The
/// JSON is that of results whose forecasts are the predictions, or an object with the "problem".
std::string predictions_json(const Connection& connection, const std::string& run, std::string_view hex);

}  // namespace kinetrace::monitor
