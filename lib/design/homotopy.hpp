#pragma once
#include <span>
#include <vector>

#include "lib/kernels/matrix.hpp"

namespace kinetrace {

/// The x of least L1 norm with |a x - b| <= tolerance, or with the least residual if there is none.
/// `columns` has a row for each column of a.
std::vector<double> minimise_l1(ConstMatrixView columns, std::span<const double> b, double tolerance = 0);

}  // namespace kinetrace
