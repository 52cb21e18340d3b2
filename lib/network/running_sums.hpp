#pragma once
#include <span>

#include "lib/core/ridge_fit.hpp"
#include "lib/kernels/matrix.hpp"

namespace kinetrace {

/// The cross-products of all targets' regressions.
///
/// A row is the terms that targets share, then `own_columns` for each target, the last of them its value.
/// Every row is added to sums. One in which some target was not measured is also kept, so that this target
/// can take it out again. With too many terms for sums, all rows are kept, and each target adds up its own.
class RunningSums {
 public:
  static constexpr Index own_columns = 3;

  struct Shape {
    Index shared_columns = 0;
    Index targets = 0;
    bool keeps_sums = true;
    /// Beyond this many kept rows, the oldest is forgotten by all targets.
    Index row_capacity = 1;
  };
  RunningSums(Arena& arena, const Shape& shape);

  Index row_width() const { return shape_.shared_columns + own_columns * shape_.targets; }
  void clear();
  /// Multiplies the weight of all earlier rows by `keep`, and adds a row. A target's value is no_value if
  /// it was not measured. The row counts as `count` observations, and is already scaled by its square root.
  void add(std::span<const double> row, double count, double keep);

  /// Multiply-adds for one add().
  std::uint64_t add_cost() const;

  /// One target's view: the shared columns, then its own.
  class Target final : public CrossProducts {
   public:
    Target(const RunningSums& sums, Index target) : sums_(sums), target_(target) {}
    double rows() const;
    void add_column(Index column, std::span<double> out) const override;
    void add_squares(std::span<double> out) const override;
    /// Of two shared columns.
    double product(Index a, Index b) const;
    /// Multiply-adds for one add_column().
    std::uint64_t column_cost() const;

   private:
    /// Calls `use(row, weight)` for each kept row that is part of this view, or with a negative weight is
    /// not.
    template <class Use>
    void for_each_kept(const Use& use) const;
    /// The same as `use(first_row, weights)` for neighbouring rows, which a kernel can add in one pass.
    template <class Use>
    void for_each_stretch(const Use& use) const;
    const double* own_part(const double* row) const {
      return row + sums_.shape_.shared_columns + target_ * own_columns;
    }

    const RunningSums& sums_;
    Index target_;
  };

 private:
  using Word = std::uint32_t;
  static constexpr Index word_bits = 32;
  Index words() const { return (shape_.row_capacity + word_bits - 1) / word_bits; }
  Index kept_rows() const { return static_cast<Index>(row_weights_->size()); }
  double* kept_row(Index place) const { return rows_.data() + std::size_t{place} * row_width(); }
  /// On or below the diagonal.
  const double& gram(Index row, Index column) const;
  MatrixView cross() const {
    return {cross_.data(), std::size_t{own_columns} * shape_.targets, padded(shape_.shared_columns)};
  }
  const double* keep_row(std::span<const double> row, double count);
  void add_to_sums(const double* row, double count, double weight, double keep);

  Shape shape_;
  /// Shared by shared as a packed lower triangle, own by shared, and each target's own by own.
  std::span<double> gram_, cross_, own_;
  std::span<double> padded_row_;
  double summed_count_ = 0;
  /// Until the first add() after clear(), the sums hold what they held before.
  bool summed_ = false;
  /// In a kept row, the own columns of a target that was not measured are zero.
  std::span<double> rows_;
  Ring<double> row_weights_;
  std::span<double> row_counts_;
  /// For each target, one bit for each kept row: whether it must take that row out of the sums or, without
  /// sums, add it.
  std::span<Word> concerns_;
};

}  // namespace kinetrace
