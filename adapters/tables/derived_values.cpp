#include "adapters/tables/derived_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kinetrace {
namespace {

/// Fewer may fit by chance.
constexpr std::size_t least_triples = 4;

}  // namespace

bool is_difference(const Triples& triples) {
  return triples.size() >= least_triples && std::ranges::all_of(triples, [](const auto& values) {
           return std::abs(values[0] - (values[1] - values[2])) <=
                  std::min(0.05 * std::abs(values[2]), 0.002 + 1e-4 * std::abs(values[1]));
         });
}

bool is_ratio(const Triples& triples) {
  if (triples.size() < least_triples) return false;
  const auto spread = [&](const auto& factor_of) {
    const auto [least, most] = std::ranges::minmax(triples, {}, factor_of);
    return std::abs(factor_of(most) / factor_of(least) - 1);
  };
  const double of_both = spread([](const auto& values) { return values[0] * values[2] / values[1]; });
  const double of_first = spread([](const auto& values) { return values[0] / values[1]; });
  const double of_second = spread([](const auto& values) { return values[0] * values[2]; });
  return of_both < 0.02 && 10 * of_both + 1e-9 < std::min(of_first, of_second);
}

void try_pairs_of_sources(std::span<const std::size_t> sources,
                          const std::function<bool(std::size_t, std::size_t)>& settle) {
  for (const std::size_t first : sources) {
    for (const std::size_t second : sources) {
      if (first != second && settle(first, second)) return;
    }
  }
}

std::string replacement_note(std::string_view result, std::string_view first, std::string_view operation,
                             std::string_view second) {
  return fmt::format("\"{}\" is \"{}\" {} \"{}\", so it is analysed in their place.", result, first,
                     operation, second);
}

}  // namespace kinetrace
