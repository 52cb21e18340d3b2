// With a table of replicates (series x times x species doubles): prints the median seconds of an
// EM iteration. Without arguments: prints the coverage of 95% intervals on planted models, a case a line.
#include <fmt/core.h>

#include <cstring>

#include "adapters/common/files.hpp"
#include "adapters/common/thread_workers.hpp"
#include "lib/latent/maximise.hpp"
#include "tests/benchmarks/timing.hpp"
#include "tests/latent/planted.hpp"

namespace kinetrace::latent {
namespace {

void time_iterations(const std::string& bytes, std::size_t steps, const Shape& shape) {
  const std::size_t size = steps * shape.species * sizeof(double);
  std::vector<Series> data(bytes.size() / size, {Matrix(steps, shape.species), Matrix(steps, 0)});
  for (std::size_t s = 0; s < data.size(); ++s)
    std::memcpy(data[s].values.entries().data(), &bytes[s * size], size);
  Random random;
  Model model = random_start(shape, random);
  Smoother smoother(shape, once_each(data));
  const auto seconds = testing::sorted_seconds(
      101, [&](std::size_t) { model = maximise(*smoother.expect(model), model, 1).value_or(model); });
  fmt::print("{}\n", seconds[seconds.size() / 2]);
}

void print_coverage(const Shape& shape, std::size_t series, std::size_t steps, double feedback,
                    double missing) {
  constexpr int models = 12;
  ThreadWorkers workers;
  double covered = 0;
  for (int seed = 0; seed < models; ++seed) {
    Random random(seed, series);
    const Model planted = planted_model(shape, random, feedback);
    const auto analysis = analyse(planted_series(planted, series, steps, missing, random),
                                  {.hidden = shape.hidden, .bootstraps = 119, .confidence = 0.95}, workers);
    covered += analysis ? coverage(planted, *analysis) / models : no_value;
  }
  fmt::print("{} {} {} {} {} {} {}\n", shape.hidden, shape.species, series, steps, feedback, missing,
             covered);
}

}  // namespace
}  // namespace kinetrace::latent

int main(int argc, char** argv) {
  using namespace kinetrace::latent;
  if (argc == 5) {
    time_iterations(kinetrace::read_file(argv[1]), std::stoul(argv[2]),
                    {std::stoul(argv[4]), std::stoul(argv[3]), 0});
    return 0;
  }
  print_coverage({2, 6, 1}, 44, 10, 0.15, 0);
  print_coverage({2, 6, 1}, 44, 10, 0.4, 0);
  print_coverage({2, 6, 1}, 200, 10, 0.15, 0);
  print_coverage({2, 6, 1}, 5, 40, 0.15, 0);
  print_coverage({1, 6, 1}, 24, 10, 0.15, 0.05);
  print_coverage({3, 15, 0}, 44, 10, 0.1, 0);
}
