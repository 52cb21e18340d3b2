#include "lib/core/regression.hpp"

#include <bit>

#include "lib/network/running_sums.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/matrices.hpp"

namespace kinetrace::testing {
namespace {

/// Columns held whole: candidates, one fixed term, the target.
class PlainRows final : public CrossProducts {
 public:
  explicit PlainRows(const Dense& rows)
      : gram_(times(transposed(rows), rows)), rows_(static_cast<double>(rows.rows())) {}
  void add_column(Index column, std::span<double> out) const override {
    for (Index other = 0; other < out.size(); ++other) out[other] += gram_(other, column);
  }
  void add_squares(std::span<double> out) const override {
    for (Index column = 0; column < out.size(); ++column) out[column] += gram_(column, column);
  }

  struct Batch {
    Dense weights;
    double log_evidence = 0;
  };
  Batch solve(const std::vector<Index>& terms, double ridge) const {
    const auto size = static_cast<Index>(terms.size());
    const Eigen::Index target = gram_.rows() - 1;
    Dense normal(size, size);
    Dense right(size, 1);
    for (Index a = 0; a < size; ++a) {
      for (Index b = 0; b < size; ++b) normal(a, b) = gram_(terms[a], terms[b]) + (a == b ? ridge : 0);
      right(a, 0) = gram_(terms[a], target);
    }
    Batch batch{solved(normal, right)};
    const double residual = gram_(target, target) - times(transposed(right), batch.weights)(0, 0);
    const auto factors = normal.ldlt();
    for (Index a = 0; a < size; ++a) batch.log_evidence -= 0.5 * std::log(factors.vectorD()(a) / ridge);
    batch.log_evidence -= 0.5 * rows_ * std::log(residual);
    return batch;
  }

 private:
  Dense gram_;
  double rows_;
};

/// Correlated candidates, of which 0 and 2 drive the target.
Dense planted_rows(Random& random, Index rows, Index candidates) {
  Dense values = random_matrix(random, rows, candidates + 2);
  for (Index row = 0; row < rows; ++row) {
    for (Index column = 1; column < candidates; ++column)
      values(row, column) += 0.8 * values(row, column - 1);
    values(row, candidates) = 1;
    values(row, candidates + 1) += 0.7 * values(row, 0) - 0.4 * values(row, 2);
  }
  return values;
}

TEST_CASE("the weights and evidence of a parent set equal a batch calculation, however it was reached") {
  Random random(1);
  constexpr Index candidates = 9;
  const PlainRows rows(planted_rows(random, 40, candidates));
  const std::vector<double> ridge(candidates + 1, 0.7);
  OnHeap<RidgeFit> fit(RidgeFit::Capacity{candidates + 2, candidates + 1, 3});
  fit->start(rows, ridge, 1, 40);
  for (int change = 0; change < 60; ++change) {
    const Index term = random.below(candidates);
    const auto found = std::ranges::find(fit->terms(), term);
    if (found == fit->terms().end()) {
      fit->add(term);
    } else {
      fit->remove(static_cast<Index>(found - fit->terms().begin()));
    }
    const PlainRows::Batch batch = rows.solve({fit->terms().begin(), fit->terms().end()}, 0.7);
    std::vector<double> weights(fit->terms().size());
    fit->weights(weights);
    for (Index slot = 0; slot < weights.size(); ++slot)
      REQUIRE(weights[slot] == Approx(batch.weights(slot, 0)).margin(1e-12));
    REQUIRE(fit->log_evidence() == Approx(batch.log_evidence).epsilon(1e-10));
  }
}

TEST_CASE("probabilities for 8 sources are within 0.02 of full enumeration") {
  // Regular terms of one or two shapes, then two terms of an input.
  const auto [regular, shapes] = GENERATE(std::pair<Index, Index>{8, 1}, std::pair<Index, Index>{3, 2});
  const std::vector<ExtraTerm> extras =
      shapes == 1 ? std::vector<ExtraTerm>{} : std::vector<ExtraTerm>{{.source = 3}, {.source = 3}};
  const std::vector<double> slopes(8, 1);
  const std::vector<float> odds(regular + (shapes - 1), 0.25F);
  const Candidates candidates{regular, shapes, slopes, extras, odds};
  Random random(regular);
  const PlainRows rows(planted_rows(random, 25, 8));

  std::vector<double> exact(odds.size());
  double total = 0;
  for (Index set = 0; set < 256; ++set) {
    std::vector<Index> terms{8};
    Index sources = 0;
    double prior = 1;
    for (Index term = 0; term < 8; ++term) {
      if ((set >> term & 1U) == 0) continue;
      terms.push_back(term);
      const Index source = candidates.describe(term).source;
      prior *=
          (sources >> source & 1U) != 0 ? candidates.further_odds : 0.25 / (source < regular ? shapes : 1);
      sources |= 1U << source;
    }
    const double mass = prior * std::exp(rows.solve(terms, 2).log_evidence);
    total += mass;
    for (Index source = 0; source < exact.size(); ++source) exact[source] += (sources >> source & 1U) * mass;
  }

  OnHeap<Regression> regression(RidgeFit::Capacity{10, ParentSet::capacity + 1, 8}, Index{8});
  const std::vector<double> ridge(9, 2);
  regression->fit().start(rows, ridge, 1, 25);
  ParentSet parents;
  // As many moves as refine averages over at this size.
  const auto found = regression->search(candidates, parents, 100, 70000, random);
  for (Index source = 0; source < exact.size(); ++source)
    CHECK(found[source].probability == Approx(exact[source] / total).margin(0.02));
  CHECK(found[0].weight > 0);
}

TEST_CASE("running sums give each target the products of exactly the rows in which it was measured") {
  constexpr Index shared = 5;
  constexpr Index columns = shared + RunningSums::own_columns;
  const bool keeps_sums = GENERATE(true, false);
  const Index capacity = GENERATE(64, 7);
  OnHeap<RunningSums> sums(RunningSums::Shape{shared, 2, keeps_sums, capacity});
  sums->clear();
  Random random(3);
  Dense rows = random_matrix(random, 50, sums->row_width());
  Dense used(50, columns);
  for (Index row = 0; row < 50; ++row) {
    for (const Index value : {columns - 1, sums->row_width() - 1}) {
      if (random.chance(0.3)) rows(row, value) = no_value;
    }
    sums->add({view(rows).row(row), sums->row_width()}, 1, 0.9);
  }
  double count = 0;
  Index kept_later = 0;
  for (Index row = 50; row-- > 0;) {
    const bool measured = !std::isnan(rows(row, sums->row_width() - 1));
    const bool kept = !keeps_sums || !measured || std::isnan(rows(row, columns - 1));
    const bool forgotten = kept && ++kept_later > capacity;
    const double weight = measured && !forgotten ? std::pow(0.9, 49 - row) : 0;
    count += weight;
    for (Index column = 0; column < columns; ++column) {
      used(row, column) =
          weight == 0
              ? 0
              : std::sqrt(weight) * rows(row, column < shared ? column : column + RunningSums::own_columns);
    }
  }
  const Dense expected = times(transposed(used), used);
  const RunningSums::Target target(*sums, 1);
  CHECK(target.rows() == Approx(count));
  std::vector<double> squares(columns);
  target.add_squares(squares);
  for (Index column = 0; column < columns; ++column) {
    std::vector<double> products(columns);
    target.add_column(column, products);
    for (Index other = 0; other < columns; ++other)
      CHECK(products[other] == Approx(expected(column, other)).margin(1e-12));
    CHECK(squares[column] == Approx(expected(column, column)));
  }
}

}  // namespace
}  // namespace kinetrace::testing
