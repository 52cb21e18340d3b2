#include "lib/latent/expect.hpp"

#include <map>
#include <utility>

namespace kinetrace::latent {
namespace {

/// The positions of a series' missing values, then its length.
std::vector<std::size_t> pattern_of(const Series& series) {
  const std::span<const double> values = series.values.entries();
  std::vector<std::size_t> pattern;
  for (std::size_t i = 0; i < values.size(); ++i)
    if (!std::isfinite(values[i])) pattern.push_back(i);
  pattern.push_back(series.steps());
  return pattern;
}

/// The logarithm of a product, taken only as often as its range demands.
class LogProduct {
 public:
  void multiply(double factor) {
    product_ *= factor;
    if (product_ > 1e100 || product_ < 1e-100) logarithm_ += std::log(std::exchange(product_, 1));
  }
  double logarithm() const { return logarithm_ + std::log(product_); }

 private:
  double product_ = 1;
  double logarithm_ = 0;
};

}  // namespace

std::vector<WeightedSeries> once_each(std::span<const Series> series) {
  std::vector<WeightedSeries> result;
  for (const Series& one : series) result.push_back({&one});
  return result;
}

Smoother::Smoother(const Shape& shape, std::span<const WeightedSeries> data)
    : shape_(shape),
      layout_(shape),
      known_products_(layout_.state, layout_.state),
      half_products_(layout_.size, layout_.size) {
  std::map<std::vector<std::size_t>, std::vector<WeightedSeries>> by_pattern;
  std::size_t samples = 0;
  for (const WeightedSeries& one : data) {
    by_pattern[pattern_of(*one.series)].push_back(one);
    samples += one.series->steps();
  }
  samples_ = Matrix(samples, layout_.size);
  for (const auto& [pattern, members] : by_pattern) add_cohort(members);

  const ConstMatrixView known = samples_.view().column_range(0, layout_.state);
  known_ = Matrix(layout_.state, samples);
  kernels::transpose(known_.view(), known);
  kernels::rank_update(known_products_.view(), known);
  kernels::mirror_lower(known_products_.view());
  pulls_ = Matrix(2 * shape.hidden, samples);
  expected_.products = Matrix(layout_.size, layout_.size);
  expected_.first_states = Matrix(shape.hidden, shape.hidden);
}

void Smoother::add_cohort(std::span<const WeightedSeries> members) {
  const Series& first = *members[0].series;
  Cohort cohort{cohorts_.empty() ? 0 : cohorts_.back().sample(cohorts_.back().steps()), members.size()};
  const auto add_place = [&](std::size_t now, std::size_t later) {
    cohort.places.push_back({static_cast<Index>(now), static_cast<Index>(later)});
  };
  for (std::size_t t = 0; t < first.steps(); ++t) {
    cohort.starts.push_back(static_cast<Index>(cohort.places.size()));
    for (std::size_t k = 0; k < shape_.hidden; ++k) add_place(layout_.state + k, layout_.state_before + k);
    for (std::size_t i = 0; i < shape_.species; ++i)
      if (!std::isfinite(first.values(t, i))) add_place(layout_.readings + i, i);
  }
  cohort.starts.insert(cohort.starts.end(), 2, static_cast<Index>(cohort.places.size()));
  for (std::size_t s = 0; s < members.size(); ++s) {
    add_samples(members[s], cohort.first_sample + s, members.size());
    cohort.weight += members[s].weight;
  }
  expected_.series += cohort.weight;
  expected_.steps += cohort.weight * first.steps();
  readings_ += cohort.weight * (first.steps() * (shape_.species + shape_.hidden) - cohort.places.size());
  cohorts_.push_back(std::move(cohort));
}

void Smoother::add_samples(const WeightedSeries& member, std::size_t first, std::size_t spacing) {
  const Series& series = *member.series;
  const double root = std::sqrt(member.weight);
  for (std::size_t t = 0; t < series.steps(); ++t) {
    const std::span<double> row = samples_.row(first + t * spacing);
    write_past(row.first(shape_.past()), t == 0 ? std::span<const double>{} : series.values.row(t - 1),
               series.inputs.row(t));
    std::ranges::copy(series.values.row(t), row.begin() + layout_.readings);
    for (double& value : row) value = std::isfinite(value) ? root * value : 0;
  }
}

const Expectations* Smoother::expect(const Model& model) {
  const StepDensity density(model);
  double deviance = readings_ * std::log(2 * std::numbers::pi) + expected_.steps * density.log_determinant +
                    expected_.series * density.first_log_determinant;
  for (std::size_t i = 0; i < layout_.state; ++i)
    deviance += kernels::dot(density.form.row(i).data(), known_products_.row(i).data(), layout_.state);
  expected_.log_likelihood = -deviance / 2;

  for (Matrix* sums : {&pulls_, &half_products_, &expected_.first_states}) fill_matrix(sums->view(), 0);
  kernels::add_product(pulls_.view(),
                       density.form.view().block(layout_.state, 0, pulls_.rows(), layout_.state),
                       known_.view(), -1);
  for (const Cohort& cohort : cohorts_) {
    lay_out_chain(cohort);
    if (!pass_forward(cohort, density)) return nullptr;
    smooth_back(cohort);
  }
  sum_products();
  return std::isfinite(expected_.log_likelihood) ? &expected_ : nullptr;
}

/// Also clears the missing values' last means.
void Smoother::lay_out_chain(const Cohort& cohort) {
  std::size_t needed = 0;
  for (std::size_t t = 0; t < cohort.steps(); ++t)
    needed +=
        ChainState::doubles_needed(cohort.unknowns(t).size(), cohort.unknowns(t + 1).size(), cohort.series);
  if (chain_storage_.size() < needed) chain_storage_.resize(needed);
  chain_.clear();
  double* storage = chain_storage_.data();
  for (std::size_t t = 0; t < cohort.steps(); ++t) {
    const std::size_t size = cohort.unknowns(t).size();
    const std::size_t next_size = cohort.unknowns(t + 1).size();
    chain_.emplace_back(storage, size, next_size, cohort.series);
    storage += ChainState::doubles_needed(size, next_size, cohort.series);
    if (between_.size() < size * next_size) between_.resize(size * next_size);
    for (const Place place : cohort.unknowns(t).subspan(shape_.hidden)) {
      for (std::size_t sample = cohort.sample(t); sample < cohort.sample(t + 1); ++sample) {
        samples_(sample, place.now) = 0;
        if (t + 1 < cohort.steps()) samples_(sample + cohort.series, place.later) = 0;
      }
    }
  }
  chain_.emplace_back(storage, 0, 0, cohort.series);
}

/// A step's unknowns stand in the form of that step and, unless it is the last, in that of the next.
void Smoother::write_state(const Cohort& cohort, std::size_t t, const StepDensity& density) {
  const std::span<const Place> unknowns = cohort.unknowns(t);
  const std::span<const Place> next = cohort.unknowns(t + 1);
  const bool is_last = t + 1 == cohort.steps();
  const ChainState& state = chain_[t];
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    const double* now = density.form.row(unknowns[i].now).data();
    const double* later = density.form.row(unknowns[i].later).data();
    double* precision = state.precision().row(i);
    double* coupling = state.coupling().row(i);
    double* pull = state.means().row(i);
    for (std::size_t j = 0; j <= i; ++j)
      precision[j] = now[unknowns[j].now] + (is_last ? 0 : later[unknowns[j].later]);
    for (std::size_t j = 0; j < next.size(); ++j) coupling[j] = -later[next[j].now];
    for (std::size_t s = 0; s < cohort.series; ++s) {
      const std::size_t sample = cohort.sample(t) + s;
      const std::size_t after = sample + cohort.series;
      if (i < shape_.hidden) {
        pull[s] = pulls_(i, sample) + (is_last ? 0 : pulls_(shape_.hidden + i, after));
      } else {
        pull[s] = -kernels::dot(now, samples_.row(sample).data(), layout_.state) -
                  (is_last ? 0 : kernels::dot(later, samples_.row(after).data(), layout_.state));
      }
    }
  }
  for (std::size_t i = 0; i < shape_.hidden && t == 0; ++i)
    for (std::size_t j = 0; j <= i; ++j) state.precision()(i, j) += density.first_form(i, j);
}

