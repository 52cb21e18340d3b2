#pragma once
// A layout, understood. It depends on the layout alone, not on which of its samples have been read so far.
#include <map>

#include "adapters/layout/meanings.hpp"

namespace kinetrace {

/// An input's level from each time on.
using Schedule = std::map<double, double>;

struct PlannedSample {
  std::size_t row = 0;
  /// Without its name and plate.
  Sample sample;
  /// By the input's name. Inputs that stay at 0 are left out.
  std::map<std::string, Schedule> inputs;
  /// A baseline that a further series shares.
  bool is_copy = false;

  bool is_in_series() const {
    return sample.role == Sample::Role::measured || sample.role == Sample::Role::vehicle;
  }
};

/// Reads a layout's times in the run's unit.
struct LayoutClock {
  std::string unit;
  /// The unit of a bare number whose header gives none.
  std::string bare_unit;

  double time(std::string_view text, std::string_view header_unit, const std::string& place) const;
};

struct LayoutPlan {
  const Layout& layout;
  Meanings meanings;
  LayoutClock clock;
  /// One for each row, and then the copies.
  std::vector<PlannedSample> samples;
  std::vector<std::string> inputs;
  std::vector<std::string> notes;
  std::vector<InputUnit> dose_units;

  /// Empty if there is no such column.
  std::string_view value(const PlannedSample& sample, std::optional<std::size_t> column) const {
    return column ? std::string_view(layout.rows[sample.row].values[*column]) : std::string_view();
  }
};

/// The steps, in their order.
void plan_times(LayoutPlan& plan, const RunDescription& description, const LoadOptions& options);
void plan_inputs(LayoutPlan& plan);
void plan_series(LayoutPlan& plan);

}  // namespace kinetrace
