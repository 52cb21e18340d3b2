#include "lib/design/decoding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/core/random.hpp"
#include "lib/design/coherence.hpp"
#include "lib/design/homotopy.hpp"
#include "tests/support/catch.hpp"

namespace kinetrace {
namespace {

std::vector<double> normal_values(std::size_t count, Random& random) {
  std::vector<double> values(count);
  for (double& value : values) value = random.normal();
  return values;
}

double l1_norm(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += std::abs(value);
  return sum;
}

TEST_CASE("the L1 minimum is the best of all vertices") {
  Random random(GENERATE(range(1, 20)));
  const std::vector<double> a = normal_values(2 * 7, random);
  const std::vector<double> b = normal_values(2, random);
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < 7; ++i)
    for (std::size_t j = 0; j < i; ++j)
      least = std::min(least, (std::abs(b[0] * a[2 * j + 1] - b[1] * a[2 * j]) +
                               std::abs(b[0] * a[2 * i + 1] - b[1] * a[2 * i])) /
                                  std::abs(a[2 * i] * a[2 * j + 1] - a[2 * j] * a[2 * i + 1]));
  CHECK(l1_norm(minimise_l1({a.data(), 7, 2}, b)) == Approx(least).epsilon(1e-9));
}

TEST_CASE("within a tolerance, the L1 minimum meets the conditions for optimality") {
  constexpr std::size_t rows = 20;
  constexpr std::size_t columns = 50;
  Random random(GENERATE(1, 2, 3));
  const std::vector<double> a = normal_values(rows * columns, random);
  std::vector<double> residual = normal_values(rows, random);
  const std::vector<double> x = minimise_l1({a.data(), columns, rows}, residual, 0.1);
  std::vector<double> correlations(columns);
  double squares = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < columns; ++k) residual[row] -= a[k * rows + row] * x[k];
    for (std::size_t k = 0; k < columns; ++k) correlations[k] += a[k * rows + row] * residual[row];
    squares += residual[row] * residual[row];
  }
  CHECK(std::sqrt(squares) == Approx(0.1));
  const double level = std::max(std::ranges::max(correlations), -std::ranges::min(correlations));
  for (std::size_t k = 0; k < columns; ++k)
    if (x[k] != 0) CHECK(correlations[k] == Approx(std::copysign(level, x[k])));
}

/// Chang's three genes. The terms are each gene's level, then its rising and its falling Hill function.
struct ThreeGenes {
  using Equations = std::array<std::array<double, 9>, 3>;
  static constexpr Equations ring{{{-0.3, 0, 0, 0, 1.2, 0, 0, 0, 0},
                                   {0, -0.25, 0, 0, 0, 0, 0, 0, 2.2},
                                   {0, 0, -0.35, 0.9, 0, 0, 0, 0, 0}}};
  static constexpr Equations full{{{-0.25, 0, 0, 0, 1.2, 1.25, 0, 0, 0},
                                   {0, -0.23, 0, 0, 0, 0, 2.8, 0, 2.1},
                                   {0, 0, -0.26, 0, 0, 0, 2.7, 1.8, 0}}};

  /// Five time points of each series, half a time unit apart.
  ThreeGenes(const Equations& given, std::size_t series, Random& random)
      : equations(given), rows(5 * series) {
    std::array<double, 9> terms{};
    std::array<double, 3> rate{};
    for (std::size_t step = 0; step < 50 * rows; ++step) {
      for (std::size_t gene = 0; gene < 3; ++gene) {
        terms[gene] = step % 250 == 0 ? random.uniform(0.2, 2) : terms[gene] + 0.01 * rate[gene];
        terms[6 + gene] = 1 / (1 + std::pow(terms[gene], 4));
        terms[3 + gene] = 1 - terms[6 + gene];
      }
      for (std::size_t gene = 0; gene < 3; ++gene)
        rate[gene] = std::inner_product(terms.begin(), terms.end(), equations[gene].begin(), 0.0);
      if (step % 50 != 0) continue;
      dictionary.insert(dictionary.end(), terms.begin(), terms.end());
      rates.insert(rates.end(), rate.begin(), rate.end());
    }
  }

  Decoding decoded(const DecodingOptions& options = {}) const {
    return decode({dictionary.data(), rows, 9}, {rates.data(), rows, 3}, options);
  }

