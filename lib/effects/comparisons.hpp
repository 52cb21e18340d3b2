#pragma once
// Which series are compared with which.
#include "lib/effects/responses.hpp"
#include "lib/response/conditions.hpp"

namespace kinetrace {

/// The series that had the same doses over the same knots. Unlike conditions, arms have no limit.
struct Arm {
  std::vector<Index> series;
  /// For each input, and when it was added; no_value if it was not.
  std::vector<double> doses, starts;
  /// Whether any series was read at each knot.
  std::vector<bool> read;
};

/// One arm against its control.
struct ArmComparison {
  Index treatment = 0;
  Index arm = 0;
  /// no_index unless the treatment's control is Control::without.
  Index control = no_index;
  double dose = no_value;
  /// Outside these times another treatment begins, with no control to tell the two apart.
  double from = -HUGE_VAL;
  double until = HUGE_VAL;
  /// The treatment may have acted before the first reading.
  bool acts_before = false;
};

struct Comparisons {
  /// `are_ratios` says that each reading has been divided by its own control.
  Comparisons(const Conditions& conditions, std::span<const Input> inputs, bool are_ratios);

  /// The comparison of an arm that tests an input, or no_index.
  Index find(Index arm, Index input) const;

  /// Of the knots.
  std::vector<double> times;
  std::vector<Arm> arms;
  std::vector<ArmComparison> all;
  std::vector<TestedTreatment> treatments;
  /// For each treatment, its comparisons by rising dose.
  std::vector<std::vector<Index>> by_dose;
};

}  // namespace kinetrace
