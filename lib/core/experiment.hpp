#pragma once
#include <algorithm>
#include <cstdint>
#include <span>

#include "lib/core/observation.hpp"

namespace kinetrace {

/// Edges start at sources: species 0 .. species - 1, then the inputs.
struct Input {
  enum class Kind : std::uint8_t { stimulus, inhibitor };
  Kind kind = Kind::stimulus;
  /// The species whose effect on others an inhibitor blocks; no_index if its targets are to be inferred.
  Index blocks = no_index;
  /// In place of `blocks`, for an inhibitor of several species. Each stands here once.
  std::span<const Index> blocks_several;
  /// It was added before time 0, so a series that has it starts at rest under it.
  bool beforehand = false;
  /// What is read of its targets is their activity, as with kinases that are estimated from their sites. So
  /// it lowers their own levels, and what they do to others follows from those.
  bool lowers_targets = false;

  /// The species that it is known to block. The span may refer to this object.
  std::span<const Index> targets() const {
    return blocks_several.empty() ? std::span(&blocks, blocks == no_index ? 0U : 1U) : blocks_several;
  }
  bool has_known_targets() const { return !targets().empty(); }
  /// Those whose levels do not show the block.
  std::span<const Index> unseen_targets() const {
    return lowers_targets ? std::span<const Index>() : targets();
  }
};

/// The share of what its targets do to others that an inhibitor at this level blocks.
inline double blocked_share(double level) { return std::clamp(level, 0.0, 1.0); }

/// What is known of a species beforehand.
struct SpeciesFacts {
  /// Species with the same number are sites of one protein, and do not drive each other.
  Index protein = no_index;
  /// It is only read, and drives nothing.
  bool readout = false;
  /// It is a reporter, a density or a loading control, whose inhibition is never suggested.
  bool undruggable = false;
};

/// An edge that is known not to exist. It holds in this direction only, and overrules the prior.
struct ForbiddenEdge {
  Index source = 0;
  Index target = 0;
};

struct PriorEdge {
  Index source = 0;
  Index target = 0;
  /// How much the edge is believed before any data, between 0 and 1.
  double confidence = 0.5;
  /// 1 activates, -1 inhibits, 0 is not known.
  std::int8_t sign = 0;
};

/// One entry of a measurement matrix: the channel reads `weight` times the species, summed over its entries.
struct MeasurementWeight {
  Index channel = 0;
  Index species = 0;
  double weight = 1;
};

/// Something the lab can do to a new series. The actions with one `option` number are done together.
struct Action {
  enum class Kind : std::uint8_t {
    input,    ///< hold input `subject` at `amount`
    inhibit,  ///< block the share `amount` of what species `subject` does to others
    kick,     ///< start with species `subject` raised by `amount` times its resting level
  };
  Index option = 0;
  Kind kind = Kind::input;
  Index subject = 0;
  double amount = 1;
  /// An option costs the sum of its actions' costs.
  double cost = 1;
  /// When it is done.
  double time = 0;
};

/// What suggestions are chosen from.
enum class MenuKind : std::uint8_t {
  inputs,  ///< what the run's own inputs allow, and then inhibitors to obtain
  kick,    ///< starting a series with any species displaced
  listed,  ///< Experiment::menu
};

/// What is measured and what can be done. The engine copies what the spans refer to.
struct Experiment {
  Index species = 0;
  /// The most series that may be interleaved.
  Index series = 1;
  std::span<const Input> inputs;
  std::span<const PriorEdge> prior;

  /// With a measurement matrix, observations hold `channels` values instead of one for each species.
  Index channels = 0;
  std::span<const MeasurementWeight> measurement_matrix;
  /// series x species, row by row, no_value where unknown; or empty.
  std::span<const double> initial_states;

  MenuKind menu_kind = MenuKind::inputs;
  /// Sorted by option, which counts from 0 without gaps.
  std::span<const Action> menu;
  /// How many options of the menu one suggestion may combine.
  Index most_combined = 1;

  /// One for each species, or empty.
  std::span<const SpeciesFacts> facts;
  std::span<const ForbiddenEdge> forbidden;
  /// The batch of each series, counted from 0; or empty.
  std::span<const Index> batches;
};

/// `facts` are an Experiment's. An input is no readout.
inline bool is_readout(std::span<const SpeciesFacts> facts, Index source) {
  return source < facts.size() && facts[source].readout;
}

inline bool can_be_inhibited(std::span<const SpeciesFacts> facts, Index species) {
  return species >= facts.size() || !(facts[species].readout || facts[species].undruggable);
}

/// Whether all that an input is known to block is readouts, through which it cannot act.
inline bool blocks_only_readouts(std::span<const SpeciesFacts> facts, const Input& input) {
  return input.has_known_targets() &&
         std::ranges::all_of(input.targets(), [&](Index species) { return is_readout(facts, species); });
}

/// A capacity left at 0 is chosen from the size of the experiment.
struct Options {
  std::uint64_t seed = 1;
  /// Evidence loses half its weight in this much time; 0 keeps it for ever.
  double half_life = 0;
  /// Observations kept for refine.
  Index history_capacity = 0;
  /// Frames in the window of rolling correlations.
  Index window_frames = 0;
  /// The state covariance is exact up to this many species, and block-diagonal above.
  Index covariance_block = 0;
  /// Couplings by the published pseudo-inverse instead of the regularised default.
  bool pseudo_inverse_couplings = false;
  /// For the responses: what turns readings into log2 if they are logarithms, 0 if they are amounts, -1
  /// if they are differences, and no_value to have that judged.
  double log2_per_unit = no_value;
  /// A change of less than this, in log2, is no response. At 0, precise data would call every species.
  double least_response = 0.1;
};

}  // namespace kinetrace
