#include <numeric>

#include "lib/predict/predictor.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t most_shown_species = 32;
constexpr std::size_t most_shown_stimuli = 6;
constexpr std::size_t most_shown_inhibitors = 25;
constexpr std::size_t most_shown_times = 16;
/// Of all species together, which bounds the work in a large network.
constexpr std::size_t most_predicted_curves = 40'000;

/// Up to `most` of the numbers from 0, by falling merit.
std::vector<Index> best_of(const BySpecies& merits, std::size_t most) {
  std::vector<Index> order(merits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index one) { return merits[one]; });
  order.resize(std::min(order.size(), most));
  return order;
}

/// The run's own ways of stimulating, first those under which most moved.
std::vector<Treatment> telling_stimuli(const Predictor& predictor) {
  const MeasuredCurves& curves = predictor.curves();
  BySpecies moved(curves.conditions());
  for (Index condition = 0; condition < curves.conditions(); ++condition) {
    const LevelGrid& levels = curves.fitted[condition];
    moved[condition] = (levels.rowwise() - levels.row(0)).square().sum();
  }
  std::vector<Treatment> stimuli;
  for (const Index condition : best_of(moved, curves.conditions())) {
    Treatment treatment = curves.treatments[condition];
    std::erase_if(treatment, [&](const Dosing& dosing) {
      return !predictor.exposures().is_stimulus(dosing.agent - curves.species());
    });
    if (stimuli.size() < most_shown_stimuli && std::ranges::count(stimuli, treatment) == 0)
      stimuli.push_back(std::move(treatment));
  }
  return stimuli;
}

/// None, the run's own, and then those of the species that most lies below.
std::vector<WhatIf::Inhibitor> telling_inhibitors(const Predictor& predictor,
                                                  std::span<const Index> species) {
  const Exposures& exposures = predictor.exposures();
  const Experiment& experiment = predictor.experiment();
  std::vector<WhatIf::Inhibitor> inhibitors(1);
  std::vector<bool> tried(experiment.species);
  for (Index input = 0; input < experiment.inputs.size(); ++input) {
    if (exposures.is_stimulus(input) || exposures.doses(input).empty()) continue;
    const std::span<const Index> targets = experiment.inputs[input].targets();
    const Dosing dosing{exposures.usual_start(input), experiment.species + input,
                        exposures.doses(input).back()};
    inhibitors.push_back({{dosing}, {targets.begin(), targets.end()}});
    for (const Index target : targets) tried[target] = true;
  }
  BySpecies below(std::ssize(species));
  for (std::size_t place = 0; place < species.size(); ++place)
    below[place] = predictor.additive().reach(species[place]).sum();
  for (const Index place : best_of(below, species.size())) {
    if (!tried[species[place]] && can_be_inhibited(experiment.facts, species[place]))
      inhibitors.push_back(
          {{{exposures.usual_inhibitor_start(), species[place], 1}}, {species[place]}, false});
  }
  return inhibitors;
}

}  // namespace

WhatIf what_if(const Predictor& predictor) {
  const MeasuredCurves& curves = predictor.curves();
  WhatIf menu{.species = best_of(curves.spread.square() / curves.noise, most_shown_species),
              .stimuli = telling_stimuli(predictor)};
  std::ranges::sort(menu.species);
  const std::size_t times = std::min(curves.times.size(), most_shown_times);
  for (std::size_t place = 0; place < times; ++place)
    menu.times.push_back(
        curves.times[place * (curves.times.size() - 1) / std::max<std::size_t>(times - 1, 1)]);
  menu.inhibitors = telling_inhibitors(predictor, menu.species);
  const std::size_t affordable = most_predicted_curves / (curves.species() * menu.stimuli.size());
  menu.inhibitors.resize(
      std::min(menu.inhibitors.size(), std::clamp<std::size_t>(affordable, 3, most_shown_inhibitors)));

  std::vector<Treatment> crossed;
  for (const Treatment& stimulus : menu.stimuli) {
    for (const WhatIf::Inhibitor& inhibitor : menu.inhibitors)
      std::ranges::merge(stimulus, inhibitor.treatment, std::back_inserter(crossed.emplace_back()), {},
                         &Dosing::time, &Dosing::time);
  }
  menu.cases = predict(predictor, crossed, menu.times);
  for (Prediction& one : menu.cases) {
    for (std::vector<double>* values : {&one.mean, &one.low, &one.high}) {
      std::vector<double> shown;
      for (const Index species : menu.species)
        std::ranges::copy(std::span(*values).subspan(species * times, times), std::back_inserter(shown));
      *values = std::move(shown);
    }
  }
  return menu;
}

}  // namespace kinetrace
