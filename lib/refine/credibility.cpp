#include "lib/refine/credibility.hpp"

#include "lib/core/moments.hpp"
#include "lib/core/random.hpp"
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

// Against known networks, probabilities under 0.65 proved too low and those above too high, by up to 0.08.
double calibrated(double p) { return p + 0.7 * p * (1 - p) * (1 - p / 0.65); }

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

double Credibility::factor() const {
  const double row_factor = shortfall_factor(rows, rows_needed(static_cast<double>(liveliness.size())));
  return std::min({control_factor(*this), mode_factor(*this), row_factor});
}

double Credibility::probability(const Edge& edge, double prior_odds) const {
  // Some true edges are too weak to show in any data, so evidence cannot clear a likely one altogether.
  constexpr double unseen_share = 0.4;
  const double p = edge.probability +
                   (1 - edge.probability) * unseen_share * std::min(prior_odds / (1 + prior_odds), 0.35);
  // Nor can it speak against an edge from a species that never moves; but such a species is seldom in play.
  const double in_play = liveliness[edge.source] * liveliness[edge.target];
  return calibrated(p * in_play / (1 - p + p * in_play));
}

std::vector<std::string> Credibility::caveats() const {
  std::vector<std::string> sentences;
  if (control_factor(*this) < 0.9) {
    sentences.emplace_back(
        "Regulators shuffled among the series explain much of what the real ones do, so "
        "probabilities are lowered: curves this smooth fit each other by chance.");
  }
  if (mode_factor(*this) < 1) {
    const auto patterns = std::min<long>(modes, std::lround(std::ceil(leading_patterns)));
    sentences.push_back("The " + std::to_string(moving_species) + " species that move mostly follow " +
                        std::to_string(patterns) + (patterns == 1 ? " pattern" : " patterns") +
                        ", so probabilities are lowered: they may all answer a common cause. "
                        "Perturbing single species would tell them apart.");
  }
  return sentences;
}

// With each species scaled by its noise, noise alone gives an R x N matrix no squared singular value much
// above (sqrt(R) + sqrt(N))^2 (Marchenko and Pastur).
void assess_movement(const Courses& courses, const Regulators& regulators,
                     std::span<const double> reading_variances, Credibility& credibility) {
  std::vector<Index> rows;
  for (Index row = 0; row < courses.fitted_rows(); ++row) {
    if (courses.rows()[row].id != History::none) rows.push_back(row);
    if (courses.rows()[row].is_observed_interval()) credibility.rows += courses.rows()[row].weight;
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
    credibility.liveliness.push_back(moments.variance() > 0 ? std::clamp(signal_share / 0.35, 0.05, 1.0)
                                                            : 0.05);
    if (moments.variance() > 4 * noise.mean()) moving.emplace_back(species, moments.mean());
  }
  credibility.moving_species = static_cast<Index>(moving.size());
  Random().shuffle(std::span(moving));
  moving.resize(std::min<std::size_t>(moving.size(), 100));
  if (moving.empty()) return;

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
}

}  // namespace kinetrace
