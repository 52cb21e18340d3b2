#pragma once
#include "lib/core/ridge_fit.hpp"
#include "lib/refine/terms.hpp"

namespace kinetrace {

/// Terms and target after a target's noise has been factored out of them: an ordinary regression.
class Whitened final : public CrossProducts {
 public:
  /// The columns are those of `terms`, which are few, and the target. All their products are taken at once.
  void fill_few(const TargetNoise& noise, const Pushes& terms);

  /// Columns that go in other columns' places; no_index skips one.
  struct Replacements {
    const Pushes& pushes;
    std::span<const Index> places;
  };
  /// The columns are those of `shapes`, those of `others`, and the target. Products are taken when asked for.
  void fill_many(const TargetNoise& noise, const Pushes& shapes, const Replacements& replacements,
                 const Pushes& others);

  /// Lets the rows of each moment share a random effect with this variance. Call it after a fill, as often as
  /// wanted. Returns what it adds to the log determinant of the noise.
  double share_moments(double variance);

  void add_column(Index column, std::span<double> out) const override;
  void add_squares(std::span<double> out) const override;

 private:
  template <class T>
  void sum_moments(const TargetNoise& noise, MatrixSpan<const T> rows);
  ConstMatrixView moment_sums() const {
    return {moment_sums_.data(), moment_counts_.size(), width_, padded(width_)};
  }

  std::size_t width_ = 0;
  std::vector<double> few_, gram_;
  std::vector<float> many_, replacements_;
  ConstFloatView rows_;
  /// Each moment's sum of rows, their count and weight, and the sum's weight in a product.
  std::vector<double> moment_sums_, moment_counts_, moment_weights_, moment_factors_;
  std::vector<Index> row_moments_;
  mutable std::vector<double> coefficients_;
};

}  // namespace kinetrace
