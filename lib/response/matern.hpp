#pragma once
#include <cmath>
#include <numbers>

namespace kinetrace {

/// The correlation of a response with itself so many reaches later: a Matern kernel of order 3/2.
inline double matern(double reaches) {
  const double apart = std::numbers::sqrt3 * std::abs(reaches);
  return (1 + apart) * std::exp(-apart);
}

}  // namespace kinetrace
