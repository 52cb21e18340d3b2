#include "lib/state/compressive_sensing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "lib/kernels/dense.hpp"

namespace kinetrace {
namespace {

/// Variances as shares of the readings' mean square: the noise's at the start, and the least of any.
constexpr double first_noise_share = 1e-3;
constexpr double least_variance_share = 1e-11;
/// Directions in time weaker than this share of the mean are not amplified further.
constexpr double decorrelation_ridge = 1e-2;
/// Readings of one series are not independent, so a test counts no more signals than this.
constexpr double most_independent_signals = 8;
/// Left alone, the noise would be fitted by as many small unknowns as there are channels to spare.
constexpr double noise_favour = 1.5;
constexpr double negligible_share = 1e-5;
constexpr double converged_change = 0.01;
constexpr double most_undetermined_share = 0.05;

MatrixView take_sensing_matrix(Arena& arena, std::size_t rows, std::size_t columns) {
  return {arena.take<double>(rows * columns).data(), rows, columns};
}

void fill_with(MatrixView matrix, double off_diagonal, double diagonal) {
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    std::fill_n(matrix.row(row), matrix.columns, off_diagonal);
    if (row < matrix.columns) matrix(row, row) = diagonal;
  }
}

double inner(const double* a, const double* b, std::size_t count) {
  return std::transform_reduce(a, a + count, b, 0.0);
}

double finite_mean_square(ConstMatrixView values) {
  double sum = 0;
  for (std::size_t row = 0; row < values.rows; ++row)
    for (const double value : std::span(values.row(row), values.columns))
      if (std::isfinite(value)) sum += value * value;
  return sum > 0 ? sum / static_cast<double>(values.rows * values.columns) : 0;
}

}  // namespace

CompressiveSensing::CompressiveSensing(Arena& arena, const SensingMatrix& matrix, Index capacity)
    : matrix_(matrix),
      variances_(arena.take<double>(matrix.columns())),
      information_(arena.take<double>(matrix.columns())),
      power_(arena.take<double>(matrix.columns())),
      full_information_(arena.take<double>(matrix.columns())),
      stands_out_(arena.take<std::uint8_t>(matrix.columns())),
      whitener_(take_sensing_matrix(arena, matrix.channels(), matrix.channels())),
      square_(take_sensing_matrix(arena, matrix.channels(), matrix.channels())),
      other_square_(take_sensing_matrix(arena, matrix.channels(), matrix.channels())),
      whitened_(take_sensing_matrix(arena, capacity, matrix.channels())),
      weights_(take_sensing_matrix(arena, matrix.channels(), capacity)),
      signal_covariance_(take_sensing_matrix(arena, capacity, capacity)),
      column_(arena.take<double>(std::max(matrix.channels(), capacity))) {}

void CompressiveSensing::whiten_column(Index column, double* result) const noexcept {
  std::fill_n(result, matrix_.channels(), 0.0);
  for (const auto& [channel, weight] : matrix_.column(column)) {
    const double* row = whitener_.row(channel);
    for (Index index = channel; index < matrix_.channels(); ++index) result[index] += weight * row[index];
  }
}

bool CompressiveSensing::factorise() noexcept {
  fill_with(square_, 0, 0);
  for (Index column = 0; column < matrix_.columns(); ++column)
    for (const SensingMatrix::Entry& a : matrix_.column(column))
      for (const SensingMatrix::Entry& b : matrix_.column(column))
        square_(a.channel, b.channel) += variances_[column] * a.weight * b.weight;
  if (!kernels::cholesky(square_)) {
    signals_ = 0;
    return false;
  }
  fill_with(other_square_, 0, 1);
  kernels::solve_lower(square_, other_square_);
  kernels::transpose(whitener_, other_square_);
  for (Index column = 0; column < matrix_.columns(); ++column) {
    whiten_column(column, column_.data());
    full_information_[column] = inner(column_.data(), column_.data(), matrix_.channels());
  }
  return true;
}

// `lost` is an orthonormal basis of the whitened directions that missing channels leave unread.
void CompressiveSensing::add_information(ConstMatrixView lost, double count) noexcept {
  for (Index column = 0; column < matrix_.columns(); ++column) {
    double information = full_information_[column];
    if (lost.rows > 0) whiten_column(column, column_.data());
    for (std::size_t row = 0; row < lost.rows; ++row)
      information -= std::pow(inner(lost.row(row), column_.data(), lost.columns), 2);
    information_[column] += count * std::max(information, 0.0);
  }
}

