#pragma once
#include "lib/core/experiment.hpp"
#include "lib/model/cycle.hpp"
#include "lib/model/treatment.hpp"

namespace kinetrace {

/// The signals on which a model is run through some treatments, with the species' signals left at 0.
struct Stage : Signals {
  /// `knots` rise from the time at which all is at rest. Rows lie four to an interval between them, and
  /// closer just after a dosing. They go on to `until`, if that is later. `units` are by source.
  Stage(std::span<const Treatment> treatments, std::span<const double> knots, double until,
        std::span<const SignalUnits> units, std::span<const Input> inputs);

  /// Of each row.
  std::vector<double> times;

 private:
  void lay_out_rows(std::span<const Treatment> treatments, std::span<const double> knots, double until);
  /// In rows `from` to before `to`.
  void block(Index species, Index column, std::size_t from, std::size_t to, double share);
};

/// Whether a new inhibitor is taken to be added beforehand: so it is if all the run's own are.
bool inhibits_beforehand(std::span<const Input> inputs);

}  // namespace kinetrace
