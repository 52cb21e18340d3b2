#pragma once
#include "lib/latent/step_density.hpp"
#include "lib/state/smoother.hpp"

namespace kinetrace::latent {

/// A series that counts `weight` times, as in a bootstrap sample.
struct WeightedSeries {
  const Series* series = nullptr;
  double weight = 1;
};

std::vector<WeightedSeries> once_each(std::span<const Series> series);

/// What the E step yields.
struct Expectations {
  double log_likelihood = 0;
  double steps = 0;
  double series = 0;
  /// The lower triangle of the expected outer product of the Layout's vector, summed over all steps.
  Matrix products;
  /// The same of x at each series' first step.
  Matrix first_states;
};

/// The E step: smooths a fixed set of series under one model after another.
///
/// A missing value acts on the next step, so it is estimated along with x: a step's unknowns are x and the
/// values missing there. Series of one length that lack the same values share their covariances.
class Smoother {
 public:
  Smoother(const Shape& shape, std::span<const WeightedSeries> data);

  /// Null if a covariance has broken down. The result lasts until the next call.
  const Expectations* expect(const Model& model);
  /// Roughly the time that expect() takes, in multiplications within a large matrix product.
  double work() const;

 private:
  /// Where an unknown stands in the Layout at its own step, and at the next.
  struct Place {
    Index now = 0;
    Index later = 0;
  };
  /// The series with one length and pattern. Series s has the sample first_sample + t x series + s at step t.
  struct Cohort {
    std::size_t first_sample = 0;
    std::size_t series = 0;
    double weight = 0;
    std::vector<Place> places;
    /// Where each step's places start, and then their number, twice.
    std::vector<Index> starts;

    std::size_t steps() const { return starts.size() - 2; }
    std::size_t sample(std::size_t t) const { return first_sample + t * series; }
    std::span<const Place> unknowns(std::size_t t) const {
      return std::span(places).subspan(starts[t], starts[t + 1] - starts[t]);
    }
  };

  void add_cohort(std::span<const WeightedSeries> members);
  void add_samples(const WeightedSeries& member, std::size_t first, std::size_t spacing);
  void lay_out_chain(const Cohort& cohort);
  void write_state(const Cohort& cohort, std::size_t t, const StepDensity& density);
  bool pass_forward(const Cohort& cohort, const StepDensity& density);
  void smooth_back(const Cohort& cohort);
  void add_covariances(const Cohort& cohort, std::size_t t, ConstMatrixView between);
  void write_means(const Cohort& cohort, std::size_t t);
  void fill_gap(std::size_t sample, std::size_t place, double value);
  void sum_products();

  Shape shape_;
  Layout layout_;
  std::vector<Cohort> cohorts_;
  /// The number of values read, counting the weights.
  double readings_ = 0;
  /// A row in the Layout for each step of each series. The means are linear in (h, g), so a series' weight is
  /// applied by scaling its rows by the weight's root. What is unknown holds its last smoothed mean.
  Matrix samples_;
  /// (h, g) with 0 for what is missing: a column for each sample, and their products.
  Matrix known_;
  Matrix known_products_;

  // Scratch.
  /// Minus the form times (h, g), in the rows of x[t] and x[t-1].
  Matrix pulls_;
  /// This plus its transpose is what the covariances and the missing values' means add to the products.
  Matrix half_products_;
  std::vector<ChainState> chain_;
  std::vector<double> chain_storage_;
  std::vector<double> between_;
  Expectations expected_;
};

}  // namespace kinetrace::latent
