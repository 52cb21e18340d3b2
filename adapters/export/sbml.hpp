#pragma once
// A fitted network of cycles as SBML Level 3, with the equations of lib/model/cycle.hpp.
#include <string>
#include <vector>

#include "lib/predict/prediction.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {

/// Letters, digits and underscores, not starting with a digit, and all different.
std::vector<std::string> as_identifiers(std::vector<std::string> names);

struct SbmlModel {
  std::string xml;
  /// Of each source. That of a species holds its amount in the units of the data, and that of an input its
  /// level.
  std::vector<std::string> ids;
  /// How often each input can change: it is dose1_ID from start1_ID on, and so on.
  std::vector<std::size_t> dosings;
  /// What was fitted.
  struct Parameter {
    std::string id;
    double value = 0;
    /// A rate or weight, which may be any positive number. Others are shares and offsets.
    bool is_scale = false;
  };
  std::vector<Parameter> parameters;
};

/// The cells start at rest and untreated.
SbmlModel sbml_model(const FittedModel& fitted, const Names& names);

/// The switch of what began with every series and was not recorded: 1, or 0 for cells that are left at rest.
inline constexpr std::string_view sbml_begun = "experiment_begun";

/// The start of a dosing that is not used.
inline constexpr double sbml_never = 1e15;

}  // namespace kinetrace