// A missing channel is one with unbounded noise: its direction is projected out of the whitened reading.
void CompressiveSensing::whiten(ConstMatrixView readings) noexcept {
  const Index channels = matrix_.channels();
  std::ranges::fill(information_, 0.0);
  double complete = 0;
  for (std::size_t signal = 0; signal < readings.rows; ++signal) {
    std::size_t missing = 0;
    for (Index channel = 0; channel < channels; ++channel) {
      const bool read = std::isfinite(readings(signal, channel));
      column_[channel] = read ? readings(signal, channel) : 0;
      if (!read) std::copy_n(whitener_.row(channel), channels, other_square_.row(missing++));
    }
    const MatrixView whitened = whitened_.row_range(signal, 1);
    fill_with(whitened, 0, 0);
    kernels::add_product(whitened, {column_.data(), 1, channels}, whitener_);
    complete += missing == 0 ? 1 : 0;
    if (missing == 0) continue;

    const MatrixView lost = other_square_.row_range(0, missing);
    const MatrixView gram = square_.block(0, 0, missing, missing);
    fill_with(gram, 0, 0);
    kernels::add_product_transposed(gram, lost, lost);
    if (missing == channels || !kernels::cholesky(gram)) {
      fill_with(whitened, 0, 0);
      continue;
    }
    kernels::solve_lower(gram, lost);
    const MatrixView along{column_.data(), 1, missing};
    fill_with(along, 0, 0);
    kernels::add_product_transposed(along, whitened, lost);
    kernels::add_product(whitened, along, lost, -1);
    add_information(lost, 1);
  }
  add_information({}, complete);
}

// Time courses are smooth, so a few directions in time hold nearly all their energy, and the weak ones are
// what tells supports apart. This gives all directions a like weight (Zhang and Rao 2011).
void CompressiveSensing::decorrelate_signals(std::size_t signals) noexcept {
  const MatrixView whitened = whitened_.row_range(0, signals);
  const MatrixView covariance = signal_covariance_.block(0, 0, signals, signals);
  fill_with(covariance, 0, decorrelation_ridge * finite_mean_square(whitened) * matrix_.channels());
  kernels::add_product_transposed(covariance, whitened, whitened);
  if (kernels::cholesky(covariance)) kernels::solve_lower(covariance, whitened);
}

void CompressiveSensing::project(std::size_t signals) noexcept {
  const MatrixView weights = weights_.column_range(0, signals);
  fill_with(weights, 0, 0);
  kernels::add_product_transposed(weights, whitener_, whitened_.row_range(0, signals));
}

void CompressiveSensing::measure(ConstMatrixView readings, bool decorrelate) noexcept {
  whiten(readings);
  if (decorrelate) decorrelate_signals(readings.rows);
  project(readings.rows);
  for (Index column = 0; column < matrix_.columns(); ++column) {
    std::fill_n(column_.begin(), readings.rows, 0.0);
    for (const auto& [channel, weight] : matrix_.column(column))
      for (std::size_t signal = 0; signal < readings.rows; ++signal)
        column_[signal] += weight * weights_(channel, signal);
    power_[column] = inner(column_.data(), column_.data(), readings.rows);
  }
  // The likeliest common factor of all variances is found in one step. Decorrelated signals have no scale.
  const double factor = inner(variances_.data(), power_.data(), power_.size()) /
                        inner(variances_.data(), information_.data(), power_.size());
  if (!(factor > 0 && std::isfinite(factor))) return;
  for (Index column = 0; column < matrix_.columns(); ++column) {
    power_[column] /= factor;
    if (decorrelate) continue;
    variances_[column] *= factor;
    information_[column] /= factor;
    power_[column] /= factor;
  }
}

// g <- g power / information (MacKay) has the fixed points of the EM rule and reaches them much sooner.
// Columns that do not stand out are updated as one. Returns how much of the fit has moved.
double CompressiveSensing::update(Index first, Index last) noexcept {
  double pooled_power = 0;
  double pooled_information = 0;
  double moved = 0;
  for (Index column = first; column < last; ++column) {
    if (!(information_[column] > 0)) continue;
    double& variance = variances_[column];
    if (stands_out_[column] != 0) {
      moved += variance * std::abs(power_[column] - information_[column]);
      variance = std::max(variance * power_[column] / information_[column], least_variance_);
    } else {
      pooled_power += variance * power_[column];
      pooled_information += information_[column];
    }
  }
  const double pooled = pooled_information > 0 ? pooled_power / pooled_information : 0;
  for (Index column = first; column < last; ++column)
    if (stands_out_[column] == 0) variances_[column] = std::max(pooled, least_variance_);
  return moved / static_cast<double>(signals_ * matrix_.channels());
}

void CompressiveSensing::rescale_to(double mean_square) noexcept {
  double total = 0;
  for (Index column = 0; column < matrix_.columns(); ++column)
    for (const auto& [channel, weight] : matrix_.column(column))
      total += variances_[column] * weight * weight;
  for (double& variance : variances_)
    variance = std::max(variance * mean_square * matrix_.channels() / total, least_variance_);
}

