#include "lib/latent/live_filter.hpp"

#include "lib/state/condition.hpp"

namespace kinetrace::latent {
namespace {

std::span<const Index> list_missing(std::span<const double> values, std::span<Index> list) {
  std::size_t count = 0;
  for (Index i = 0; i < values.size(); ++i)
    if (!std::isfinite(values[i])) list[count++] = i;
  return list.first(count);
}

MatrixView zero_matrix(std::span<double> storage, std::size_t rows, std::size_t columns) {
  std::fill_n(storage.begin(), rows * columns, 0.0);
  return {storage.data(), rows, columns};
}

std::size_t most_states(const Shape& shape) { return shape.hidden + 2 * shape.species; }

}  // namespace

LiveFilter::LiveFilter(Arena& arena, const Model& model, Index series)
    : model_(&model), shape_(model.shape), tracks_(arena.take<Track>(series)), now_(take_track(arena)) {
  for (Index s = 0; s < series; ++s) {
    const Track track = take_track(arena);
    if (arena.holds()) tracks_[s] = track;
  }
  const std::size_t seen = shape_.hidden + shape_.species;
  past_ = arena.take<double>(shape_.past());
  missing_storage_ = arena.take<Index>(2 * shape_.species);
  precisions_ = arena.take<double>(shape_.species);
  root_ = arena.take<double>(seen * seen);
  projection_ = arena.take<double>(seen * shape_.species);
  loadings_ = arena.take<double>(seen * most_states(shape_));
  residuals_ = arena.take<double>(shape_.species);
  collapsed_ = arena.take<double>(seen);
  collapsed_innovations_ = arena.take<double>(seen);
  between_ = arena.take<double>(seen * most_states(shape_));
  innovation_covariance_ = arena.take<double>(seen * seen);
  innovations_ = arena.take<double>(shape_.species);
}

LiveFilter::Track LiveFilter::take_track(Arena& arena) const {
  const std::size_t states = most_states(shape_);
  return {no_index, arena.take<double>(states), arena.take<double>(states * states),
          arena.take<double>(shape_.species)};
}

std::span<const double> LiveFilter::step(Index series, std::span<const double> values,
                                         std::span<const double> inputs) noexcept {
  Track& track = tracks_[series];
  const std::span<const double> values_before = track.states == no_index ? std::span<double>{} : track.values;
  write_past(past_, values_before, inputs);
  missing_before_ = list_missing(values_before, missing_storage_);
  missing_ = list_missing(values, missing_storage_.last(shape_.species));
  now_.states = static_cast<Index>(seen_states() + missing_.size());
  predict(track);
  if (collapse() && update(values)) {
    standardise_innovations();
  } else {
    std::ranges::fill(innovations_, no_value);
    now_.states = no_index;
  }
  std::ranges::copy(values, now_.values.begin());
  std::swap(track, now_);
  return innovations_;
}

void LiveFilter::write_loadings(Index species, double* row) const noexcept {
  row = std::copy_n(model_->c().row(species), shape_.hidden, row);
  for (const Index source : missing_before_) *row++ = model_->d()(species, source);
}

void LiveFilter::predict(const Track& before) noexcept {
  fill_matrix(now_.mean(), 0);
  fill_matrix(now_.covariance(), 0);
  kernels::add_product(now_.mean().row_range(0, shape_.hidden), model_->b(), past());
  if (before.states == no_index) {
    const ConstMatrixView root = model_->initial_root.view();
    kernels::add_product_transposed(now_.covariance().block(0, 0, root.rows, root.rows), root, root);
  } else {
    predict_seen(before);
  }
  if (!missing_.empty()) predict_missing();
  kernels::mirror_lower(now_.covariance());
}

/// x moves on by A and by B's columns for the values that were missing; those values carry over.
void LiveFilter::predict_seen(const Track& before) noexcept {
  const std::size_t seen = seen_states();
  const MatrixView transposed = zero_matrix(loadings_, before.states, seen);
  kernels::transpose(transposed.block(0, 0, shape_.hidden, shape_.hidden), model_->a());
  for (std::size_t m = 0; m < missing_before_.size(); ++m) {
    double* row = transposed.row(transposed.rows - missing_before_.size() + m);
    for (std::size_t i = 0; i < shape_.hidden; ++i) row[i] = model_->b()(i, missing_before_[m]);
    row[shape_.hidden + m] = 1;
  }
  const MatrixView between = zero_matrix(between_, seen, before.states);
  kernels::add_transposed_product(now_.mean().row_range(0, seen), transposed, before.mean());
  kernels::add_transposed_product(between, transposed, before.covariance());
  kernels::add_product(now_.covariance().block(0, 0, seen, seen), between, transposed);
  for (std::size_t i = 0; i < shape_.hidden; ++i) now_.covariance()(i, i) += 1;
}

/// The values missing now follow from the rest of the state as readings would.
void LiveFilter::predict_missing() noexcept {
  const std::size_t seen = seen_states();
  const std::size_t count = missing_.size();
  const MatrixView mean = now_.mean();
  const MatrixView covariance = now_.covariance();
  const MatrixView loadings{loadings_.data(), count, seen};
  for (std::size_t m = 0; m < count; ++m) {
    write_loadings(missing_[m], loadings.row(m));
    kernels::add_product(mean.row_range(seen + m, 1), model_->d().row_range(missing_[m], 1), past());
    covariance(seen + m, seen + m) = model_->noise[missing_[m]];
  }
  const MatrixView with_seen = covariance.block(seen, 0, count, seen);
  kernels::add_product(mean.row_range(seen, count), loadings, mean.row_range(0, seen));
  kernels::add_product(with_seen, loadings, covariance.block(0, 0, seen, seen));
  kernels::add_product_transposed(covariance.block(seen, seen, count, count), with_seen, loadings);
}

bool LiveFilter::collapse() noexcept {
  const bool complete = missing_.empty() && missing_before_.empty();
  if (complete && collapsed_for_complete_) return true;
  collapsed_for_complete_ = complete;
  const std::size_t seen = seen_states();
  for (Index i = 0; i < shape_.species; ++i) precisions_[i] = 1 / model_->noise[i];
  for (const Index species : missing_) precisions_[species] = 0;

  const MatrixView loadings{loadings_.data(), shape_.species, seen};
  const MatrixView projection{projection_.data(), seen, shape_.species};
  for (Index i = 0; i < shape_.species; ++i) {
    write_loadings(i, loadings.row(i));
    for (std::size_t j = 0; j < seen; ++j) projection(j, i) = precisions_[i] * loadings(i, j);
  }
  const MatrixView root = zero_matrix(root_, seen, seen);
  kernels::add_product(root, projection, loadings);
  // The readings may not see every direction. This is a reading of each state too vague to matter.
  for (std::size_t j = 0; j < seen; ++j) root(j, j) += 1e-13 * root(j, j) + 1e-30;
  if (!kernels::cholesky(root)) return collapsed_for_complete_ = false;
  clear_above_diagonal(root);
  kernels::solve_lower(root, projection);
  return true;
}

/// Conditions the prediction on the readings. False if a covariance has broken down.
bool LiveFilter::update(std::span<const double> values) noexcept {
  const std::size_t seen = seen_states();
  const ConstMatrixView root{root_.data(), seen, seen};
  const MatrixView residuals{residuals_.data(), shape_.species, 1};
  std::ranges::transform(values, residuals_.begin(),
                         [](double value) { return std::isfinite(value) ? value : 0; });
  kernels::add_product(residuals, model_->d(), past(), -1);
  const MatrixView collapsed = zero_matrix(collapsed_, seen, 1);
  kernels::add_product(collapsed, {projection_.data(), seen, shape_.species}, residuals);
  const MatrixView innovations{collapsed_innovations_.data(), seen, 1};
  copy_matrix(innovations, collapsed);
  kernels::add_transposed_product(innovations, root, now_.mean().row_range(0, seen), -1);

  const MatrixView between = zero_matrix(between_, seen, now_.states);
  const MatrixView covariance = zero_matrix(innovation_covariance_, seen, seen);
  kernels::add_transposed_product(between, root, now_.covariance().row_range(0, seen));
  kernels::add_product(covariance, between.column_range(0, seen), root);
  for (std::size_t j = 0; j < seen; ++j) covariance(j, j) += 1;
  if (!condition_covariance(covariance, between, now_.covariance())) return false;
  condition_means(covariance, between, innovations, now_.mean());
  kernels::mirror_lower(now_.covariance());
  return std::isfinite(kernels::dot(residuals.data, residuals.data, shape_.species) +
                       kernels::dot(innovations.data, innovations.data, seen));
}

// What the state cannot explain is white already; the rest is replaced by its standardised innovations.
void LiveFilter::standardise_innovations() noexcept {
  const ConstMatrixView projection{projection_.data(), seen_states(), shape_.species};
  for (std::size_t i = 0; i < shape_.species; ++i) {
    double value = precisions_[i] * residuals_[i];
    for (std::size_t j = 0; j < projection.rows; ++j)
      value += projection(j, i) * (collapsed_innovations_[j] - collapsed_[j]);
    innovations_[i] = precisions_[i] > 0 ? value / std::sqrt(precisions_[i]) : no_value;
  }
}

}  // namespace kinetrace::latent
