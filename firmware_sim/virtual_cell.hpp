#pragma once
// What an assay needs of a cell with a known network. Times are in minutes.
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "lib/core/findings.hpp"
#include "lib/core/random.hpp"

namespace kinetrace::sim {

inline constexpr double never = std::numeric_limits<double>::infinity();

enum class Kinetics : std::uint8_t { linear, hill };

struct CellOptions {
  std::uint64_t seed = 1;
  /// At least 2.
  Index species = 10;
  Index stimuli = 2;
  /// The mean number of species that drive a species. Each has at least one.
  double parents = 1.5;
  /// Of a Cell alone, like the hidden driver and the rewiring.
  Kinetics kinetics = Kinetics::hill;
  /// The sd with which a species on its own wanders about its resting level, as a share of that level.
  double process_noise = 0.02;

  /// Something unmeasured drives this many species between these times.
  Index hidden_targets = 0;
  double hidden_from = 40;
  double hidden_to = 80;
  /// From this time on, one edge starts at another species.
  double rewire_time = never;

  /// Of a SignallingCell alone: proteins that pass signals on but are no species.
  Index unmeasured = 0;
};

/// The cells of one well.
struct Culture {
  double time = 0;
  std::vector<double> levels;
  /// The dose of each stimulus.
  std::vector<double> doses;
  /// For each species, the share of its effect on others that is blocked.
  std::vector<double> blocked;
  Random random;
  /// What else its cell keeps track of.
  std::vector<double> unseen;
};

class VirtualCell {
 public:
  virtual ~VirtualCell() = default;

  const CellOptions& options() const { return options_; }
  virtual double resting_level(Index species) const = 0;
  /// The true edges at a time, from species and stimuli. Weights are slopes at rest.
  virtual std::vector<Edge> edges(double time = 0) const = 0;
  /// The species that a hidden driver pushes for a while.
  virtual std::span<const Index> hidden_targets() const { return {}; }
  /// The species in the order in which a lab would get inhibitors of them.
  virtual Index drug_target(Index rank) const { return rank; }

  /// An untreated culture at rest. Cultures with different `stream`s have independent noise.
  virtual Culture culture(std::uint64_t stream, double time = 0) const = 0;
  /// Raises a species by a share of its resting level.
  virtual void kick(Culture& culture, Index species, double share) const = 0;
  virtual void advance(Culture& culture, double to_time) const = 0;

 protected:
  explicit VirtualCell(const CellOptions& options) : options_(options) {}
  Culture untreated(std::vector<double> levels, std::uint64_t stream, double time) const {
    return {time, std::move(levels), std::vector<double>(options_.stimuli),
            std::vector<double>(options_.species), Random(options_.seed, 1000 + stream)};
  }

  CellOptions options_;
};

}  // namespace kinetrace::sim
