#include "lib/belief/support.hpp"

#include "lib/core/moments.hpp"
#include "lib/core/quantile.hpp"
#include "lib/response/response.hpp"

namespace kinetrace {
namespace {

std::vector<History::Id> observations_where(const History& history, const auto& has_series) {
  std::vector<History::Id> ids;
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    if (has_series(history.entry(id).series)) ids.push_back(id);
  }
  return ids;
}

/// The one input in which two conditions differ, if the second lacks it; or no_index.
Index only_addition(const Conditions& conditions, Index with, Index without) {
  Index added = no_index;
  for (Index input = 0; input < conditions.history().input_count(); ++input) {
    if (conditions.dose(with, input) == conditions.dose(without, input)) continue;
    if (added != no_index || conditions.dose(without, input) != 0) return no_index;
    added = input;
  }
  return added;
}

}  // namespace

SupportFinder::SupportFinder(const CleanHistory& clean, const Experiment& experiment)
    : clean_(clean), inhibited_(experiment.species) {
  find_inhibitions({experiment.species, shape_count, experiment.inputs});
  for (const auto& [species, contrast] : contrasts_) inhibited_[species] = true;
  find_kicks();
}

void SupportFinder::find_inhibitions(const Dictionary& dictionary) {
  if (std::ranges::none_of(dictionary.inputs, &Input::has_known_targets)) return;
  const Conditions& conditions = clean_.response().conditions();
  const auto observations_of = [&](Index condition) {
    return observations_where(clean_.history(),
                              [&](Index series) { return conditions.of_series(series) == condition; });
  };
  for (Index with = 0; with < conditions.size(); ++with) {
    for (Index without = 0; without < conditions.size(); ++without) {
      const Index input = only_addition(conditions, with, without);
      if (input == no_index) continue;
      for (const Index species : dictionary.inputs[input].targets())
        contrasts_.emplace(species, Contrast{observations_of(with), observations_of(without)});
    }
  }
}

// A kicked series starts with one species far from where the other series do, and all others near.
void SupportFinder::find_kicks() {
  const History& history = clean_.history();
  std::vector<History::Id> starts;
  for (History::Id id = history.begin(); id < history.end(); ++id) {
    if (history.entry(id).previous == History::none) starts.push_back(id);
  }
  if (starts.size() < 3) return;
  struct Displacement {
    Index species = no_index;
    double largest = 0;
    double second = 0;
  };
  std::vector<Displacement> displacements(starts.size());
  for (Index species = 0; species < history.species(); ++species) {
    const Scale& scale = clean_.scaling().scales[species];
    std::vector<double> levels;
    levels.reserve(starts.size());
    for (const History::Id id : starts) levels.push_back(scale.level(history.cells(id)[species].reading));
    const std::vector<double> sorted = sorted_finite(levels);
    if (sorted.empty()) continue;
    // First readings may scatter more than later ones, as a reporter does at a low density.
    const double scatter = starts.size() < 8 ? 0 : robust_sd(sorted, quantile(sorted, 0.5));
    const double usual = std::max(std::sqrt(scale.reading_variance()), scatter);
    for (std::size_t series = 0; series < starts.size(); ++series) {
      const double size = std::abs(levels[series] - quantile(sorted, 0.5)) / usual;
      Displacement& found = displacements[series];
      if (size > found.largest) {
        found = {species, size, found.largest};
      } else if (size > found.second) {
        found.second = size;
      }
    }
  }
  for (std::size_t place = 0; place < starts.size(); ++place) {
    const Displacement& found = displacements[place];
    if (found.largest < 6 || found.largest < 2.5 * found.second || contrasts_.count(found.species) > 8)
      continue;
    const Index kicked = history.entry(starts[place]).series;
    const Conditions& conditions = clean_.response().conditions();
    const auto is_control = [&](Index series) {
      return series != kicked && conditions.of_series(series) == conditions.of_series(kicked);
    };
    contrasts_.emplace(found.species,
                       Contrast{observations_where(history, [&](Index series) { return series == kicked; }),
                                observations_where(history, is_control)});
  }
}

// A chi-square test of the differences at the knots, four standard deviations out.
bool SupportFinder::answers(Index target, const Contrast& contrast) const {
  const Conditions& conditions = clean_.response().conditions();
  const Scale& scale = clean_.scaling().scales[target];
  const auto at_knots = [&](std::span<const History::Id> ids) {
    std::vector<Moments> levels(conditions.knots());
    for (const History::Id id : ids) {
      const Cell& cell = clean_.history().cells(id)[target];
      if (cell.trusted()) levels[conditions.knot_of(id)].add(scale.level(cell.reading), cell.replicates);
    }
    return levels;
  };
  const std::vector<Moments> perturbed = at_knots(contrast.perturbed);
  const std::vector<Moments> controls = at_knots(contrast.controls);
  double squares = 0;
  double count = 0;
  for (Index knot = 0; knot < conditions.knots(); ++knot) {
    if (perturbed[knot].weight() * controls[knot].weight() == 0) continue;
    const double difference = perturbed[knot].mean() - controls[knot].mean();
    squares += difference * difference / (1 / perturbed[knot].weight() + 1 / controls[knot].weight());
    ++count;
  }
  return squares / clean_.noise_variance(target) > count + 4 * std::sqrt(2 * count);
}

Support SupportFinder::of(const Edge& edge, const EdgePrior& prior) const {
  const auto [first, last] = contrasts_.equal_range(edge.source);
  const auto is_answered = [&](const auto& entry) { return answers(edge.target, entry.second); };
  return support_of(edge, prior, edge.probability >= 0.01 && std::any_of(first, last, is_answered));
}

}  // namespace kinetrace
