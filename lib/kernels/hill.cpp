#include "lib/kernels/hill.hpp"

namespace kinetrace::kernels {

void expand_to_hill_terms(FloatView rows, std::size_t count, const float* __restrict steepness,
                          const float* __restrict means) noexcept {
  for (std::size_t r = 0; r < rows.rows; ++r) {
    float* row = rows.row(r);
    for (std::size_t first = count; first < rows.columns; first += count)
      std::copy_n(row, count, row + first);
    for (std::size_t c = 0; c < rows.columns; ++c) row[c] = hill(steepness[c] * row[c]) - means[c];
  }
}

}  // namespace kinetrace::kernels
