#include "lib/core/ridge_fit.hpp"

#include <algorithm>
#include <cmath>

#include "lib/kernels/rows.hpp"

namespace kinetrace {

RidgeFit::RidgeFit(Arena& arena, const Capacity& capacity)
    : terms_(arena.take<Index>(capacity.terms)),
      factor_(arena.take<double>(std::size_t{capacity.terms} * capacity.columns)),
      spread_(arena.take<double>(capacity.columns)),
      match_(arena.take<double>(capacity.columns)),
      fixed_spread_(arena.take<double>(capacity.columns)),
      fixed_match_(arena.take<double>(capacity.columns)),
      per_pivots_(arena.take<double>(capacity.terms)),
      small_(arena.take<double>(capacity.terms)),
      memory_(arena.take<double>(std::size_t{capacity.remembered} * capacity.columns)),
      memory_terms_(arena, capacity.remembered) {}

void RidgeFit::start(const CrossProducts& products, std::span<const double> ridge, Index fixed, double rows,
                     double model_error) {
  products_ = &products;
  ridge_ = ridge;
  columns_ = static_cast<Index>(ridge.size()) + 1;
  fixed_ = size_ = fixed;
  rows_ = rows;
  fetched_ = 0;
  memory_terms_.clear();

  const Index target = columns_ - 1;
  std::copy(ridge.begin(), ridge.end(), spread_.begin());
  spread_[target] = 0;
  products.add_squares(spread_.first(columns_));
  // Below this share of the target's square, a residual is rounding error.
  least_residual_ = model_error + 1e-12 * spread_[target] + 1e-200;
  fetch(target, match_.data());
  for (Index position = 0; position < fixed; ++position) {
    terms_[position] = target - fixed + position;
    fetch(terms_[position], factor_row(position));
    project_out(0, position, terms_[position], factor_row(position));
    finish_row(position);
  }
  deflate(0);
  std::copy_n(spread_.begin(), columns_, fixed_spread_.begin());
  std::copy_n(match_.begin(), columns_, fixed_match_.begin());
}

void RidgeFit::add(Index term) {
  const Index position = size_++;
  terms_[position] = term;
  std::copy_n(remembered_column(term), columns_, factor_row(position));
  project_out(fixed_, position, term, factor_row(position));
  finish_row(position);
  deflate(position);
}

void RidgeFit::remove(Index position) {
  const Index old_size = size_;
  size_ = position;
  std::copy_n(fixed_spread_.begin(), columns_, spread_.begin());
  std::copy_n(fixed_match_.begin(), columns_, match_.begin());
  deflate(fixed_);
  for (Index later = position + 1; later < old_size; ++later) add(terms_[later]);
}

void RidgeFit::fetch(Index term, double* out) {
  std::fill_n(out, columns_, 0.0);
  products_->add_column(term, {out, columns_});
  if (term < ridge_.size()) out[term] += ridge_[term];
  ++fetched_;
}

const double* RidgeFit::remembered_column(Index term) {
  const auto known = memory_terms_.by_slot();
  if (const auto found = std::ranges::find(known, term); found != known.end()) {
    return memory_.data() + static_cast<std::size_t>(found - known.begin()) * columns_;
  }
  double* column = memory_.data() + memory_terms_.push(term) * columns_;
  fetch(term, column);
  project_out(0, fixed_, term, column);
  return column;
}

void RidgeFit::project_out(Index from, Index to, Index term, double* column) {
  for (Index position = from; position < to; ++position) small_[position] = -factor_row(position)[term];
  kernels::add_rows({factor_row(from), to - from, columns_, columns_}, small_.data() + from, 1, column);
}

void RidgeFit::finish_row(Index position) {
  double* row = factor_row(position);
  const Index term = terms_[position];
  // In exact arithmetic the ridge is always left.
  row[term] = std::max(row[term], ridge_[term]);
  per_pivots_[position] = 1 / std::sqrt(row[term]);
  kernels::scale_row(row, columns_, per_pivots_[position]);
}

void RidgeFit::deflate(Index from) {
  const ConstMatrixView rows{factor_row(from), size_ - from, columns_, columns_};
  for (Index position = from; position < size_; ++position)
    small_[position] = -factor_row(position)[columns_ - 1];
  kernels::add_rows(rows, small_.data() + from, 1, match_.data());
  const double minus_one = -1;
  kernels::add_squared_rows(rows, &minus_one, 0, spread_.data());
}

double RidgeFit::residual() const { return std::max(match_[columns_ - 1], 0.0) + least_residual_; }

double RidgeFit::noise_variance() const { return residual() / std::max(rows_ - 2, 1.0); }

// log p(y) = -1/2 log det(I + X'X / ridge) - rows/2 log residual
double RidgeFit::log_evidence() const {
  double sum = rows_ * std::log(residual());
  for (Index position = 0; position < size_; ++position) {
    const double pivot = factor_row(position)[terms_[position]];
    sum += std::log(pivot * pivot / ridge_[terms_[position]]);
  }
  return -0.5 * sum;
}

// The lower Cholesky factor is L[a][b] = factor_row(b)[terms[a]].
void RidgeFit::solve_lower(std::span<double> values) const {
  const auto first =
      static_cast<Index>(std::ranges::find_if(values, [](double v) { return v != 0; }) - values.begin());
  for (Index b = first; b < size_; ++b) {
    const double* row = factor_row(b);
    values[b] *= per_pivots_[b];
    for (Index a = b + 1; a < size_; ++a) values[a] -= row[terms_[a]] * values[b];
  }
}

void RidgeFit::weights(std::span<double> out) const {
  for (Index b = size_; b-- > 0;) {
    const double* row = factor_row(b);
    double sum = row[columns_ - 1];
    for (Index a = b + 1; a < size_; ++a) sum -= row[terms_[a]] * out[a];
    out[b] = sum * per_pivots_[b];
  }
}

double RidgeFit::variance_of(std::span<double> sum) const {
  solve_lower(sum.first(size_));
  double square = 0;
  for (const double value : sum.first(size_)) square += value * value;
  return square * noise_variance();
}

void RidgeFit::direction_of(Index position, std::span<double> out) const {
  std::ranges::fill(small_, 0.0);
  small_[position] = 1;
  const double per_length = std::sqrt(noise_variance() / variance_of(small_));
  for (Index later = position; later < size_; ++later) small_[later] *= per_length;
  std::fill_n(out.begin(), columns_, 0.0);
  kernels::add_rows({factor_row(position), size_ - position, columns_, columns_}, &small_[position], 1,
                    out.data());
}

}  // namespace kinetrace
