#include "lib/refine/whitened.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/matrices.hpp"

namespace kinetrace::testing {
namespace {

/// The levels of one uneven series as linear functions of independent unit noises and of the pushes.
struct PlainModel {
  Dense from_noise;
  Dense from_pushes;
};

PlainModel plain_model(const std::vector<Courses::Row>& rows, const Dynamics& dynamics) {
  const auto count = static_cast<Index>(rows.size());
  PlainModel model{Dense::Zero(count, 2 * count), Dense::Zero(count, count)};
  const double force_variance = dynamics.reading_share() * dynamics[Dynamics::force];
  const double one_step = std::exp(-dynamics[Dynamics::decay]);
  std::vector<double> force(2 * std::size_t{count});
  for (Index r = 0; r < count; ++r) {
    const double keep = r == 0 ? 0 : std::pow(one_step, rows[r].interval);
    const double force_keep = r == 0 ? 0 : std::exp(-dynamics[Dynamics::force_decay] * rows[r].interval);
    const double reach = r == 0 ? 1 : (1 - keep) / (1 - one_step);
    for (double& part : force) part *= force_keep;
    force[count + r] = std::sqrt(force_variance * (1 - force_keep * force_keep));
    for (Index c = 0; c < 2 * count; ++c)
      model.from_noise(r, c) = reach * force[c] + (r == 0 ? 0 : keep * model.from_noise(r - 1, c));
    for (Index c = 0; c < r; ++c) model.from_pushes(r, c) = keep * model.from_pushes(r - 1, c);
    model.from_pushes(r, r) = reach;
    const double diffusion = dynamics.reading_share() * dynamics[Dynamics::diffusion] * (1 - keep * keep) /
                             (1 - one_step * one_step);
    model.from_noise(r, r) = std::sqrt(r == 0 ? dynamics[Dynamics::start] : diffusion);
  }
  return model;
}

TEST_CASE("whitening and smoothing a target equal the dense Gaussian calculation") {
  constexpr Index count = 14;
  Random random(5);
  std::vector<Courses::Row> rows(count);
  std::vector<double> levels;
  std::vector<std::uint8_t> replicates;
  for (Index r = 0; r < count; ++r) {
    rows[r].interval = r == 0 ? 0 : random.uniform(0.2, 3);
    levels.push_back(random.normal());
    replicates.push_back(r % 5 == 3 ? 0 : 1 + r % 3);
  }
  const Dynamics dynamics{{-0.7, 0.3, -0.5, -1, 0.4, 0, 0}};
  const PlainModel model = plain_model(rows, dynamics);
  const Dense prior = times(model.from_noise, transposed(model.from_noise));
  Dense pushes = random_matrix(random, count, 1);
  for (Index r = 0; r < count; ++r) pushes(r, 0) = std::round(256 * pushes(r, 0)) / 256;
  const Dense mean = times(model.from_pushes, pushes);

  // A missing reading is one with boundless noise.
  Dense covariance = prior;
  Dense columns(count, 2);
  Dense residual(count, 1);
  for (Index r = 0; r < count; ++r) {
    covariance(r, r) += replicates[r] == 0 ? 1e14 : dynamics.reading_share() / replicates[r];
    columns(r, 0) = mean(r, 0);
    columns(r, 1) = levels[r];
    residual(r, 0) = levels[r] - mean(r, 0);
  }

  TargetNoise noise;
  noise.factorise({rows, 0, levels, replicates, {}, {}}, dynamics);
  Whitened whitened;
  Pushes term{1, std::vector<float>(count * padded(1)), {}};
  for (Index r = 0; r < count; ++r) term.values[r * term.stride()] = pushes(r, 0);
  whitened.fill_few(noise, term);
  whitened.share_moments(1);
  const Dense products = times(transposed(columns), solved(covariance, columns));
  for (Index column = 0; column < 2; ++column) {
    std::vector<double> found(2);
    whitened.add_column(column, found);
    CHECK(found[0] == Approx(products(column, 0)).epsilon(1e-9));
    CHECK(found[1] == Approx(products(column, 1)).epsilon(1e-9));
  }
  double log_determinant = -3 * std::log(1e14);
  const auto factors = covariance.ldlt();
  for (Index r = 0; r < count; ++r) log_determinant += std::log(factors.vectorD()(r));
  CHECK(noise.log_determinant() == Approx(log_determinant).epsilon(1e-9));

  std::vector<Smoothed> smoothed;
  noise.smooth({pushes.data(), count}, smoothed);
  const Dense shift = times(prior, solved(covariance, residual));
  const Dense explained = times(prior, solved(covariance, prior));
  const Dense pulls = times(transposed(model.from_pushes), solved(covariance, residual));
  for (Index r = 0; r < count; ++r) {
    CHECK(smoothed[r].level == Approx(mean(r, 0) + shift(r, 0)).margin(1e-9));
    CHECK(smoothed[r].variance == Approx(prior(r, r) - explained(r, r)).margin(1e-9));
    if (replicates[r] != 0)
      CHECK(smoothed[r].miss == Approx(solved(covariance, residual)(r, 0) /
                                       solved(covariance, Dense::Identity(count, count))(r, r)));
    CHECK(smoothed[r].pull == Approx(pulls(r, 0)).margin(1e-9));
  }
}

/// Alike series of 9 rows that share their moments, with a few readings missing, doubled or set aside.
struct AlikeSeries {
  static constexpr Index length = 9;
  std::vector<Courses::Row> rows;
  std::vector<double> levels, push_variances;
  std::vector<std::uint8_t> replicates;
  std::vector<Index> outliers;

