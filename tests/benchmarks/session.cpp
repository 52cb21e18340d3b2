// bench_session TABLE SETTINGS: prints the seconds that a Session takes for all the frames, and the 99th
// percentile of those for one.
#include <fmt/core.h>

#include <numeric>

#include "adapters/open/open_run.hpp"
#include "lib/core/quantile.hpp"
#include "tests/benchmarks/timing.hpp"

int main(int argc, char** argv) {
  using namespace kinetrace;
  if (argc != 3) return 2;
  std::optional<Session> session;
  std::vector<double> seconds;
  open_run(argv[1], load_settings({.config = argv[2]})).replay([&](const Event& event) {
    if (const auto* description = std::get_if<RunDescription>(&event)) session.emplace(*description);
    if (std::holds_alternative<Frame>(event))
      seconds.push_back(testing::sorted_seconds(1, [&](std::size_t) { session->apply(event); })[0]);
  });
  // A session that waits for a rebuild no longer steps.
  if (!session || session->needs_rebuild()) return 1;
  std::ranges::sort(seconds);
  fmt::print("{} {}\n", std::reduce(seconds.begin(), seconds.end()), quantile(seconds, 0.99));
}
