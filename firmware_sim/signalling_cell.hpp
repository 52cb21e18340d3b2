#pragma once
#include "firmware_sim/virtual_cell.hpp"

namespace kinetrace::sim {

/// Cascades of phosphorylation below receptors that fade, with crosstalk and negative feedback. With a the
/// active share of a protein,
///
///   da/dt = rate (kinase (1 - a) / (K + 1 - a) - phosphatase a / (K + a)) + noise
///
/// (Goldbeter and Koshland 1981). A regulator j adds strength x hill((1 - blocked_j) a_j) to the kinase or to
/// the phosphatase. A ligand adds strength x occupancy x surface to its receptor's kinase, and draws the
/// receptor off the surface:
///
///   d surface/dt = recycling (1 - surface) - uptake x occupancy x surface
///
/// A species' level is its abundance times (a + a background). The first species are the receptors, one for
/// each stimulus, and the others follow down the cascades.
class SignallingCell final : public VirtualCell {
 public:
  /// It takes at least one stimulus, and more species than stimuli.
  explicit SignallingCell(const CellOptions& options = {});

  double resting_level(Index species) const override { return level_of(species, rest_); }
  /// Two species are also joined if one acts on the other through unmeasured proteins alone. The weight is
  /// then the slope once those have settled.
  std::vector<Edge> edges(double time = 0) const override;
  /// First the kinases within the cascades, then receptors, then what drives nothing.
  Index drug_target(Index rank) const override { return drug_targets_[rank]; }

  Culture culture(std::uint64_t stream, double time = 0) const override;
  /// No further than to a protein that is all active, or all inactive.
  void kick(Culture& culture, Index species, double share) const override;
  void advance(Culture& culture, double to_time) const override;

 private:
  struct Regulator {
    Index protein = 0;
    /// Positive on the kinase, negative on the phosphatase.
    double strength = 0;
  };
  struct Protein {
    /// no_index if it is not measured.
    Index species = no_index;
    double rate_per_min = 0;
    double basal_kinase = 0;
    double abundance = 1;
    /// Unless it is a receptor, the first is the kinase above it in its cascade.
    std::vector<Regulator> regulators;
  };
  struct Receptor {
    double strength = 0;
    double uptake_per_min = 0;
  };
  /// Each protein's active share, then each receptor's share on the surface: a Culture's `unseen`.
  using State = std::vector<double>;

  void draw_cascades(Random& random);
  void choose_measured(Random& random);
  void draw_feedback(Random& random);
  void rank_drug_targets(Random& random);
  bool regulates(Index source, Index target) const;

  double level_of(Index species, const State& state) const;
  double protein_rate(Index protein, const State& state, const Culture& culture) const;
  void integrate(Culture& culture, double to_time, double noise) const;

  /// Down the cascades: only feedback, which starts at a measured protein, leads to an earlier one.
  std::vector<Protein> proteins_;
  std::vector<Receptor> receptors_;
  /// By species.
  std::vector<Index> protein_of_;
  std::vector<Index> drug_targets_;
  State rest_;
};

}  // namespace kinetrace::sim
