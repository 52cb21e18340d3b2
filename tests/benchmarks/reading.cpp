// bench_reading FILE REPEATS prints the least CPU seconds that listing the file's readings takes, and the
// same for loading it as a run.
#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "adapters/common/files.hpp"
#include "adapters/sources/load.hpp"

namespace {

template <class Work>
double least_cpu_s(int repeats, const Work& work) {
  double best_s = 1e9;
  for (; repeats > 0; --repeats) {
    const std::clock_t start = std::clock();
    [[maybe_unused]] const auto result = work();
    best_s = std::min(best_s, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best_s;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const int repeats = std::atoi(arguments[2]);
  const double listing_s = least_cpu_s(repeats, [&] {
    const std::string bytes = kinetrace::read_file(arguments[1]);
    const auto contents = kinetrace::list_readings_or_layout(kinetrace::SourceFile(bytes, arguments[1]));
    std::size_t readings = 0;
    std::get<kinetrace::Listing>(contents).replay([&](auto batch) { readings += batch.size(); });
    return readings;
  });
  const double run_s = least_cpu_s(repeats, [&] { return kinetrace::load_dataset(arguments[1]); });
  fmt::print("{} {}\n", listing_s, run_s);
}
