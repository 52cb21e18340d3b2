#include "lib/predict/validate.hpp"

#include <numeric>

#include "lib/core/quantile.hpp"
#include "lib/core/random.hpp"
#include "lib/core/tuned.hpp"
#include "lib/kinetics/kinetic_fit.hpp"
#include "lib/network/history_copy.hpp"
#include "lib/predict/predictor.hpp"
#include "lib/response/response.hpp"

namespace kinetrace {
namespace {

/// Conditions that are left out together.
using Fold = std::vector<Index>;

/// No condition is in two of them, and the untreated one is in none.
std::vector<Fold> choose_folds(const Predictor& whole, std::size_t most, std::uint64_t seed) {
  const MeasuredCurves& curves = whole.curves();
  const std::span<const Input> inputs = whole.experiment().inputs;
  Random random(seed, 15);
  std::vector<Index> left;
  for (Index condition = 0; condition < curves.conditions(); ++condition) {
    if (!curves.treatments[condition].empty()) left.push_back(condition);
  }
  random.shuffle(std::span(left));
  const auto has = [&](Index condition, Index agent) {
    return std::ranges::count(curves.treatments[condition], agent, &Dosing::agent) > 0;
  };
  const auto uses = [&](std::span<const Index> some, Index agent) {
    return std::ranges::count_if(some, [&](Index condition) { return has(condition, agent); });
  };
  const std::vector<Index> treated = left;
  // Nothing could predict a stimulus that the rest never had.
  const auto can_go = [&](const Fold& fold, Index condition) {
    return std::ranges::all_of(curves.treatments[condition], [&](const Dosing& dosing) {
      return inputs[dosing.agent - curves.species()].has_known_targets() ||
             uses(treated, dosing.agent) > uses(fold, dosing.agent) + 1;
    });
  };
  std::vector<Index> inhibitors;
  for (Index input = 0; input < inputs.size(); ++input) {
    const std::ptrdiff_t count = uses(treated, curves.species() + input);
    if (inputs[input].has_known_targets() && count > 0 && 3 * count <= curves.conditions())
      inhibitors.push_back(curves.species() + input);
  }
  random.shuffle(std::span(inhibitors));

  std::vector<Fold> folds;
  for (std::size_t turn = 0; turn < most && curves.conditions() > 2; ++turn) {
    const Index inhibitor = turn % 2 == 0 && turn / 2 < inhibitors.size() ? inhibitors[turn / 2] : no_index;
    const std::size_t room = inhibitor == no_index ? (curves.conditions() + 3) / 4 : left.size();
    Fold fold;
    for (const Index condition : left) {
      if (fold.size() < room && (inhibitor == no_index || has(condition, inhibitor)) &&
          can_go(fold, condition))
        fold.push_back(condition);
    }
    std::erase_if(left, [&](Index condition) { return std::ranges::count(fold, condition) > 0; });
    if (!fold.empty()) folds.push_back(std::move(fold));
  }
  return folds;
}

/// The raw history without a fold's series.
std::unique_ptr<OnHeap<History>> history_without(const CleanHistory& clean, const Fold& fold) {
  const History& raw = clean.raw();
  const Conditions& grid = clean.response().conditions();
  auto rest = std::make_unique<OnHeap<History>>(raw.species(), raw.input_count(), raw.size());
  std::vector<History::Id> ends(grid.series(), History::none);
  for (History::Id id = raw.begin(); id < raw.end(); ++id) {
    const Index series = raw.entry(id).series;
    if (std::ranges::count(fold, grid.of_series(series)) == 0)
      ends[series] = append_copy(raw, id, ends[series], **rest);
  }
  return rest;
}

/// The whole run's belief has seen the fold, so only the prior and the fold's own cycles give edges.
std::vector<Edge> unspoilt_edges(const KineticFit& kinetics, const Experiment& experiment) {
  std::vector<Edge> edges;
  for (const KineticFit::Target& target : kinetics.targets)
    edges.insert(edges.end(), target.edges.begin(), target.edges.end());
  if (!edges.empty()) return edges;
  for (const PriorEdge& edge : experiment.prior) {
    if (edge.target < experiment.species && !is_readout(experiment.facts, edge.source))
      edges.push_back({edge.source, edge.target, edge.confidence});
  }
  return edges;
}

/// What one would guess without a network: the median curve under the nearest stimuli, plus the effect that
/// each of the inhibitors had there, if it was tried there.
LevelGrid look_up(const Predictor& predictor, const Treatment& treatment) {
  const MeasuredCurves& curves = predictor.curves();
  const Exposures& exposures = predictor.exposures();
  const Exposure asked = exposures.of(treatment);
  const BySpecies distances = exposures.distances(asked).stimuli.row(curves.knots() - 1);
  std::vector<Index> nearest;
  for (Index condition = 0; condition < curves.conditions(); ++condition) {
    if (distances[condition] < distances.minCoeff() + 1e-4) nearest.push_back(condition);
  }
  LevelGrid usual = curves.blank();
  std::vector<double> levels(nearest.size());
  for (Eigen::Index cell = 0; cell < usual.size(); ++cell) {
    std::ranges::transform(nearest, levels.begin(), [&](Index one) { return curves.fitted[one](cell); });
    std::ranges::sort(levels);
    usual(cell) = static_cast<float>(quantile(levels, 0.5));
  }
  const auto inhibitors_of = [&](const Exposure& exposure) {
    std::vector<Index> given;
    for (Index input = 0; input < exposure.inputs.cols(); ++input) {
      if (!exposures.is_stimulus(input) && (exposure.inputs.col(input) != 0).any()) given.push_back(input);
    }
    return given;
  };
  LevelGrid guess = usual;
  for (const Index input : inhibitors_of(asked)) {
    const auto alone = std::ranges::find(nearest, std::vector{input},
                                         [&](Index one) { return inhibitors_of(exposures.measured(one)); });
    if (alone != nearest.end()) guess += curves.fitted[*alone] - usual;
  }
  return guess;
}

struct ScoreSums {
  double squares = 0;
  double look_up_squares = 0;
  double covered = 0;
  double count = 0;