bool Smoother::pass_forward(const Cohort& cohort, const StepDensity& density) {
  for (std::size_t t = 0; t < cohort.steps(); ++t) write_state(cohort, t, density);
  LogProduct determinant;
  double squares = 0;
  for (std::size_t t = 0; t < cohort.steps(); ++t) {
    const ChainState& state = chain_[t];
    if (!state.pass_forward(chain_[t + 1])) return false;
    for (std::size_t i = 0; i < state.size(); ++i) {
      const double* z = state.means().row(i);
      determinant.multiply(state.precision()(i, i));
      squares += cohort.series == 1 ? *z * *z : kernels::dot(z, z, cohort.series);
    }
  }
  expected_.log_likelihood += squares / 2 - cohort.weight * determinant.logarithm();
  return true;
}

void Smoother::smooth_back(const Cohort& cohort) {
  for (std::size_t t = cohort.steps(); t-- > 0;) {
    const MatrixView between{between_.data(), chain_[t].size(), chain_[t + 1].size()};
    chain_[t].smooth_back(chain_[t + 1], between);
    add_covariances(cohort, t, between);
    write_means(cohort, t);
  }
  const MatrixView first_states = expected_.first_states.view();
  kernels::rank_update(
      first_states, samples_.view().block(cohort.first_sample, layout_.state, cohort.series, shape_.hidden));
  for (std::size_t i = 0; i < shape_.hidden; ++i)
    for (std::size_t j = 0; j <= i; ++j) first_states(i, j) += cohort.weight * chain_[0].covariance()(i, j);
}

