#pragma once
#include <compare>

#include "lib/kinetics/measured_signals.hpp"

namespace kinetrace {

/// A source and the direction in which it acts.
struct CycleLink {
  Index source = 0;
  bool activates = true;
  /// It acts through a protein that was not measured.
  bool relayed = false;
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 that an ordering is compared with for a pointer
  auto operator<=>(const CycleLink&) const = default;

  /// Each source has this many links, numbered together.
  static constexpr Index kinds = 4;
  Index number() const { return kinds * source + (relayed ? 2 : 0) + (activates ? 1 : 0); }
  static CycleLink numbered(Index number) { return {number / kinds, number % 2 == 1, number % kinds >= 2}; }
};

/// The prior of a cycle's parameters, as a function from standard normal coordinates to their values.
class CyclePrior {
 public:
  /// The coordinates start with the cycle's own. Each link's follow, its weight first.
  enum Own : Index { background, gain, rate, basal, saturation, own_count };

  CyclePrior(const MeasuredSignals& signals, const Dictionary& dictionary, Index target);

  Index coordinates_of(const CycleLink& link) const;
  Influence influence(const CycleLink& link, const double* coordinates) const;
  /// Sets all but the influences.
  void set_own(const double* coordinates, Cycle& cycle) const;

  /// Background and gain are linear in their coordinates, in the units of the target's signal.
  struct Normal {
    double mean = 0;
    double sd = 1;
  };
  Normal background_prior, gain_prior;

 private:
  LinkFacts facts_of(const CycleLink& link) const;

  const MeasuredSignals& signals_;
  const Dictionary& dictionary_;
};

}  // namespace kinetrace
