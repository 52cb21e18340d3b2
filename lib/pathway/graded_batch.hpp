#pragma once
#include <array>
#include <span>
#include <vector>

#include "lib/pathway/graded_values.hpp"

namespace kinetrace::pathway {

using Lanes = float __attribute__((vector_size(16)));
inline constexpr Index lanes = 4;

inline float total(Lanes four) { return (four[0] + four[1]) + (four[2] + four[3]); }

/// Evaluates the graded model in many cases at once, and differentiates it in reverse. The cases stand in
/// blocks of four that have one time.
class GradedBatch {
 public:
  GradedBatch(const GradedNetwork& network, std::span<const Case> cases);

  /// Where a case stands among a node's activities: its block times `lanes`, plus its lane.
  Index place(Index in_case) const { return places_[in_case]; }
  /// Ends all holds.
  void evaluate(const GradedValues& values);
  const Lanes* activities(Index node) const { return row(activities_, network_.last_step[node]); }
  static float at(const Lanes* blocks, Index place) { return reinterpret_cast<const float*>(blocks)[place]; }
  static float& at(Lanes* blocks, Index place) { return reinterpret_cast<float*>(blocks)[place]; }

  /// Evaluates again with the term's source held at its median at each time, so that the term adds to the
  /// background and carries no signal. Returns the nodes whose activity has changed.
  std::span<const Index> hold(Index term, const GradedValues& values);
  /// Takes back the last hold.
  void release(Index term);

  /// For the caller to add to, after evaluate(): the slopes of some function by a node's activities.
  Lanes* activity_slopes(Index node) { return row(activity_slopes_, network_.last_step[node]); }
  /// Uses those up, and sets the slopes by weights, efficacies and steepness.
  void differentiate(const GradedValues& values, GradedValues& slopes);

 private:
  struct Sums {
    Lanes added, multiplier, inverse_divisor;
  };
  /// The sum that each Term::Kind goes to. The divisor is inverted once it is complete.
  static constexpr std::array<Lanes Sums::*, 3> by_kind = {&Sums::added, &Sums::multiplier,
                                                           &Sums::inverse_divisor};

  template <class Rows>
  auto row(Rows& rows, Index index) const -> decltype(rows.data()) {
    return rows.data() + index * block_times_.size();
  }
  std::span<const Step::Use> open_uses(Index step) const {
    return std::span(open_uses_).subspan(first_use_[step], first_use_[step + 1] - first_use_[step]);
  }
  void evaluate_step(Index step, const GradedValues& values);
  void write_output(Index step, const GradedValues& values);
  std::vector<Lanes> medians_by_time(const Lanes* values) const;
  bool evaluate_again(Index step, const GradedValues& values);
  void differentiate_step(Index step, const GradedValues& values, GradedValues& slopes);

  const GradedNetwork& network_;
  /// Each block's time, and the block at which each time ends.
  std::vector<Index> block_times_, time_ends_;
  std::vector<Index> places_;
  /// The uses of terms whose weight is not 0, by step.
  std::vector<Step::Use> open_uses_;
  std::vector<Index> first_use_;

  /// By slot or step, then block.
  std::vector<Lanes> slots_, slot_slopes_, activities_, activity_slopes_;
  std::vector<Sums> sums_;
  std::vector<Sums> sum_slopes_;
  /// By term, then time.
  std::vector<Lanes> weight_slopes_;

  /// By term, then block; empty unless held.
  std::vector<std::vector<Lanes>> held_;
  /// What the last hold changed, and the activities and outputs that those steps had before.
  std::vector<Index> changed_steps_, changed_nodes_;
  std::vector<Lanes> replaced_;
};

}  // namespace kinetrace::pathway
