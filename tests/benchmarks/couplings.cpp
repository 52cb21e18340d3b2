// FILE SPECIES MOST: prints the median seconds to find the strongest couplings of a table of doubles, and the
// strongest by the pseudo-inverse. SPECIES alone: the median and 99th percentile of adding a live
// observation.
#include <fmt/core.h>

#include <cstring>

#include "adapters/common/files.hpp"
#include "lib/core/random.hpp"
#include "lib/maxent/rolling.hpp"
#include "tests/benchmarks/timing.hpp"

int main(int argc, char** argv) {
  using namespace kinetrace;
  using testing::sorted_seconds;
  if (argc == 4) {
    const std::string bytes = read_file(argv[1]);
    CouplingWindow window{static_cast<Index>(std::stoul(argv[2])),
                          std::vector<double>(bytes.size() / sizeof(double))};
    std::memcpy(window.values.data(), bytes.data(), bytes.size());
    const auto seconds = sorted_seconds(window.species > 2000 ? 3 : 51, [&](std::size_t) {
      strongest_couplings(window, std::stoul(argv[3]));
    });
    window.pseudo_inverse = true;
    fmt::print("{} {}\n", seconds[seconds.size() / 2], strongest_couplings(window, 1).at(0).coupling);
  } else if (argc == 2) {
    const Index species = std::stoul(argv[1]);
    const std::size_t steps = species > 2000 ? 72 : 2000;
    Random random;
    std::vector<double> values(steps * species);
    for (double& value : values) value = random.normal();
    OnHeap<RollingCouplings> rolling(species, 1U, Options{});
    const auto seconds =
        sorted_seconds(steps, [&](std::size_t step) { rolling->add({&values[step * species], species}); });
    fmt::print("{} {}\n", seconds[steps / 2], seconds[steps * 99 / 100]);
  }
}
