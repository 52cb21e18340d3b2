#include "firmware_sim/assay.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kinetrace::sim {

double AssayOptions::time_of(Index cycle) const {
  if (times == Times::even) return cycle * interval_min;
  const auto intervals_before = [](double point) { return point * (point + 1) / 2; };
  const Index earlier_runs = cycle / points;
  return interval_min * (earlier_runs * intervals_before(points) + intervals_before(cycle % points));
}

AssayOptions signalling_assay(Index stimuli, Index inhibitors, Times times) {
  return {.series = (stimuli + 1) * (inhibitors + 1),
          .points = times == Times::even ? 31U : 9U,
          .interval_min = 2,
          .inhibitors = inhibitors,
          .initial_spread = 0,
          .reading_noise = 0.04,
          .treatments = Treatments::crossed,
          .times = times,
          .noise_follows_level = true,
          .loading_sd = times == Times::even ? 0.02 : 0.08,
          .gain_sd = 0.08};
}

Assay::Assay(std::shared_ptr<const VirtualCell> cell, const AssayOptions& options)
    : cell_(std::move(cell)),
      options_(options),
      random_(cell_->options().seed, 1),
      scale_random_(cell_->options().seed, 7),
      inputs_(cell_->options().stimuli) {
  for (Index rank = 0; rank < std::min(options.inhibitors, cell_->options().species); ++rank)
    inhibitor_of(cell_->drug_target(rank));
  for (Index series = 0; series < options.series; ++series) start_series(treatment(series));
}

std::vector<Action> Assay::treatment(Index series) {
  std::vector<Action> actions;
  actions.reserve(cell_->options().species);
  for (Index species = 0; species < cell_->options().species; ++species)
    actions.push_back({0, Action::Kind::kick, species, options_.initial_spread * random_.normal() * 0.3});
  if (series == 0) return actions;
  const Index stimuli = cell_->options().stimuli;
  const auto inhibitors = static_cast<Index>(inputs_.size()) - stimuli;
  if (options_.treatments == Treatments::crossed) {
    // In both, 0 stands for none.
    const Index stimulus = series % (stimuli + 1);
    const Index inhibitor = series / (stimuli + 1) % (inhibitors + 1);
    if (stimulus > 0) actions.push_back({0, Action::Kind::input, stimulus - 1, 1});
    if (inhibitor > 0) actions.push_back({0, Action::Kind::input, stimuli + inhibitor - 1, 1});
    return actions;
  }
  for (Index stimulus = 0; stimulus < stimuli; ++stimulus)
    if (random_.chance(0.5)) actions.push_back({0, Action::Kind::input, stimulus, 1});
  if (inhibitors > 0 && series % 2 == 1)
    actions.push_back({0, Action::Kind::input, stimuli + series / 2 % inhibitors, 1});
  return actions;
}

Experiment Assay::experiment() const {
  return {
      .species = cell_->options().species, .series = static_cast<Index>(wells_.size()), .inputs = inputs_};
}

Index Assay::inhibitor_of(Index species) {
  const auto input =
      static_cast<Index>(std::ranges::find(inputs_, species, &Input::blocks) - inputs_.begin());
  if (input == inputs_.size()) {
    inputs_.push_back({Input::Kind::inhibitor, species});
    for (Well& well : wells_) well.inputs.push_back(0);
  }
  return input;
}

Index Assay::start_series(std::span<const Action> actions) {
  const auto series = static_cast<Index>(wells_.size());
  wells_.push_back({cell_->culture(series, options_.time_of(cycle_)), cycle_,
                    std::exp(options_.gain_sd * scale_random_.normal()),
                    std::vector<double>(inputs_.size())});
  Well& well = wells_.back();
  for (const Action& action : actions) {
    if (action.kind == Action::Kind::kick) {
      cell_->kick(well.culture, action.subject, action.amount);
      continue;
    }
    const Index input = action.kind == Action::Kind::input ? action.subject : inhibitor_of(action.subject);
    well.inputs[input] = action.amount;
    if (inputs_[input].kind == Input::Kind::stimulus)
      well.culture.doses[input] = action.amount;
    else
      well.culture.blocked[inputs_[input].blocks] = action.amount;
  }
  return series;
}

// Every reading draws the same random numbers, so that runs with and without faults differ in those alone.
void Assay::measure(Well& well) {
  well.values = well.culture.levels;
  well.flags.assign(well.values.size(), Flag::ok);
  const double scale = well.gain * std::exp(options_.loading_sd * scale_random_.normal());
  for (Index species = 0; species < well.values.size(); ++species) {
    const double resting = cell_->resting_level(species);
    double& value = well.values[species];
    const double noise = options_.reading_noise * random_.normal();
    value = scale * (options_.noise_follows_level ? value * std::exp(noise) : value + noise * resting);
    const double error = random_.uniform(1, 3) * resting;
    const bool downwards = random_.chance(0.5) && value > error;
    const bool outlier = random_.chance(options_.outlier_share);
    if (random_.chance(options_.missing_share)) {
      value = no_value;
      well.flags[species] = Flag::missing;
      ++counts_.missing;
      continue;
    }
    if (outlier) {
      value += downwards ? -error : error;
      ++counts_.outliers;
    }
    if (value > options_.saturation_level * resting) {
      value = options_.saturation_level * resting;
      well.flags[species] = Flag::saturated;
      ++counts_.saturated;
    }
  }
}

std::span<const Observation> Assay::read() {
  const double time = options_.time_of(cycle_);
  frame_.clear();
  for (Index series = first_running_; series < wells_.size(); ++series) {
    Well& well = wells_[series];
    cell_->advance(well.culture, time);
    measure(well);
    frame_.push_back({series, time, well.values, well.inputs, well.flags});
  }
  ++cycle_;
  while (!finished() && cycle_ - wells_[first_running_].first_cycle >= options_.points) ++first_running_;
  return frame_;
}

}  // namespace kinetrace::sim