  void add(const ScoreSums& more) {
    squares += more.squares;
    look_up_squares += more.look_up_squares;
    covered += more.covered;
    count += more.count;
  }
  Validation::Score score() const {
    return {"", std::sqrt(squares / count), std::sqrt(look_up_squares / count), covered / count};
  }
};

/// One left-out condition's sums for each species. Each fit has its own scales, and the whole run's judge.
std::vector<ScoreSums> score_condition(const MeasuredCurves& truth, Index condition,
                                       const MeasuredCurves& seen, const Expectation& expected,
                                       const LevelGrid& guess) {
  std::vector<ScoreSums> sums(truth.species());
  for (Index species = 0; species < truth.species(); ++species) {
    const Scale& own = seen.scales[species];
    const Scale& judge = truth.scales[species];
    for (Index knot = 1; knot < truth.knots() && own.known && judge.known; ++knot) {
      const double count = truth.counts[condition](knot, species);
      if (count == 0) continue;
      const double read = truth.observed[condition](knot, species);
      const auto square = [&](double level) { return std::pow(judge.level(own.amount(level)) - read, 2); };
      const double half =
          sds_in_interval * std::sqrt(expected.variance(knot, species) + seen.noise[species] / count);
      const bool inside = std::abs(own.level(judge.amount(read)) - expected.mean(knot, species)) <= half;
      sums[species].add(
          {square(expected.mean(knot, species)), square(guess(knot, species)), inside ? 1.0 : 0, 1});
    }
  }
  return sums;
}

}  // namespace

Validation validate(const CleanHistory& clean, const Predictor& whole, const Experiment& experiment,
                    const Options& options, double effort, Workers& workers) {
  const MeasuredCurves& truth = whole.curves();
  Validation validation;
  ScoreSums overall;
  std::vector<ScoreSums> by_species(truth.species());
  const auto folds = static_cast<std::size_t>(std::ceil(2 * effort));
  for (const Fold& fold : choose_folds(whole, folds, options.seed)) {
    const std::unique_ptr<OnHeap<History>> raw = history_without(clean, fold);
    const CleanHistory rest(**raw, experiment, workers);
    if (workers.cancelled()) return {};
    std::optional<KineticFit> kinetics =
        fit_kinetics(rest, experiment, options, tuned::validating_effort * std::min(effort, 1.0), workers);
    if (!kinetics) return {};
    const Predictor predictor(rest, experiment, std::move(kinetics->draws),
                              unspoilt_edges(*kinetics, experiment), workers);
    if (workers.cancelled()) return {};
    std::vector<Treatment> treatments;
    treatments.reserve(fold.size());
    for (const Index condition : fold) treatments.push_back(truth.treatments[condition]);
    const std::vector<Predictor::Expected> expected = predictor.expect(treatments, truth.times);
    for (std::size_t place = 0; place < fold.size(); ++place) {
      const LevelGrid guess =
          at_times(look_up(predictor, treatments[place]), predictor.curves().times, truth.times);
      const std::vector<ScoreSums> sums =
          score_condition(truth, fold[place], predictor.curves(), expected[place], guess);
      ScoreSums of_condition;
      for (Index species = 0; species < truth.species(); ++species) {
        of_condition.add(sums[species]);
        by_species[species].add(sums[species]);
      }
      if (of_condition.count == 0) continue;
      overall.add(of_condition);
      validation.conditions.push_back(of_condition.score());
      validation.treatments.push_back(treatments[place]);
    }
  }
  if (validation.conditions.empty()) return {};
  validation.overall = overall.score();
  for (const ScoreSums& sums : by_species) validation.species.push_back(sums.score());
  return validation;
}

}  // namespace kinetrace
