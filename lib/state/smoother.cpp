#include "lib/state/smoother.hpp"

namespace kinetrace {

// Integrating out of a precision is the same arithmetic as conditioning a covariance.
bool ChainState::pass_forward(const ChainState& next) const noexcept {
  if (!condition_covariance(precision(), coupling(), next.precision())) return false;
  condition_means(precision(), coupling(), means(), next.means());
  return true;
}

void ChainState::smooth_back(const ChainState& next, MatrixView between) const noexcept {
  for (std::size_t i = 0; i < size(); ++i)
    for (std::size_t j = 0; j < size(); ++j) covariance()(i, j) = i == j ? 1 : 0;
  kernels::solve_lower(precision(), covariance());
  kernels::solve_lower_transposed(precision(), all_.column_range(size(), all_.columns - size()));
  const ConstMatrixView gain = coupling();
  kernels::add_product(means(), gain, next.means());
  fill_matrix(between, 0);
  kernels::add_product(between, gain, next.covariance());
  kernels::add_product_transposed(covariance(), between, gain);
}

}  // namespace kinetrace
