#include "lib/refine/credibility.hpp"

#include "lib/core/moments.hpp"
#include "lib/core/random.hpp"
#include "lib/core/tuned.hpp"
#include "lib/kernels/dense.hpp"
#include "lib/maxent/eigensystem.hpp"
#include "lib/network/coarsening.hpp"

namespace kinetrace {
namespace {

// The control lacks the true regulators, so even with good data some curve fills their place now and then.
// The check fails as it comes to give as much evidence as the data do.
double control_factor(const Credibility& c) {
  const double ratio = c.control_gain / (c.gain + 10);
  // Where smooth curves leave few independent steps, the sample is also the luckiest of many.
  const double allowed = c.smooth ? 0.3 : 0.65;
  return std::clamp(1 - 2 * (ratio - allowed), 0.2, 1.0);
}

// With far fewer patterns than species, any species can be made from a few others, and so stands in for them.
double mode_factor(const Credibility& c) {
  const double modes_needed = std::min(c.moving_species / 3.0, 3 * std::log(c.moving_species + 1.0));
  return std::min(shortfall_factor(c.modes, modes_needed),
                  shortfall_factor(c.leading_patterns, leading_patterns_needed(c.moving_species)));
}

double leading_patterns_of(ConstMatrixView lower_gram) {
  const auto species = static_cast<double>(lower_gram.rows);
  double squared_correlations = species;
  for (std::size_t a = 0; a < lower_gram.rows; ++a) {
    for (std::size_t b = 0; b < a; ++b)
      squared_correlations +=
          2 * (lower_gram(a, b) / lower_gram(a, a)) * (lower_gram(a, b) / lower_gram(b, b));
  }
  return species * species / squared_correlations;
}

}  // namespace

double Credibility::trust() const {
  const double row_factor = shortfall_factor(rows, rows_needed(species));
  return std::min({control_factor(*this), mode_factor(*this), row_factor});
}

std::vector<std::string> Credibility::caveats() const {
  std::vector<std::string> sentences;
  if (control_factor(*this) < 0.9) {
    sentences.emplace_back(
        "Regulators shuffled among the series explain much of what the real ones do, so "
        "no edge between species can be sure: curves this smooth fit each other by chance.");
  }
  if (mode_factor(*this) < 1) {
    const auto patterns = std::min<long>(modes, std::lround(std::ceil(leading_patterns)));
    sentences.push_back("The " + std::to_string(moving_species) + " species that move mostly follow " +
                        std::to_string(patterns) + (patterns == 1 ? " pattern" : " patterns") +
                        ", so no edge between them can be sure: they may all answer a common cause. "
                        "Perturbing single species would tell them apart.");
  }
  return sentences;
}

// Signs are used, which no gross error can dominate. A pair's correlations in two halves of the rows have no
// chance in common. What all pairs have alike is the business of the loading, and does not count.
double excess_correlation(std::span<const std::vector<double>> series) {
  std::vector<std::array<Moments, 2>> pairs;
  Moments overall;
  std::vector<Moments> of_species(series.size());
  for (std::size_t a = 0; a < series.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      std::array<Moments, 2>& halves = pairs.emplace_back();
      for (std::size_t row = 0; row < series[a].size(); ++row) {
        const double product = series[a][row] * series[b][row];
        if (!std::isnan(product)) halves[row / 16 % 2].add(product > 0 ? 1 : -1);
      }
      for (const Moments& half : halves) {
        for (Moments* all : {&overall, &of_species[a], &of_species[b]}) all->add(half.mean(), half.weight());
      }
    }
  }
  double sum = 0;
  double weights = 1e-100;
  for (std::size_t a = 0, pair = 0; a < series.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      // Removing an estimated loading lowers correlations, most of all those of the species that it relied
      // on.
      const double centre = std::min(of_species[a].mean() + of_species[b].mean() - overall.mean(), 0.0);
      const auto& [one, other] = pairs[pair++];
      sum += one.weight() * other.weight() * (one.mean() - centre) * (other.mean() - centre);
      weights += one.weight() * other.weight();
    }
  }
  return std::numbers::pi / 2 * std::sqrt(std::max(sum - 2 * std::sqrt(weights), 0.0) / weights);
}

// With each species scaled by its noise, noise alone gives an R x N matrix no squared singular value much
// above (sqrt(R) + sqrt(N))^2 (Marchenko and Pastur).
std::vector<float> assess_movement(const Courses& courses, const Regulators& regulators,
                                   std::span<const double> reading_variances, Credibility& credibility) {
  credibility.species = courses.dictionary().species;
  std::vector<float> liveliness;
  std::vector<Index> rows;
  for (Index row = 0; row < courses.fitted_rows(); ++row) {
    rows.push_back(row);
    if (!courses.rows()[row].starts()) credibility.rows += courses.rows()[row].weight;
  }
  credibility.smooth =
      courses.scaling().pace.independent(credibility.rows) < rows_needed(courses.dictionary().species);
  std::vector<std::pair<Index, double>> moving;
  for (Index species = 0; species < reading_variances.size(); ++species) {
    Moments moments;
    Moments noise;
    for (const Index row : rows) {
      const Index replicates = courses.replicates(species)[row];
      if (replicates == 0) continue;
      moments.add(courses.levels(species)[row]);
      noise.add(reading_variances[species] / replicates);
    }
    const double signal_share = 1 - noise.mean() / (moments.variance() + 1e-300);
    liveliness.push_back(moments.variance() > 0
                             ? std::pow(std::clamp(signal_share / tuned::lively_signal_share, 0.15, 1.0), 2)
                             : 0.02);
    if (moments.variance() > 4 * noise.mean()) moving.emplace_back(species, moments.mean());
  }
  credibility.moving_species = static_cast<Index>(moving.size());
  Random().shuffle(std::span(moving));
  moving.resize(std::min<std::size_t>(moving.size(), 100));
  if (moving.empty()) return liveliness;

  std::vector<double> scaled;
  for (const Index row : rows) {
    for (const auto& [species, mean] : moving) {
      const Index replicates = courses.replicates(species)[row];
      const double level = replicates != 0 ? courses.levels(species)[row] : regulators.smoothed(species)[row];
      scaled.push_back((level - mean) *
                       std::sqrt(std::max<Index>(replicates, 1) / reading_variances[species]));
    }
  }
  OnHeap<Eigensystem> eigensystem(moving.size());
  kernels::rank_update(eigensystem->start(moving.size()), {scaled.data(), rows.size(), moving.size()});
  credibility.leading_patterns = leading_patterns_of(eigensystem->matrix());
  while (!eigensystem->done()) eigensystem->advance();
  const double noise_edge = std::pow(std::sqrt(rows.size()) + std::sqrt(moving.size()), 2);
  credibility.modes = static_cast<Index>(
      std::ranges::count_if(eigensystem->values(), [&](double value) { return value > 1.3 * noise_edge; }));
  return liveliness;
}

}  // namespace kinetrace