void CompressiveSensing::learn(ConstMatrixView readings, int most_rounds) noexcept {
  const double energy = finite_mean_square(readings);
  signals_ = energy > 0 && std::isfinite(energy) ? readings.rows : 0;
  least_variance_ = least_variance_share * energy;
  for (Index column = 0; column < matrix_.columns(); ++column) {
    stands_out_[column] = column < matrix_.unknowns() && signals_ > 0 ? 1 : 0;
    variances_[column] = column < matrix_.unknowns() ? energy : first_noise_share * energy;
  }
  if (signals_ == 0 || !factorise()) return;
  for (int round = 0; round < most_rounds; ++round) {
    measure(readings, readings.rows > 1);
    const double moved = update(0, matrix_.unknowns());
    for (double& power : power_.subspan(matrix_.unknowns())) power *= noise_favour;
    update(matrix_.unknowns(), matrix_.columns());
    if (readings.rows > 1) rescale_to(energy);
    if (!factorise() || moved < converged_change) return;
  }
}

// With its own variance left out, a column's least-squares coefficient has the variance 1 / r - g and the
// mean square q / r^2, where r and q are the information and power of one signal. If that mean square is
// `ratio` times what the background would give, the log-likelihood gains (ratio - 1 - ln ratio) / 2 a signal.
void CompressiveSensing::mark_those_standing_out(Index first, Index last) noexcept {
  const auto signals = static_cast<double>(signals_);
  const double needed = 2 * (std::log(last - first) + 2) / std::min(signals, most_independent_signals);
  double background = 0;
  for (Index column = first; column < last; ++column)
    if (stands_out_[column] == 0) background = variances_[column];
  for (Index column = first; column < last; ++column) {
    const double r = information_[column] / signals;
    const double expected = std::max(1 / r - variances_[column], 0.0) + background + least_variance_;
    const double ratio = power_[column] / signals / (r * r) / expected;
    stands_out_[column] = r > 0 && ratio > 1 && ratio - 1 - std::log(ratio) > needed ? 1 : 0;
  }
}

void CompressiveSensing::settle(ConstMatrixView readings, int rounds) noexcept {
  for (int round = 0; round < rounds && signals_ > 0; ++round) {
    signals_ = readings.rows;
    measure(readings, false);
    mark_those_standing_out(0, matrix_.unknowns());
    mark_those_standing_out(matrix_.unknowns(), matrix_.columns());
    update(0, matrix_.unknowns());
    update(matrix_.unknowns(), matrix_.columns());
    factorise();
  }
}

double CompressiveSensing::variance_given(Index unknown, double information) const noexcept {
  return std::max(variances_[unknown] * (1 - variances_[unknown] * information), least_variance_);
}

double CompressiveSensing::solve(std::span<const double> reading, std::span<double> mean,
                                 std::span<double> variance) noexcept {
  const ConstMatrixView row{reading.data(), 1, reading.size()};
  std::ranges::fill(mean, 0.0);
  std::ranges::fill(variance, 0.0);
  if (signals_ == 0) return finite_mean_square(row) > 0 ? std::numeric_limits<double>::infinity() : 0;
  whiten(row);
  project(1);
  for (Index unknown = 0; unknown < matrix_.unknowns(); ++unknown) {
    const double prior = variances_[unknown];
    for (const auto& [channel, weight] : matrix_.column(unknown))
      mean[unknown] += prior * weight * weights_(channel, 0);
    variance[unknown] = variance_given(unknown, information_[unknown]);
  }
  return finite_mean_square(whitened_.row_range(0, 1));
}

void CompressiveSensing::covariance(std::span<const Index> unknowns, MatrixView result,
                                    MatrixView scratch) const noexcept {
  fill_with(result, 0, 0);
  if (signals_ == 0) return;
  for (std::size_t row = 0; row < unknowns.size(); ++row) {
    result(row, row) = variances_[unknowns[row]];
    whiten_column(unknowns[row], scratch.row(row));
    for (double& value : std::span(scratch.row(row), scratch.columns)) value *= result(row, row);
  }
  kernels::add_product_transposed(result, scratch, scratch, -1);
}

Index CompressiveSensing::support() const {
  return static_cast<Index>(std::ranges::count(standing_out(), 1));
}

double CompressiveSensing::undetermined_share() const {
  double prior = 0;
  double determined = 0;
  for (Index unknown = 0; unknown < matrix_.unknowns() && signals_ > 0; ++unknown) {
    prior += variances_[unknown];
    determined += variances_[unknown] * variances_[unknown] * full_information_[unknown];
  }
  return prior > 0 ? 1 - determined / prior : 0;
}

// Naming k unknowns among n takes about k ln(n / k) nats, and each spare equation gives at least about one.
bool CompressiveSensing::trusted() const {
  const std::span<const double> priors = variances_.first(matrix_.unknowns());
  const double negligible = priors.empty() ? 0 : negligible_share * std::ranges::max(priors);
  double found = 0;
  for (Index unknown = 0; unknown < priors.size(); ++unknown)
    found += stands_out(unknown) && priors[unknown] > negligible ? 1 : 0;
  const double spare = (matrix_.channels() - found) * static_cast<double>(signals_);
  return undetermined_share() <= most_undetermined_share &&
         (found == 0 || spare >= found * std::log(matrix_.unknowns() / found));
}

}  // namespace kinetrace
