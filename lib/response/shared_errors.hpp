#pragma once
// What the series of one condition show by differing from it: errors that all species of a sample or a well
// share, and variation of each series' own.
#include "lib/response/response.hpp"

namespace kinetrace {

struct SharedErrors {
  /// As ResponseFit::without_error() takes them: for each observation of the history, and for each series.
  std::vector<double> of_samples, of_series;
  /// Of the samples' errors, as far as they were found.
  double sample_variance = 0;
};

/// Adds what the response's grid cannot show to the errors that it has found.
SharedErrors find_shared_errors(const ResponseFit& response);

/// The variance, in levels, of how series stray from their condition's curve for longer than one reading.
struct OwnVariation {
  double usual = 0;
  /// In the quarter of the knots where they stray most, so that a long rest does not dilute it.
  double liveliest = 0;
};
OwnVariation own_variation(const ResponseFit& response, const SharedErrors& errors, Index species);

}  // namespace kinetrace
