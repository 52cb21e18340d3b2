#include "lib/refine/linear_paths.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/network/dictionary.hpp"

namespace kinetrace {
namespace {

/// An even number, for Simpson's rule.
constexpr std::size_t path_pieces = 16;
/// Each sweep carries a bend at least one link further, where it is several times smaller.
constexpr int path_sweeps = 4;

/// A level less its value at the start of the interval, at the ends of the pieces.
using LevelPath = std::array<double, path_pieces + 1>;

/// The path that `driving` gives a species, plus that of the steady push which makes it end at `change`.
LevelPath path_to(double change, double own, double duration, const LevelPath& driving) {
  const double piece = duration / path_pieces;
  // Faster growth than this comes from a poor fit, and would overflow.
  const double exponent = std::min(own * piece, 0.25);
  const double kept = std::exp(exponent);
  const double reach = std::abs(exponent) > 1e-9 ? piece * (kept - 1) / exponent : piece;
  LevelPath driven{};
  LevelPath pushed{};
  for (std::size_t k = 1; k <= path_pieces; ++k) {
    driven[k] = kept * driven[k - 1] + reach * (driving[k - 1] + driving[k]) / 2;
    pushed[k] = kept * pushed[k - 1] + 1;
  }
  const double push = (change - driven.back()) / pushed.back();
  for (std::size_t k = 1; k <= path_pieces; ++k) driven[k] += push * pushed[k];
  return driven;
}

double mean_of_path(const LevelPath& path) {
  double sum = 0;
  for (std::size_t k = 1; k < path_pieces; k += 2) sum += path[k - 1] + 4 * path[k] + path[k + 1];
  return sum / (3 * path_pieces);
}

}  // namespace

// Waveform relaxation: from straight lines, each species' path is solved in turn given the others'.
std::vector<double> path_bends(const Intervals& intervals, std::span<const Input> inputs,
                               std::span<const LinearRate> rates) {
  const Dictionary dictionary{.species = intervals.species(), .inputs = inputs};
  std::vector<double> bends;
  bends.reserve(intervals.size() * rates.size());
  std::vector<LevelPath> paths(rates.size());
  std::vector<double> passed(rates.size());
  for (std::size_t row = 0; row < intervals.size(); ++row) {
    for (std::size_t index = 0; index < rates.size(); ++index) {
      passed[index] = 1 - dictionary.blocked(rates[index].species, doses_in(intervals, row));
      paths[index] = path_to(intervals.change(row, rates[index].species), 0, 1, {});
    }
    for (int sweep = 0; sweep < path_sweeps; ++sweep) {
      for (std::size_t index = 0; index < rates.size(); ++index) {
        const LinearRate& rate = rates[index];
        LevelPath driving{};
        for (const auto& [source, weight] : rate.links)
          for (std::size_t k = 0; k <= path_pieces; ++k)
            driving[k] += weight * passed[source] * paths[source][k];
        paths[index] =
            path_to(intervals.change(row, rate.species), rate.own, intervals.duration(row), driving);
      }
    }
    for (const LevelPath& path : paths) {
      const double bend = mean_of_path(path) - path.back() / 2;
      bends.push_back(std::isfinite(bend) ? bend : 0);
    }
  }
  return bends;
}

}  // namespace kinetrace
