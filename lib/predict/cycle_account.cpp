#include "lib/predict/cycle_account.hpp"

#include "lib/core/tuned.hpp"

namespace kinetrace {

CycleAccount::CycleAccount(const MeasuredCurves& curves, std::span<const Input> inputs, ModelDraws draws,
                           Workers& workers)
    : curves_(curves),
      inputs_(inputs),
      draws_(std::move(draws)),
      measured_(std::min<std::size_t>(draws_.models.size(), tuned::predicting_draws)),
      measured_means_(curves.conditions(), curves.blank()),
      misfit_(BySpecies::Zero(curves.species())) {
  const Stage run_before = stage(curves.treatments, curves.times.back());
  if (!workers.run("Running the model", measured_.size(), [&](std::size_t draw, std::size_t) {
        measured_[draw] = run(static_cast<Index>(draw), run_before, curves.times);
      }))
    return;
  for (Index condition = 0; condition < curves.conditions(); ++condition) {
    LevelGrid& mean = measured_means_[condition];
    for (const std::vector<LevelGrid>& draw : measured_)
      mean += draw[condition] / static_cast<float>(usual_draws());
    misfit_ +=
        (mean - curves.fitted[condition]).square().colwise().mean() / static_cast<float>(curves.conditions());
  }
}

Stage CycleAccount::stage(std::span<const Treatment> treatments, double until) const {
  return {treatments, curves_.times, until, draws_.units, inputs_};
}

float CycleAccount::level_of(Index species, float signal) const {
  const SignalUnits& units = draws_.units[species];
  const double amount = units.origin + units.span * std::max<double>(signal, 0.5 * units.lowest);
  return static_cast<float>(curves_.scales[species].level(amount));
}

std::vector<LevelGrid> CycleAccount::run(Index draw, const Stage& stage,
                                         std::span<const double> times) const {
  Signals signals = stage;
  simulate(draws_.models[draw], signals);
  std::vector<LevelGrid> levels;
  LevelGrid rows(std::ssize(stage.times), curves_.species());
  for (std::size_t column = 0; column < stage.conditions; ++column) {
    for (Index species = 0; species < curves_.species(); ++species) {
      for (Eigen::Index row = 0; row < rows.rows(); ++row)
        rows(row, species) = signals.levels[species][row * stage.width + column];
    }
    LevelGrid& found = levels.emplace_back(at_times(rows, stage.times, times));
    for (Index species = 0; species < curves_.species(); ++species) {
      for (float& value : found.col(species)) value = level_of(species, value);
    }
  }
  return levels;
}

std::vector<LevelGrid> CycleAccount::anchor_weights(const LevelGrid& mean,
                                                    const Exposures::Distances& distances) const {
  std::vector<LevelGrid> weights(curves_.conditions(), curves_.blank());
  LevelGrid sums = curves_.blank();
  for (Index condition = 0; condition < curves_.conditions(); ++condition) {
    const BySpecies in_draws = (mean - measured_means_[condition]).square().colwise().mean().sqrt();
    for (Index knot = 0; knot < curves_.knots(); ++knot) {
      const float treated = tuned::stimulus_distance * distances.stimuli(knot, condition) +
                            tuned::inhibitor_distance * distances.inhibitors(knot, condition);
      // Until the treatments part, what comes later does not count.
      const float parted = std::min(1000 * treated, 1.0F);
      weights[condition].row(knot) = (treated + parted * in_draws).unaryExpr(&anchor_weight);
    }
    sums += weights[condition];
  }
  for (LevelGrid& weight : weights) weight /= sums;
  return weights;
}

std::vector<Expectation> CycleAccount::expect(std::span<const Treatment> treatments,
                                              std::span<const Exposures::Distances> distances,
                                              std::span<const double> times, Index draws) const {
  // The knots come first, since that is where the anchors are known.
  std::vector<double> all_times = curves_.times;
  if (!std::ranges::equal(times, curves_.times))
    all_times.insert(all_times.end(), times.begin(), times.end());
  const Stage staged = stage(treatments, std::ranges::max(all_times));
  std::vector<std::vector<LevelGrid>> runs;
  for (Index draw = 0; draw < draws; ++draw) runs.push_back(run(draw, staged, all_times));

  const auto count = static_cast<float>(draws);
  std::vector<Expectation> found;
  for (std::size_t asked = 0; asked < treatments.size(); ++asked) {
    LevelGrid mean = LevelGrid::Zero(std::ssize(all_times), curves_.species());
    for (const std::vector<LevelGrid>& draw : runs) mean += draw[asked] / count;
    const std::vector<LevelGrid> weights = anchor_weights(mean.topRows(curves_.knots()), distances[asked]);
    LevelGrid anchor = curves_.blank();
    for (Index condition = 0; condition < curves_.conditions(); ++condition)
      anchor += weights[condition] * curves_.fitted[condition];
    LevelGrid change = curves_.blank();
    LevelGrid squares = change;
    LevelGrid in_draw;
    for (Index draw = 0; draw < draws; ++draw) {
      in_draw = runs[draw][asked].topRows(curves_.knots());
      for (Index condition = 0; condition < curves_.conditions(); ++condition)
        in_draw -= weights[condition] * measured_[draw][condition];
      change += in_draw / count;
      squares += in_draw.square() / count;
    }
    const LevelGrid correction = anchor + change - mean.topRows(curves_.knots());
    Expectation& one = found.emplace_back(
        Expectation{mean.bottomRows(std::ssize(times)) + at_times(correction, curves_.times, times),
                    at_times((squares - change.square()).max(0), curves_.times, times)});
    for (Eigen::Index row = 0; row < one.mean.rows(); ++row)
      one.mean.row(row) =
          one.mean.row(row).max(curves_.lowest - 0.1F * curves_.spread).min(curves_.highest + curves_.spread);
  }
  return found;
}

}  // namespace kinetrace
