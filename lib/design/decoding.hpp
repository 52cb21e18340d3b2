#pragma once
// Exact recovery of sparse rate equations (Chang, Gray and Tomlin 2014). A dictionary has a row for each
// time point and a column for each candidate term. Targets share it, and are solved one at a time.
#include <cstdint>
#include <optional>
#include <vector>

#include "lib/core/observation.hpp"
#include "lib/kernels/matrix.hpp"

namespace kinetrace {

enum class DecodingMethod : std::uint8_t {
  l2,         ///< the least-squares solution of least norm
  l1,         ///< least L1 norm, on the dictionary as it is
  random,     ///< least L1 norm, after the least coherent of many random transformations
  optimised,  ///< least L1 norm, after the optimised transformation
  sparsest,   ///< the sparsest of the L1 solutions after the optimised and further random transformations
};

struct DecodingOptions {
  DecodingMethod method = DecodingMethod::sparsest;
  /// The sd of the small errors in the rates. Without it, it is estimated if there are rows to spare.
  std::optional<double> noise;
  std::uint64_t seed = 1;
};

struct DecodedTarget {
  /// One for each term.
  std::vector<double> coefficients;
  /// One for each row: the large error that was taken out of its rate, or 0.
  std::vector<double> corruptions;
  double noise = 0;
  /// It has fewer terms than independent rows. Any rates at all can be fitted with as many.
  bool determined = false;
};

struct Decoding {
  std::vector<DecodedTarget> targets;
  /// The largest coherence of two terms, before and after the transformation.
  double coherence = 0;
  double transformed_coherence = 0;
};

/// `rates` has a column for each target; a row whose rate is not finite is left out for that target.
///
/// With more rows than independent terms it decodes in two steps: it finds sparse large errors in what the
/// dictionary cannot express, then solves without them.
Decoding decode(ConstMatrixView dictionary, ConstMatrixView rates, const DecodingOptions& options = {});

}  // namespace kinetrace
