#include "tools/monitor/question.hpp"

#include <boost/algorithm/hex.hpp>

#include "adapters/json/json.hpp"
#include "adapters/json/results_json.hpp"
#include "adapters/zmq/sender.hpp"

namespace kinetrace::monitor {

std::string predictions_json(const Connection& connection, const std::string& run, std::string_view hex) {
  // The monitor answers no page while it waits.
  constexpr double patience_s = 3;
  try {
    Sender sender({.connection = connection,
                   .source = "monitor",
                   .run = unique_name("question"),
                   .patience_s = patience_s});
    return results_json(sender.predict(run, "the question", boost::algorithm::unhex(std::string(hex))));
  } catch (const std::exception& error) {
    return json_line({{"problem", error.what()}});
  }
}

}  // namespace kinetrace::monitor
