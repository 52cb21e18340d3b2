#include "lib/engine/trajectories.hpp"

#include <tuple>

#include "lib/core/moments.hpp"
#include "lib/core/tuned.hpp"
#include "lib/response/condition_levels.hpp"

namespace kinetrace {
namespace {

/// One row of one target, mixed over the draws.
struct MixedRow {
  Moments level;
  /// The push of the hidden force.
  Moments hidden;
  /// What the series of its moment leave unexplained on average, in standard deviations of one series.
  Moments shared;
  double sharing_series = 0;

  /// How clearly something unmeasured pushes, in standard deviations.
  double hidden_score(bool replicates_agree) const {
    // Then the force of one series stands for the brightness of its well, or for what the terms cannot
    // express.
    const double own = replicates_agree ? 0 : hidden.mean() / std::sqrt(hidden.variance() + 1e-30);
    // With many series the slightest misfit would be significant, so it must also be large.
    const double common = shared.mean() * std::sqrt(std::min(sharing_series, 6.0));
    return std::abs(own) > std::abs(common) ? own : common;
  }
};

std::vector<MixedRow> mix_draws(const NetworkFit& fit, Index target, TargetSampler& sampler) {
  const std::span<const Courses::Row> rows = fit.courses().rows();
  std::vector<MixedRow> mixed(rows.size());
  sampler.turn_to(target);
  for (const TargetDraw& draw : fit.draws(target)) {
    const std::span<const Smoothed> smoothed = sampler.smooth(target, draw, rows.size(), true);
    // The weights are estimates too.
    const double estimated = static_cast<double>(draw.parents.size() + Terms::fixed_count + 2);
    const double noise = draw.noise_variance * (1 + estimated / std::max(sampler.noise().rows(), 1.0));
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Smoothed& s = smoothed[row];
      mixed[row].level.mix(s.level, noise * s.variance);
      mixed[row].hidden.mix(s.force, noise * s.force_variance);
      if (rows[row].moment == no_index) continue;
      mixed[row].shared.add(sampler.shared_innovations()[rows[row].moment] / std::sqrt(noise));
      mixed[row].sharing_series = static_cast<double>(fit.courses().rows_at(rows[row].moment).size());
    }
  }
  return mixed;
}

/// Whether each reading has a cell of the response's grid to itself.
bool fits_the_grid(const CleanHistory& clean) {
  const History& history = clean.history();
  const Conditions& conditions = clean.response().conditions();
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    const History::Entry& entry = history.entry(id);
    if (conditions.of_series(entry.series) == no_index ||
        (history.holds(entry.next) && conditions.knot_of(entry.next) == conditions.knot_of(id)))
      return false;
  }
  return conditions.knots() > 2;
}

/// Returns the scale that they are in.
Scale take_condition_levels(const Courses& courses, const ConditionLevels::Posterior& levels,
                            std::span<MixedRow> mixed) {
  const Conditions& conditions = courses.clean().response().conditions();
  for (std::size_t row = 0; row < mixed.size(); ++row) {
    const Index condition = conditions.of_series(courses.rows()[row].series);
    const Index knot = conditions.knot_of(courses.rows()[row].id);
    mixed[row].level = {};
    mixed[row].level.mix(levels.means(condition, knot), levels.variances(condition, knot));
  }
  return levels.scale;
}

/// Stretches over which the hidden force is clearly not zero.
std::vector<HiddenInfluence> hidden_stretches(std::span<const Courses::Row> rows, Index target,
                                              std::span<const MixedRow> mixed, bool replicates_agree) {
  // A run has thousands of rows, and what the terms cannot express reaches 4.9 in the simulator.
  constexpr double peak_score = 5;
  constexpr double edge_score = 2;
  std::vector<HiddenInfluence> found;
  HiddenInfluence open;
  for (std::size_t row = 0; row <= rows.size(); ++row) {
    const bool inside = row < rows.size() && !rows[row].starts();
    const double score = inside ? mixed[row].hidden_score(replicates_agree) : 0;
    if (std::abs(score) < edge_score || score * open.score < 0) {
      if (std::abs(open.score) > peak_score) found.push_back(open);
      open.score = 0;
    }
    if (std::abs(score) < edge_score) continue;
    if (open.score == 0) open = {rows[row].series, target, rows[row - 1].time};
    open.to_time = rows[row].time;
    if (std::abs(score) > std::abs(open.score)) open.score = score;
  }
  return found;
}

}  // namespace

bool add_trajectories(const NetworkFit& fit, bool cycles_fit, History::Id first_state, Workers& workers,
                      Results& results) {
  const Courses& courses = fit.courses();
  const CleanHistory& clean = courses.clean();
  const History& history = clean.raw();
  const std::span<const Courses::Row> rows = courses.rows();
  const Index species = history.species();
  first_state = std::max(first_state, history.begin());
  results.states.resize((history.end() - first_state) * species);
  std::vector<std::vector<HiddenInfluence>> influences(species);
  std::vector<std::vector<Estimate>> outliers(species);
  const bool has_replicates = clean.response().conditions().replicates() > 1;
  const bool replicates_agree = has_replicates && clean.own_share() < tuned::tolerated_own_variation;
  // Steps of very different lengths, with a leap after each treatment, are more than the regression can
  // follow.
  std::optional<ConditionLevels> by_condition;
  if (fits_the_grid(clean) && (replicates_agree || !has_replicates)) by_condition.emplace(clean.response());

  const bool done = workers.run("Smoothing", species, [&](std::size_t task, std::size_t worker) {
    const auto target = static_cast<Index>(task);
    Scale scale = courses.scaling().scales[target];
    std::vector<MixedRow> mixed = mix_draws(fit, target, fit.searcher().sampler(worker));
    if (by_condition) scale = take_condition_levels(courses, by_condition->of(target), mixed);
    const auto as_read = [&](std::size_t row, double amount) {
      return clean.as_read(rows[row].series, target, rows[row].time, amount);
    };
    const auto estimate = [&](std::size_t row) {
      const Cell& cell = history.cells(rows[row].id)[target];
      const double amount = scale.known ? scale.amount(mixed[row].level.mean()) : no_value;
      const double spread = std::sqrt(mixed[row].level.variance()) * scale.amount_per_level(amount);
      double mean = as_read(row, amount);
      const double sd = as_read(row, amount + spread) - mean;
      if (!cell.measured()) mean = std::fmax(mean, cell.reading);
      return Estimate{
          rows[row].series, target, rows[row].time, mean, sd, cell.measured() ? cell.reading : no_value};
    };
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].id >= first_state)
        results.states[(rows[row].id - first_state) * species + target] = estimate(row);
    }
    for (const Index row : fit.draws(target).back().outliers) outliers[target].push_back(estimate(row));
    if (!cycles_fit) influences[target] = hidden_stretches(rows, target, mixed, replicates_agree);
  });

  for (Index target = 0; target < species; ++target) {
    std::ranges::copy(influences[target], std::back_inserter(results.hidden_influences));
    std::ranges::copy(outliers[target], std::back_inserter(results.outliers));
  }
  std::ranges::stable_sort(results.hidden_influences, std::greater{},
                           [](const HiddenInfluence& h) { return std::abs(h.score); });
  constexpr std::size_t most_influences = 1000;
  results.hidden_influences.resize(std::min(results.hidden_influences.size(), most_influences));
  std::ranges::stable_sort(results.outliers, {},
                           [](const Estimate& e) { return std::tuple(e.time, e.series); });
  return done;
}

}  // namespace kinetrace
