#pragma once
#include <string>
#include <vector>

#include "lib/model/treatment.hpp"

namespace kinetrace {

/// How well conditions were predicted by fits that had not seen them.
struct Validation {
  /// Errors are root mean squares against the mean readings after the first time, in levels: the standard
  /// deviation of each species' transformed readings. The look-up copies from the most similar treatments.
  struct Score {
    /// Set where names are known.
    std::string name;
    double error = 0;
    double look_up_error = 0;
    /// The share of readings inside the 90% interval, widened by their noise.
    double covered = 0;
  };
  Score overall;
  /// Empty if the run has too few conditions to leave one out.
  std::vector<Score> conditions;
  /// One for each of `conditions`.
  std::vector<Treatment> treatments;
  /// One for each species. Its numbers are no_value if it was not read.
  std::vector<Score> species;
};

}  // namespace kinetrace