  explicit AlikeSeries(Random& random) {
    for (Index r = 0; r < 12 * length; ++r) {
      rows.push_back({.interval = 0.4 * (r % length),
                      .moment = r % length == 0 ? no_index : r % length - 1,
                      .twin = r < length ? no_index : r - length});
      levels.push_back(random.normal());
      replicates.push_back(random.chance(0.04) ? 2 * random.below(2) : 1);
      push_variances.push_back(random.chance(0.02) ? 0.5 : 0);
      if (random.chance(0.02)) outliers.push_back(r);
    }
  }
  TargetNoise factorised() const {
    TargetNoise noise;
    noise.factorise({rows, length - 1, levels, replicates, outliers, push_variances},
                    {{-0.7, 0.3, -0.5, -1, 0.4, 0, 0}});
    return noise;
  }
};

TEST_CASE("copying gains from a series that was read alike changes no bit") {
  Random random(GENERATE(range(0, 20)));
  AlikeSeries series(random);
  const TargetNoise copied = series.factorised();
  for (Courses::Row& row : series.rows) row.twin = no_index;
  const TargetNoise computed = series.factorised();
  CHECK(std::ranges::equal(copied.innovations(), computed.innovations()));
  CHECK(copied.log_determinant() == computed.log_determinant());
}

TEST_CASE("many terms in single precision have the products that a few have in double") {
  Random random(3);
  const AlikeSeries series(random);
  const TargetNoise noise = series.factorised();
  const std::size_t shape_width = GENERATE(0, 4, 80, 520);
  const std::size_t width = shape_width + GENERATE(2, 3, 4, 5);
  const std::size_t rows = series.rows.size();
  Pushes all{width, std::vector<float>(rows * padded(width)), {}};
  for (std::size_t row = 0; row < rows; ++row)
    std::generate_n(&all.values[row * all.stride()], width, [&] { return random.normal(); });
  const auto columns = [&](std::size_t first, std::size_t count) {
    Pushes part{count, std::vector<float>(rows * padded(count)), {}};
    for (std::size_t row = 0; row < rows; ++row)
      std::copy_n(all.view().row(row) + first, count, part.values.data() + row * part.stride());
    return part;
  };
  Pushes shapes = columns(0, shape_width);
  for (std::size_t row = 0; shape_width > 0 && row < rows; ++row)
    shapes.values[row * shapes.stride() + 1] = 7;
  const std::array<Index, 2> places{no_index, shape_width > 0 ? 1 : no_index};

  Whitened few;
  Whitened many;
  few.fill_few(noise, all);
  many.fill_many(noise, shapes, {columns(0, 2), places}, columns(shape_width, width - shape_width));
  CHECK(many.share_moments(0.3) == few.share_moments(0.3));
  const auto products = [&](const Whitened& whitened, Index column) {
    std::vector<double> found(2 * (width + 1));
    whitened.add_column(column, std::span(found).first(width + 1));
    whitened.add_squares(std::span(found).last(width + 1));
    return found;
  };
  for (const Index column : {Index{1}, static_cast<Index>(width)})
    CHECK_THAT(products(many, column), Catch::Matchers::Approx(products(few, column)).margin(1e-4));
}

}  // namespace
}  // namespace kinetrace::testing
