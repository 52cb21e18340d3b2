#include "lib/network/running_sums.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "lib/kernels/outer.hpp"
#include "lib/kernels/rows.hpp"

namespace kinetrace {
namespace {

constexpr Index own_count = RunningSums::own_columns;

}  // namespace

RunningSums::RunningSums(Arena& arena, const Shape& shape)
    : shape_(shape),
      gram_(arena.take<double>(shape.keeps_sums ? kernels::triangle_start(shape.shared_columns) : 0)),
      cross_(arena.take<double>(
          shape.keeps_sums ? std::size_t{own_count} * shape.targets * padded(shape.shared_columns) : 0)),
      own_(arena.take<double>(std::size_t{own_count} * own_count * shape.targets)),
      padded_row_(arena.take<double>(padded(shape.shared_columns))),
      rows_(arena.take<double>(std::size_t{shape.row_capacity} * row_width())),
      row_weights_(arena, shape.row_capacity),
      row_counts_(arena.take<double>(shape.row_capacity)),
      concerns_(arena.take<Word>(std::size_t{shape.targets} * words())) {}

void RunningSums::clear() {
  summed_ = false;
  summed_count_ = 0;
  row_weights_.clear();
  std::ranges::fill(concerns_, 0);
}

void RunningSums::add(std::span<const double> row, double count, double keep) {
  assert(row.size() >= row_width() && keep >= 0 && keep <= 1);
  // Weights this small are nothing, and would soon be subnormal numbers, which are slow.
  const auto fade = [keep](double& weight) { weight = weight * keep < 1e-30 ? 0 : weight * keep; };
  if (keep != 1) std::ranges::for_each(row_weights_.by_slot(), fade);
  if (!shape_.keeps_sums) {
    keep_row(row, count);
    return;
  }
  bool complete = true;
  for (std::size_t value = shape_.shared_columns + own_count - 1; value < row.size(); value += own_count)
    complete &= !std::isnan(row[value]);
  if (!std::exchange(summed_, true)) keep = 0;
  if (!complete && row_weights_->full()) {
    const auto oldest = static_cast<Index>(row_weights_.slot_of(row_weights_->front()));
    add_to_sums(kept_row(oldest), row_counts_[oldest], -row_weights_->front(), std::exchange(keep, 1));
  }
  add_to_sums(complete ? row.data() : keep_row(row, count), count, 1, keep);
}

const double* RunningSums::keep_row(std::span<const double> row, double count) {
  const auto place = static_cast<Index>(row_weights_.push(1));
  std::ranges::copy(row, kept_row(place));
  row_counts_[place] = count;
  double* own = kept_row(place) + shape_.shared_columns;
  for (Index target = 0; target < shape_.targets; ++target, own += own_count) {
    const bool missing = std::isnan(own[own_count - 1]);
    if (missing) std::fill_n(own, own_count, 0.0);
    Word& word = concerns_[std::size_t{target} * words() + place / word_bits];
    const Word bit = Word{1} << (place % word_bits);
    word = missing == shape_.keeps_sums ? word | bit : word & ~bit;
  }
  return kept_row(place);
}

void RunningSums::add_to_sums(const double* row, double count, double weight, double keep) {
  const Index shared = shape_.shared_columns;
  const double* own = row + shared;
  std::copy_n(row, shared, padded_row_.begin());
  kernels::add_outer_triangle(gram_.data(), keep, weight, padded_row_.data(), shared);
  kernels::add_outer(cross(), keep, weight, own, padded_row_.data());
  for (double* sums = own_.data(); own != row + row_width();
       own += own_count, sums += own_count * own_count) {
    const std::array<double, own_count> values{own[0], own[1], own[2]};
#pragma GCC unroll 9
    for (Index entry = 0; entry < own_count * own_count; ++entry)
      sums[entry] = keep * sums[entry] + weight * values[entry / own_count] * values[entry % own_count];
  }
  summed_count_ = keep * summed_count_ + weight * count;
}

const double& RunningSums::gram(Index row, Index column) const {
  return gram_[kernels::triangle_start(row) + column];
}

std::uint64_t RunningSums::add_cost() const { return gram_.size() + cross_.size() + row_width(); }

template <class Use>
void RunningSums::Target::for_each_stretch(const Use& use) const {
  const double sign = sums_.shape_.keeps_sums ? -1 : 1;
  std::array<double, word_bits> weights;
  for (Index word = 0; word < sums_.words(); ++word) {
    // Adding its lowest bit to a word clears the lowest stretch of ones.
    for (Word bits = sums_.concerns_[std::size_t{target_} * sums_.words() + word]; bits != 0;
         bits &= bits + (bits & -bits)) {
      const auto skipped = static_cast<Index>(std::countr_zero(bits));
      const auto count = static_cast<Index>(std::countr_one(bits >> skipped));
      const Index first = word * word_bits + skipped;
      for (Index row = 0; row < count; ++row) weights[row] = sign * sums_.row_weights_.by_slot()[first + row];
      use(first, std::span(weights).first(count));
    }
  }
}

template <class Use>
void RunningSums::Target::for_each_kept(const Use& use) const {
  for_each_stretch([&](Index place, std::span<const double> weights) {
    for (const double weight : weights) use(place++, weight);
  });
}

std::uint64_t RunningSums::Target::column_cost() const {
  // Reading a column of the packed triangle takes as long as this many rows.
  constexpr std::uint64_t strided_read = 8;
  std::uint64_t rows = strided_read;
  for_each_kept([&](Index, double) { rows += 2; });
  return rows * (sums_.shape_.shared_columns + 4 * strided_read);
}

double RunningSums::Target::rows() const {
  double count = sums_.summed_count_;
  for_each_kept([&](Index place, double weight) { count += weight * sums_.row_counts_[place]; });
  return count;
}

void RunningSums::Target::add_column(Index column, std::span<double> out) const {
  const Index shared = sums_.shape_.shared_columns;
  const std::span<double> own_out = out.subspan(shared);
  if (sums_.summed_) {
    const double one = 1;
    const ConstMatrixView cross = sums_.cross().block(target_ * own_count, 0, own_count, shared);
    if (column < shared) {
      kernels::add_rows({&sums_.gram(column, 0), 1, column}, &one, 0, out.data());
      for (Index below = column; below < shared; ++below) out[below] += sums_.gram(below, column);
      for (Index a = 0; a < own_count; ++a) own_out[a] += cross(a, column);
    } else {
      const Index own = column - shared;
      kernels::add_rows(cross.row_range(own, 1), &one, 0, out.data());
      for (Index a = 0; a < own_count; ++a)
        own_out[a] += sums_.own_[(target_ * own_count + own) * own_count + a];
    }
  }
  for_each_stretch([&](Index first, std::span<double> weights) {
    const ConstMatrixView rows{sums_.kept_row(first), weights.size(), shared, sums_.row_width()};
    for (std::size_t row = 0; row < rows.rows; ++row) {
      const double* own = own_part(rows.row(row));
      weights[row] *= column < shared ? rows(row, column) : own[column - shared];
      for (Index a = 0; a < own_count; ++a) own_out[a] += weights[row] * own[a];
    }
    kernels::add_rows(rows, weights.data(), 1, out.data());
  });
}

void RunningSums::Target::add_squares(std::span<double> out) const {
  const Index shared = sums_.shape_.shared_columns;
  const std::span<double> own_out = out.subspan(shared);
  if (sums_.summed_) {
    for (Index column = 0; column < shared; ++column) out[column] += sums_.gram(column, column);
    for (Index a = 0; a < own_count; ++a) own_out[a] += sums_.own_[(target_ * own_count + a) * own_count + a];
  }
  for_each_stretch([&](Index first, std::span<const double> weights) {
    const ConstMatrixView rows{sums_.kept_row(first), weights.size(), shared, sums_.row_width()};
    for (std::size_t row = 0; row < rows.rows; ++row) {
      const double* own = own_part(rows.row(row));
      for (Index a = 0; a < own_count; ++a) own_out[a] += weights[row] * own[a] * own[a];
    }
    kernels::add_squared_rows(rows, weights.data(), 1, out.data());
  });
  // Taking rows out can leave nothing but rounding error, which must not pass for a term's variation.
  for (Index column = 0; sums_.summed_ && column < shared; ++column) {
    out[column] = std::max(out[column], 1e-5 * sums_.gram(column, column));
  }
}

double RunningSums::Target::product(Index a, Index b) const {
  double sum = sums_.summed_ ? sums_.gram(std::max(a, b), std::min(a, b)) : 0;
  for_each_kept([&](Index place, double weight) {
    sum += weight * sums_.kept_row(place)[a] * sums_.kept_row(place)[b];
  });
  return sum;
}

}  // namespace kinetrace
