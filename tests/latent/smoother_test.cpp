#include "tests/latent/planted.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/matrices.hpp"

namespace kinetrace::latent {
namespace {

using testing::Dense;
using testing::dense;
using testing::times;
using testing::transposed;

/// A whole series as one Gaussian. Each variable is a row of coefficients on (1, independent unit shocks).
struct WholeSeries {
  double log_likelihood = 0;
  /// Of the readings, whitened.
  double squares = 0;
  Dense products;

  WholeSeries(const Model& model, const Series& series) {
    const Shape& shape = model.shape;
    const Layout layout(shape);
    const std::size_t shocks = series.steps() * (shape.hidden + shape.species);
    std::vector<Dense> steps;
    Dense read = Dense::Zero(0, 1 + shocks);
    for (std::size_t t = 0, shock = 1; t < series.steps(); ++t) {
      Dense now = Dense::Zero(layout.size, 1 + shocks);
      now(shape.past() - (t == 0 ? 1 : 2), 0) = 1;
      if (t > 0) {
        now.middleRows(0, shape.species) = steps.back().middleRows(layout.readings, shape.species);
        now.middleRows(layout.state_before, shape.hidden) =
            steps.back().middleRows(layout.state, shape.hidden);
        for (std::size_t i = 0; i < shape.inputs; ++i) now(shape.species + i, 0) = series.inputs(t, i);
      }
      const Dense past = now.middleRows(0, shape.past());
      Dense x = times(dense(model.a()), now.middleRows(layout.state_before, shape.hidden)) +
                times(dense(model.b()), past);
      for (std::size_t k = 0; k < shape.hidden; ++k, ++shock)
        for (std::size_t i = 0; i < shape.hidden; ++i)
          x(i, shock) = t == 0 ? model.initial_root(i, k) : i == k;
      Dense g = times(dense(model.c()), x) + times(dense(model.d()), past);
      for (std::size_t i = 0; i < shape.species; ++i) {
        g(i, shock++) = std::sqrt(model.noise[i]);
        if (std::isnan(series.values(t, i))) continue;
        read.conservativeResize(read.rows() + 1, 1 + shocks);
        read.row(read.rows() - 1) = g.row(i);
        read(read.rows() - 1, 0) -= series.values(t, i);
      }
      now.middleRows(layout.state, shape.hidden) = x;
      now.middleRows(layout.readings, shape.species) = g;
      steps.push_back(now);
    }
    condition(read, steps);
  }

  void condition(const Dense& read, const std::vector<Dense>& steps) {
    const auto shocks = read.cols() - 1;
    const Dense loadings = read.rightCols(shocks);
    const Dense covariance = times(loadings, transposed(loadings));
    const Dense explained = times(transposed(read), testing::solved(covariance, read));
    squares = explained(0, 0);
    log_likelihood = -(covariance.ldlt().vectorD().array().log().sum() + explained(0, 0) +
                       read.rows() * std::log(2 * std::numbers::pi)) /
                     2;
    Dense mean = -explained.col(0);
    mean(0, 0) = 1;
    Dense second = Dense::Identity(1 + shocks, 1 + shocks) - explained;
    second.row(0).setZero();
    second.col(0).setZero();
    second += times(mean, transposed(mean));
    products = Dense::Zero(steps[0].rows(), steps[0].rows());
    for (const Dense& step : steps) products += times(step, times(second, transposed(step)));
  }
};

}  // namespace

TEST_CASE(
    "the likelihood, the E step and the innovations equal those of the whole series taken as one Gaussian") {
  const Shape shape{GENERATE(0U, 1U, 5U), 4, GENERATE(0U, 2U)};
  Random random(shape.hidden);
  Model model = planted_model(shape, random);
  for (std::size_t k = 1; k < shape.hidden; ++k)
    model.transition(k, k - 1) = model.initial_root(k, k - 1) = 0.3;
  if (shape.hidden > 1) model.initial_root(1, 1) = GENERATE(-0.5, 0.01);
  std::vector<Series> data = planted_series(model, 3, 5, GENERATE(0.0, 0.3), random);
  data.push_back(planted_series(model, 1, 1, 0, random)[0]);
  std::ranges::fill(data[0].values.row(2), no_value);
  data.push_back(simulate(model, data[0], random));

  std::vector<WeightedSeries> weighted = once_each(data);
  double log_likelihood = 0;
  Dense products = Dense::Zero(Layout(shape).size, Layout(shape).size);
  for (WeightedSeries& one : weighted) {
    one.weight = 1 + random.below(3);
    const WholeSeries whole(model, *one.series);
    log_likelihood += one.weight * whole.log_likelihood;
    products += one.weight * whole.products;
    double squares = 0;
    const Matrix innovations = standardised_innovations(model, {one.series, 1})[0];
    for (const double innovation : innovations.entries())
      if (!std::isnan(innovation)) squares += innovation * innovation;
    CHECK(squares == Approx(whole.squares).epsilon(1e-5));
  }
  Smoother smoother(shape, weighted);
  smoother.expect(random_start(shape, random));
  Expectations expected = *smoother.expect(model);
  kernels::mirror_lower(expected.products.view());
  CHECK(expected.log_likelihood == Approx(log_likelihood).epsilon(1e-10));
  CHECK(testing::distance(dense(expected.products.view()), products) < 1e-9 * products.norm());
}

}  // namespace kinetrace::latent
