#include "lib/refine/loading_fit.hpp"

#include "lib/core/tuned.hpp"
#include "lib/refine/network_fit.hpp"
#include "lib/response/response.hpp"
#include "lib/response/sample_errors.hpp"

namespace kinetrace {
namespace {

/// What is to be added to each observation's error. Incomplete if cancelled.
std::vector<double> further_sample_errors(const NetworkFit& fit, Workers& workers) {
  const Courses& courses = fit.courses();
  const CleanHistory& clean = courses.clean();
  const History& history = courses.history();
  const std::span<const Courses::Row> rows = courses.rows().first(courses.fitted_rows());
  const std::vector<Index> species = clean.response().witnesses();

  // How much each level rises for a unit of error.
  Eigen::ArrayXXd slopes(rows.size(), species.size());
  for (std::size_t column = 0; column < species.size(); ++column) {
    const Scale& scale = courses.scaling().scales[species[column]];
    for (std::size_t row = 0; row < rows.size(); ++row)
      slopes(row, column) = clean.response().error_slope(
          scale, scale.amount(fit.searcher().regulators().smoothed(species[column])[row]));
  }
  // The inverse of all species' covariance times their misses, or else times what `errors` would add to them.
  const auto weigh = [&](const Eigen::ArrayXd* errors) -> Eigen::ArrayXd {
    Eigen::ArrayXXd pulls = Eigen::ArrayXXd::Zero(slopes.rows(), slopes.cols());
    workers.run("Measuring the loading", species.size(), [&](std::size_t column, std::size_t worker) {
      const Index target = species[column];
      const TargetDraw& draw = fit.draws(target).back();
      TargetSampler& sampler = fit.searcher().sampler(worker);
      sampler.turn_to(target);
      const Eigen::ArrayXd added = errors == nullptr ? Eigen::ArrayXd() : slopes.col(column) * *errors;
      const std::span<const Smoothed> smoothed =
          errors == nullptr ? sampler.smooth(target, draw, rows.size())
                            : sampler.smooth_unpushed(target, draw, {added.data(), rows.size()});
      for (std::size_t row = 0; row < rows.size(); ++row) {
        const Smoothed& one = smoothed[row];
        if (sampler.noise().steps()[row].scale != 0 && one.miss != 0)
          pulls(row, column) =
              slopes(row, column) * one.surprise * one.surprise / (one.miss * draw.noise_variance);
      }
    });
    return pulls.rowwise().sum();
  };

  const double variance = clean.sample_sd() * clean.sample_sd();
  Eigen::ArrayXd pull = weigh(nullptr);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    pull[row] -= clean.sample_error(rows[row].id) / variance;
  }
  const Eigen::ArrayXd found =
      solve_for_errors(pull, variance, [&](const Eigen::ArrayXd& errors) { return weigh(&errors); });
  std::vector<double> further(history.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (std::isfinite(found[row])) further[rows[row].id - history.begin()] = found[row];
  }
  return further;
}

}  // namespace

bool refit_loading(CleanHistory& clean, const Experiment& experiment, const Options& options,
                   Workers& workers) {
  if (clean.sample_sd() <= tuned::least_refitted_loading ||
      clean.own_share() <= tuned::tolerated_own_variation)
    return true;
  for (Index turn = 0; turn < 2; ++turn) {
    const Courses so_far(clean, experiment, options.half_life);
    Effort quick = effort_for(so_far, 0.5);
    quick.starts = 1;
    NetworkFit draft(so_far, experiment, options.seed, quick, workers);
    if (!draft.run()) return false;
    clean.remove_sample_errors(further_sample_errors(draft, workers));
  }
  return true;
}

}  // namespace kinetrace
