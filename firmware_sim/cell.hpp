#pragma once
#include "firmware_sim/virtual_cell.hpp"

namespace kinetrace::sim {

/// A random network like one of genes, in which each stimulus drives one or two species.
/// With r the level of a species over its resting level,
///   dr_i/dt = decay_i (1 + sum_j strength_ij response((1 - blocked_j) r_j) + stimuli - r_i) + noise.
/// The response is r - 1, or a Hill curve with the same value and slope at r = 1. The strengths are scaled
/// so that the resting state is stable whichever species are blocked.
class Cell final : public VirtualCell {
 public:
  explicit Cell(const CellOptions& options = {});

  double resting_level(Index species) const override { return resting_[species]; }
  std::vector<Edge> edges(double time = 0) const override;
  std::span<const Index> hidden_targets() const override { return hidden_targets_; }

  Culture culture(std::uint64_t stream, double time = 0) const override;
  void kick(Culture& culture, Index species, double share) const override;
  void advance(Culture& culture, double to_time) const override;

 private:
  struct Link {
    Index source = 0;
    Index target = 0;
    double strength = 0;
    int hill_exponent = 2;
  };

  bool linked(Index source, Index target) const;
  void draw_species_links(Random& random);
  void draw_stimulus_links(Random& random);
  void stabilise();
  const std::vector<Link>& links_at(double time) const;
  double drive(const Link& link, const Culture& culture, std::span<const double> levels) const;
  void rates(const Culture& culture, std::span<const double> levels, std::span<double> result) const;

  std::vector<double> resting_;
  std::vector<double> decay_;
  std::vector<Link> links_;
  std::vector<Link> rewired_links_;
  std::vector<Index> hidden_targets_;
};

}  // namespace kinetrace::sim
