#include "lib/latent/selection.hpp"

#include <string>

namespace kinetrace::latent {
namespace {

Shape shape_for(std::span<const Series> data, std::size_t hidden) {
  return {hidden, data[0].values.columns(), data[0].inputs.columns()};
}

double count_steps(std::span<const WeightedSeries> data) {
  double steps = 0;
  for (const WeightedSeries& one : data) steps += one.series->steps();
  return steps;
}

double final_likelihood(const Fit& result) {
  return result.log_likelihoods.empty() ? -std::numeric_limits<double>::infinity()
                                        : result.log_likelihoods.back();
}

struct Fold {
  std::vector<WeightedSeries> training;
  std::vector<WeightedSeries> scored;
  /// The scored series begin with the training series, whose share is taken off their likelihood.
  bool continues = false;
};

std::vector<Fold> deal_folds(std::span<const Series> data, std::size_t count) {
  std::vector<Fold> folds(std::min(count, data.size()));
  for (std::size_t f = 0; f < folds.size(); ++f)
    for (std::size_t s = 0; s < data.size(); ++s)
      (s % folds.size() == f ? folds[f].scored : folds[f].training).push_back({&data[s]});
  return folds;
}

std::vector<Series> first_three_quarters(std::span<const Series> data) {
  std::vector<Series> beginnings;
  for (const Series& series : data) {
    const std::size_t steps = series.steps() - series.steps() / 4;
    beginnings.push_back(
        {Matrix(series.values.view().row_range(0, steps)), Matrix(series.inputs.view().row_range(0, steps))});
  }
  return beginnings;
}

}  // namespace

std::size_t best_hidden(std::span<const ValidationPoint> curve) {
  return std::ranges::max_element(curve, {}, &ValidationPoint::held_out)->hidden;
}

std::optional<std::vector<ValidationPoint>> cross_validate(std::span<const Series> data,
                                                           const ValidationOptions& options,
                                                           Workers& workers) {
  constexpr std::size_t patience = 4;
  const std::vector<Series> beginnings = data.size() < 3 ? first_three_quarters(data) : std::vector<Series>{};
  const std::vector<Fold> folds = beginnings.empty()
                                      ? deal_folds(data, options.folds)
                                      : std::vector<Fold>{{once_each(beginnings), once_each(data), true}};
  double training_steps = 0;
  double held_out_steps = 0;
  for (const Fold& fold : folds) {
    training_steps += count_steps(fold.training);
    held_out_steps += count_steps(fold.scored) - (fold.continues ? count_steps(fold.training) : 0);
  }

  std::vector<ValidationPoint> curve;
  for (std::size_t hidden = 0;
       hidden <= options.most_hidden && (hidden == 0 || hidden <= best_hidden(curve) + patience); ++hidden) {
    std::vector<ValidationPoint> scores(folds.size());
    const auto score_fold = [&](std::size_t f, std::size_t) {
      Random random(options.seed, f);
      const Fit result =
          fit(random_start(shape_for(data, hidden), random), folds[f].training, options.fit, workers);
      scores[f].training = scores[f].held_out = final_likelihood(result);
      if (result.log_likelihoods.empty()) return;
      scores[f].held_out =
          log_likelihood(result.model, folds[f].scored) - (folds[f].continues ? scores[f].training : 0);
    };
    if (!workers.run("Cross-validating " + std::to_string(hidden) + " hidden states", folds.size(),
                     score_fold))
      return std::nullopt;
    curve.push_back({hidden});
    for (const ValidationPoint& score : scores) {
      curve.back().training += score.training / training_steps;
      curve.back().held_out += score.held_out / std::max(held_out_steps, 1.0);
    }
  }
  return curve;
}

std::optional<Fit> fit_from_random_starts(std::span<const Series> data, std::size_t hidden,
                                          const FitOptions& options, std::uint64_t seed, Workers& workers) {
  std::vector<Fit> fits(random_starts);
  const auto fit_one = [&](std::size_t start, std::size_t) {
    Random random(seed, start);
    fits[start] = fit(random_start(shape_for(data, hidden), random), once_each(data), options, workers);
  };
  if (!workers.run("Fitting", fits.size(), fit_one)) return std::nullopt;
  return std::move(*std::ranges::max_element(fits, {}, final_likelihood));
}

}  // namespace kinetrace::latent
