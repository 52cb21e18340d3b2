#include "lib/predict/predictor.hpp"

#include <set>

#include "lib/core/tuned.hpp"

namespace kinetrace {

Predictor::Predictor(const CleanHistory& clean, const Experiment& experiment, ModelDraws draws,
                     std::span<const Edge> edges, Workers& workers)
    : experiment_(
          Experiment{.species = experiment.species, .inputs = experiment.inputs, .facts = experiment.facts}),
      curves_(clean),
      exposures_(curves_, experiment_->inputs),
      additive_(curves_, exposures_, edges),
      cycles_share_(BySpecies::Zero(experiment.species)) {
  if (draws.models.empty()) return;
  const CycleAccount& cycles = cycles_.emplace(curves_, experiment_->inputs, std::move(draws), workers);
  const BySpecies tolerated = (tuned::tolerated_free_misfit * curves_.spread).square();
  cycles_share_ = tolerated / (tolerated + cycles.misfit());
}

bool Predictor::is_kinetic() const {
  return (cycles_share_ * curves_.spread.square()).sum() > tuned::kinetic_say * curves_.spread.square().sum();
}

std::vector<Predictor::Expected> Predictor::expect(std::span<const Treatment> treatments,
                                                   std::span<const double> times, Index most_draws) const {
  // Treatments that are run together share their rows, so they are dosed at the same times.
  const auto later = [&](const Treatment& treatment) {
    std::set<double> all;
    for (const Dosing& dosing : treatment) {
      if (dosing.time > curves_.times.front()) all.insert(dosing.time);
    }
    return all;
  };
  constexpr std::size_t most_together = 3 * kernels::waveform_lanes;
  std::vector<Expected> found;
  for (std::size_t first = 0, count = 0; first < treatments.size(); first += count) {
    for (count = 1; count < most_together && first + count < treatments.size(); ++count) {
      if (later(treatments[first + count]) != later(treatments[first])) break;
    }
    expect_together(treatments.subspan(first, count), times, most_draws, found);
  }
  return found;
}

void Predictor::expect_together(std::span<const Treatment> treatments, std::span<const double> times,
                                Index most_draws, std::vector<Expected>& found) const {
  const std::span<const double> knots = curves_.times;
  std::vector<Exposure> exposed;
  std::vector<Exposures::Distances> distances;
  for (const Treatment& treatment : treatments)
    distances.push_back(exposures_.distances(exposed.emplace_back(exposures_.of(treatment))));
  std::vector<Expectation> by_cycles;
  if (cycles_)
    by_cycles = cycles_->expect(treatments, distances, times, std::min(most_draws, cycles_->usual_draws()));

  for (std::size_t asked = 0; asked < treatments.size(); ++asked) {
    Expected& one = found.emplace_back();
    one.measured = exposures_.find(exposed[asked]) != no_index;
    const float unanchored = one.measured ? 0 : tuned::misfit_left_by_anchors;
    const Expectation added = additive_.expect(exposed[asked], distances[asked]);
    one.mean = at_times(added.mean, knots, times);
    one.variance = at_times(added.variance, knots, times);
    for (Eigen::Index row = 0; cycles_ && row < one.mean.rows(); ++row) {
      const BySpecies apart = by_cycles[asked].mean.row(row) - one.mean.row(row);
      one.mean.row(row) += cycles_share_ * apart;
      one.variance.row(row) =
          cycles_share_ * (by_cycles[asked].variance.row(row) + unanchored * cycles_->misfit()) +
          (1 - cycles_share_) * (one.variance.row(row) + cycles_share_ * apart.square());
    }
    const Eigen::ArrayXXf strangeness = exposures_.strangeness(exposed[asked], one.novelty);
    one.variance += at_times(curves_.curve_variance + additive_.variance_of(strangeness), knots, times);
    if (!is_kinetic() && !exposed[asked].blocked.empty())
      one.novelty.unmodelled_inhibitor = exposed[asked].blocked.front().first;

    const double span = knots.back() - knots.front() + 1e-300;
    const bool dosed_late = !treatments[asked].empty() && treatments[asked].back().time >= curves_.last_time;
    for (Eigen::Index row = 0; row < one.mean.rows(); ++row) {
      if (times[row] <= curves_.last_time + 1e-6 * span) continue;
      one.novelty.after_last_reading = true;
      const double beyond = dosed_late && times[row] > treatments[asked].back().time
                                ? 1
                                : std::min((times[row] - curves_.last_time) / span, 1.0);
      one.variance.row(row) += static_cast<float>(beyond) * curves_.spread.square();
    }
  }
}

}  // namespace kinetrace
