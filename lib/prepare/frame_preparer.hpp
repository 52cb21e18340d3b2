#pragma once
// Preparation for a program that embeds the engine: an instrument's frames in, observations out.
#include <functional>
#include <optional>

#include "lib/core/refusal.hpp"
#include "lib/prepare/preparer.hpp"

namespace kinetrace {

/// In place of a series, for a well that holds only medium.
inline constexpr Index blank_well = no_index;

/// The plan of a plate in which each channel is one species. `series` has each well's series, counted from 0.
/// Wells of one series are averaged, after the median of the blank wells has been subtracted.
Plan plan_of_plate(std::span<const Index> series, Index channels, Index inputs = 0);

/// The first thing that is wrong with it.
Refusal validate(const Plan& plan) noexcept;

/// Screen and Preparer together, behind checks of all that they rely on. It allocates.
class FramePreparer {
 public:
  explicit FramePreparer(Plan plan);
  FramePreparer(const FramePreparer&) = delete;
  FramePreparer& operator=(const FramePreparer&) = delete;

  /// What is wrong with the plan. Then every frame is refused for that reason.
  const Refusal& refusal() const noexcept { return refusal_; }

  /// Takes one group's observations of one moment, which last until it returns.
  using Take = std::function<void(Index group, std::span<const Observation> observations)>;
  /// Calls `take` in order of time. A frame that is refused changes nothing.
  Refusal prepare(const Frame& frame, const Take& take);

  /// How many readings were missing, saturated, out of order and so on.
  Counters counters() const;

 private:
  Plan plan_;
  Refusal refusal_;
  std::optional<Screen> screen_;
  std::optional<Preparer> preparer_;
  std::uint64_t input_changes_ = 0;
};

}  // namespace kinetrace
