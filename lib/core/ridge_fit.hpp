#pragma once
#include <span>

#include "lib/core/arena.hpp"
#include "lib/core/observation.hpp"
#include "lib/core/ring.hpp"

namespace kinetrace {

/// The sums of products that a regression needs. Its columns are the candidate terms, then the terms that
/// are always in, then the target.
class CrossProducts {
 public:
  /// Adds to `out` the products of one column with every column.
  virtual void add_column(Index column, std::span<double> out) const = 0;
  /// Adds to `out` each column's product with itself.
  virtual void add_squares(std::span<double> out) const = 0;

 protected:
  ~CrossProducts() = default;
};

/// The Bayesian linear regression y = X w + e on a changing set of terms, with e ~ N(0, s), w_t ~ N(0, s /
/// ridge_t) and p(s) ~ 1 / s. It is a partial Cholesky factorisation of X'X + diag(ridge) over all columns,
/// so it also knows what every other term would add. It does not allocate.
class RidgeFit {
 public:
  struct Capacity {
    Index columns = 0;
    /// Terms in the model at once, fixed ones included.
    Index terms = 0;
    /// Columns remembered, so that a term that comes back costs no new cross-products.
    Index remembered = 1;
  };
  RidgeFit(Arena& arena, const Capacity& capacity);

  /// Fits the `fixed` terms alone. `ridge` has a positive entry for each column but the target, and must
  /// outlive the fit, like `products`. `model_error` is added to every residual: terms get no credit for
  /// explaining less than that.
  void start(const CrossProducts& products, std::span<const double> ridge, Index fixed, double rows,
             double model_error = 0);
  void add(Index term);
  void remove(Index position);

  /// The fixed terms, then the others in the order added.
  std::span<const Index> terms() const { return terms_.first(size_); }
  Index fixed() const { return fixed_; }
  double rows() const { return rows_; }
  /// Up to a constant that depends on the number of rows alone.
  double log_evidence() const;
  double noise_variance() const;
  /// Posterior means, one for each of terms().
  void weights(std::span<double> out) const;
  /// The posterior variance of a weighted sum of the weights. Overwrites `sum`.
  double variance_of(std::span<double> sum) const;

  /// What is left of each column's square, ridge included, and of its product with the target.
  std::span<const double> spread() const { return spread_.first(columns_); }
  std::span<const double> match() const { return match_.first(columns_); }
  std::span<const double> ridge() const { return ridge_; }
  double residual() const;
  /// The products of every column with the unit direction that only the term at `position` spans.
  void direction_of(Index position, std::span<double> out) const;

  /// How many columns have been asked of the cross-products since start().
  Index columns_fetched() const { return fetched_; }

 private:
  double* factor_row(Index position) const { return factor_.data() + std::size_t{position} * columns_; }
  void fetch(Index term, double* out);
  const double* remembered_column(Index term);
  void project_out(Index from, Index to, Index term, double* column);
  void finish_row(Index position);
  void deflate(Index from);
  void solve_lower(std::span<double> values) const;

  const CrossProducts* products_ = nullptr;
  std::span<const double> ridge_;
  Index columns_ = 0;
  Index fixed_ = 0;
  Index size_ = 0;
  Index fetched_ = 0;
  double rows_ = 0;
  double least_residual_ = 0;

  std::span<Index> terms_;
  std::span<double> factor_;
  std::span<double> spread_, match_;
  std::span<double> fixed_spread_, fixed_match_;
  std::span<double> per_pivots_, small_;
  std::span<double> memory_;
  Ring<Index> memory_terms_;
};

}  // namespace kinetrace
