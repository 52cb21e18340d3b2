#include "lib/predict/additive_account.hpp"

#include <Eigen/Cholesky>
#include <queue>

#include "lib/core/tuned.hpp"

namespace kinetrace {

AdditiveAccount::AdditiveAccount(const MeasuredCurves& curves, const Exposures& exposures,
                                 std::span<const Edge> edges)
    : curves_(curves), exposures_(exposures), targets_(curves.species()) {
  for (const Edge& edge : edges) {
    if (edge.source < curves.species()) targets_[edge.source].emplace_back(edge.target, edge.probability);
  }
  fit_effects();
  measure_inhibitors();
}

// Ridge regression over the conditions, in the form whose size does not grow with the inputs.
void AdditiveAccount::fit_effects() {
  constexpr double ridge = 0.3;
  const Index conditions = curves_.conditions();
  misfit_.setZero(curves_.species());
  Eigen::MatrixXd given(conditions, exposures_.measured(0).inputs.cols());
  Eigen::MatrixXd levels(conditions, curves_.species());
  for (Index knot = 0; knot < curves_.knots(); ++knot) {
    for (Index condition = 0; condition < conditions; ++condition) {
      given.row(condition) = exposures_.measured(condition).inputs.row(knot).cast<double>();
      levels.row(condition) = curves_.fitted[condition].row(knot).cast<double>();
    }
    given.rowwise() -= given.colwise().mean().eval();
    levels.rowwise() -= levels.colwise().mean().eval();
    Eigen::MatrixXd products = given * given.transpose();
    products.diagonal().array() += ridge;
    const Eigen::MatrixXd pulls = Eigen::LLT<Eigen::MatrixXd, Eigen::Upper>(products).solve(levels);
    const Eigen::MatrixXd effects = given.transpose() * pulls;
    effects_.emplace_back(effects.cast<float>());
    misfit_ += ((ridge * pulls).array().square().colwise().mean() / curves_.knots()).cast<float>();
  }
  // Few conditions fit too well to show how far effects fail to add.
  misfit_ += curves_.spread.square() / static_cast<float>(conditions * conditions);
}

void AdditiveAccount::measure_inhibitors() {
  BySpecies squares = BySpecies::Zero(curves_.species());
  float compared = 0;
  for (Index condition = 0; condition < curves_.conditions(); ++condition) {
    const Exposures::Distances distances = exposures_.distances(exposures_.measured(condition));
    for (Index other = 0; other < condition; ++other) {
      if (distances.stimuli(curves_.knots() - 1, other) > 1e-3) continue;
      squares += 0.5F * (curves_.fitted[condition] - curves_.fitted[other]).square().colwise().mean();
      ++compared;
    }
  }
  // Without any, an inhibitor may undo much of all that was seen. A species that no inhibitor has moved yet
  // may be the next one's target.
  inhibitor_variance_ = (squares + 0.5F * curves_.spread.square()) / (compared + 1);
  inhibitor_variance_ = 0.5F * (inhibitor_variance_ + inhibitor_variance_.mean());
}

BySpecies AdditiveAccount::reach(Index source) const {
  BySpecies reached = BySpecies::Zero(curves_.species());
  std::priority_queue<std::pair<float, Index>> open;
  open.emplace(reached[source] = 1, source);
  while (!open.empty()) {
    const auto [probability, from] = open.top();
    open.pop();
    if (probability < reached[from]) continue;
    for (const auto& [to, step] : targets_[from]) {
      if (probability * step > std::max(reached[to], 0.01F))
        open.emplace(reached[to] = probability * step, to);
    }
  }
  reached[source] = 0;
  return reached;
}

BySpecies AdditiveAccount::slopes_against(Index source) const {
  float mean = 0;
  for (const LevelGrid& levels : curves_.fitted)
    mean += levels.col(source).mean() / static_cast<float>(curves_.conditions());
  BySpecies products = BySpecies::Zero(curves_.species());
  for (const LevelGrid& levels : curves_.fitted)
    products += (levels.colwise() * (levels.col(source) - mean)).colwise().mean();
  const auto conditions = static_cast<float>(curves_.conditions());
  return products / (products[source] + conditions * curves_.curve_variance.col(source).mean());
}

Expectation AdditiveAccount::expect(const Exposure& exposure, const Exposures::Distances& distances) const {
  Expectation found{curves_.blank(), curves_.blank()};
  for (Index knot = 0; knot < curves_.knots(); ++knot) {
    const auto stimuli = distances.stimuli.row(knot);
    const auto inhibitors = distances.inhibitors.row(knot);
    BySpecies weights = (stimuli + tuned::additive_inhibitor_distance * inhibitors).unaryExpr(&anchor_weight);
    weights /= weights.sum();
    BySpecies more = exposure.inputs.row(knot);
    for (Index condition = 0; condition < curves_.conditions(); ++condition) {
      found.mean.row(knot) += weights[condition] * curves_.fitted[condition].row(knot);
      more -= weights[condition] * exposures_.measured(condition).inputs.row(knot);
    }
    for (Eigen::Index input = 0; input < more.size(); ++input)
      found.mean.row(knot) += std::clamp(more[input], -1.0F, 1.0F) * effects_[knot].row(input).array();
    found.variance.row(knot) = std::min((stimuli + 0.3F * inhibitors).minCoeff(), 2.0F) * misfit_;
  }

  const LevelGrid uninhibited = found.mean;
  for (const auto& [source, shares] : exposure.blocked) {
    const BySpecies follows = reach(source) * slopes_against(source);
    for (Index knot = 0; knot < curves_.knots(); ++knot) {
      const float activity = std::max(uninhibited(knot, source) - curves_.lowest[source], 0.0F) +
                             tuned::resting_activity * curves_.spread[source];
      found.mean.row(knot) -= shares[knot] * activity * follows;
      found.variance.row(knot) += tuned::new_inhibitor_variance * shares[knot] * inhibitor_variance_;
    }
  }
  const BySpecies floor = curves_.lowest - 0.5F * tuned::resting_activity * curves_.spread;
  for (Index knot = 0; knot < curves_.knots(); ++knot)
    found.mean.row(knot) = found.mean.row(knot).max(floor).min(curves_.highest + curves_.spread);
  found.variance += tuned::followed_variance * (found.mean - uninhibited).square();
  return found;
}

// An input may do much less or more than it did where it did most. One never given may do anything.
LevelGrid AdditiveAccount::variance_of(const Eigen::ArrayXXf& strangeness) const {
  LevelGrid variance = curves_.blank();
  for (Index input = 0; input < strangeness.cols(); ++input) {
    if ((strangeness.col(input) == 0).all()) continue;
    BySpecies largest = BySpecies::Zero(curves_.species());
    for (const Eigen::MatrixXf& effects : effects_) largest = largest.max(effects.row(input).array().abs());
    if (exposures_.doses(input).empty()) largest = 3 * curves_.spread.max(curves_.spread.mean());
    for (Index knot = 0; knot < curves_.knots(); ++knot)
      variance.row(knot) += (0.4F * strangeness(knot, input)) * (0.4F * strangeness(knot, input)) *
                            (largest.square() + misfit_);
  }
  return variance;
}

}  // namespace kinetrace