  double error(const Decoding& decoding) const {
    double largest = 0;
    for (std::size_t index = 0; index < 27; ++index)
      largest = std::max(largest, std::abs(decoding.targets[index / 9].coefficients[index % 9] -
                                           equations[index / 9][index % 9]));
    return largest;
  }

  Equations equations;
  std::size_t rows;
  std::vector<double> dictionary, rates;
};

TEST_CASE("three genes with Hill kinetics are recovered exactly from exact rates") {
  Random random(GENERATE(1, 2, 3));
  const ThreeGenes ring(ThreeGenes::ring, 1, random);
  CHECK(ring.error(ring.decoded()) < 1e-7);
  CHECK(ring.error(ring.decoded({DecodingMethod::l2})) > 0.1);
  const ThreeGenes full(ThreeGenes::full, 2, random);
  CHECK(full.error(full.decoded()) < 1e-7);
}

TEST_CASE("two-step decoding takes out one corrupted gene at each time point") {
  Random random(GENERATE(1, 2, 3));
  const double noise = GENERATE(0.0, 1e-3);
  ThreeGenes genes(GENERATE(ThreeGenes::ring, ThreeGenes::full), 16, random);
  std::vector<double> corruptions(genes.rates.size());
  for (std::size_t row = 0; row < genes.rows; ++row)
    corruptions[3 * row + random.below(3)] = (random.chance(0.5) ? 1 : -1) * random.uniform(0.2, 1);
  for (std::size_t index = 0; index < corruptions.size(); ++index)
    genes.rates[index] += corruptions[index] + noise * random.normal();
  const Decoding decoding = genes.decoded();
  const double margin = 1e-7 + 10 * noise;
  CHECK(genes.error(decoding) < margin);
  for (std::size_t index = 0; index < corruptions.size(); ++index)
    CHECK(decoding.targets[index % 3].corruptions[index / 3] == Approx(corruptions[index]).margin(margin));
}

TEST_CASE("the transformations lower coherence, the optimised one most") {
  Random random(1);
  const ThreeGenes genes(ThreeGenes::ring, 1, random);
  const Decoding mixed = genes.decoded({DecodingMethod::random});
  CHECK(mixed.coherence > 0.99);
  CHECK(mixed.transformed_coherence < mixed.coherence);
  CHECK(genes.decoded({DecodingMethod::optimised}).transformed_coherence <
        std::min(0.9, mixed.transformed_coherence));
}

TEST_CASE("rates that no sparse equation fits are not called determined") {
  Random random(1);
  ThreeGenes genes(ThreeGenes::ring, 1, random);
  for (std::size_t row = 0; row < genes.rows; ++row) genes.rates[3 * row] = random.normal();
  const Decoding decoding = genes.decoded();
  CHECK_FALSE(decoding.targets[0].determined);
  CHECK(decoding.targets[1].determined);
}

TEST_CASE("coherence finds planted copies among many columns, and counts every pair once") {
  constexpr std::size_t rows = 30;
  constexpr std::size_t columns = 150;
  Random random(1);
  std::vector<double> values = normal_values(rows * columns, random);
  const MatrixView samples{values.data(), rows, columns};
  for (std::size_t row = 0; row < rows; ++row) {
    samples(row, 70) = 5 - 2 * samples(row, 3);
    samples(row, 149) = samples(row, 3) + 0.01 * random.normal();
    samples(row, 100) = 1e6 * samples(row, 99);
    samples(row, 10) = row == 2 ? no_value : 0.1;
  }
  const CoherenceSummary summary = summarise_coherence(samples, {.most_pairs = 5});
  CHECK(summary.groups == std::vector<std::vector<Index>>{{3, 70, 149}, {99, 100}});
  CHECK(summary.flat == std::vector<Index>{10});
  CHECK(summary.indistinguishable_pairs == 4);
  CHECK(std::accumulate(summary.histogram.begin(), summary.histogram.end(), std::uint64_t{0}) ==
        149 * 148 / 2);
  REQUIRE(summary.pairs.size() == 5);
  CHECK(summary.pairs[3].coherence > 0.999);
  CHECK(summary.pairs[4].coherence < 0.8);
  // The mean absolute correlation of independent normal columns is about sqrt(2 / (pi (rows - 1))).
  CHECK(summary.mean == Approx(0.149).epsilon(0.05));
}

}  // namespace
}  // namespace kinetrace