void Smoother::add_covariances(const Cohort& cohort, std::size_t t, ConstMatrixView between) {
  const std::span<const Place> unknowns = cohort.unknowns(t);
  const std::span<const Place> next = cohort.unknowns(t + 1);
  const double weight = cohort.weight;
  const double later_weight = t + 1 == cohort.steps() ? 0 : weight;
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    double* now = half_products_.row(unknowns[i].now).data();
    double* later = half_products_.row(unknowns[i].later).data();
    const double* covariance = chain_[t].covariance().row(i);
    for (std::size_t j = 0; j <= i; ++j) {
      const double part = j == i ? covariance[j] / 2 : covariance[j];
      now[unknowns[j].now] += weight * part;
      later[unknowns[j].later] += later_weight * part;
    }
    for (std::size_t j = 0; j < next.size(); ++j) later[next[j].now] += weight * between(i, j);
  }
}

void Smoother::write_means(const Cohort& cohort, std::size_t t) {
  const std::span<const Place> unknowns = cohort.unknowns(t);
  const ConstMatrixView means = chain_[t].means();
  const auto write = [&](std::size_t first_sample, Index Place::* place) {
    for (std::size_t s = 0; s < cohort.series; ++s) {
      double* states = &samples_(first_sample + s, 0);
      for (std::size_t i = 0; i < shape_.hidden; ++i) states[unknowns[i].*place] = means(i, s);
      for (std::size_t i = shape_.hidden; i < unknowns.size(); ++i)
        fill_gap(first_sample + s, unknowns[i].*place, means(i, s));
    }
  };
  write(cohort.sample(t), &Place::now);
  if (t + 1 < cohort.steps()) write(cohort.sample(t + 1), &Place::later);
}

// (v + z e) (v + z e)' = v v' + z e (v + z e / 2)' + its transpose, for the unit vector e.
void Smoother::fill_gap(std::size_t sample, std::size_t place, double value) {
  samples_(sample, place) = value / 2;
  kernels::add_product(half_products_.view().block(place, 0, 1, layout_.state), {&value, 1, 1},
                       samples_.view().block(sample, 0, 1, layout_.state));
  samples_(sample, place) = value;
}

void Smoother::sum_products() {
  const MatrixView products = expected_.products.view();
  kernels::transpose(products, half_products_.view());
  for (std::size_t i = 0; i < layout_.size; ++i)
    for (std::size_t j = 0; j <= i; ++j)
      products(i, j) += half_products_(i, j) + (i < layout_.state ? known_products_(i, j) : 0);
  const ConstMatrixView states = samples_.view().column_range(layout_.state, 2 * shape_.hidden);
  kernels::add_transposed_product(products.row_range(layout_.state, states.columns), states, samples_.view());
}

double Smoother::work() const {
  constexpr double calls_of_a_step = 3000;
  double work = (4.0 * shape_.hidden + 10) * layout_.size * samples_.rows();
  for (const Cohort& cohort : cohorts_) {
    for (std::size_t t = 0; t < cohort.steps(); ++t) {
      const double size = cohort.unknowns(t).size();
      work += calls_of_a_step + (6 * size + 150) * size * size;
    }
  }
  return work;
}

}  // namespace kinetrace::latent
