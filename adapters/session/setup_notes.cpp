#include "adapters/session/setup_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace kinetrace {
namespace {

/// Beyond a first level for each input. An input that is a measured curve changes at every time.
constexpr std::size_t noted_changes = 64;

std::vector<DerivedSpecies> derived_species(const Ledger& ledger, const Blueprint& blueprint) {
  std::vector<DerivedSpecies> derived;
  const std::vector<Signal>& signals = blueprint.plan.signals;
  for (std::size_t value = 0; value < blueprint.value_names.size(); ++value) {
    const Signal& signal = signals[value % signals.size()];
    const std::string& name = blueprint.value_names[value];
    if (signal.divisor != no_index || name != ledger.description().channels[signal.channel])
      derived.push_back({name, signal.channel, signal.divisor});
  }
  return derived;
}

std::string scale_words(const Plan& plan) {
  std::vector<std::string> words;
  if (!plan.blank_pools.empty()) words.emplace_back("blank subtracted");
  if (!plan.backgrounds.empty()) words.emplace_back("background subtracted");
  for (const auto& [how, what] : {std::pair(plan.baseline, "baseline"), std::pair(plan.vehicle, "vehicle")}) {
    if (how != Reference::none)
      words.push_back(fmt::format("{} {}", how == Reference::divide ? "multiple of" : "change from", what));
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

}  // namespace

SetupNotes::SetupNotes(const Ledger& ledger, const Blueprint& blueprint)
    : fixed_{.exclusions = ledger.exclusions(),
             .derived = derived_species(ledger, blueprint),
             .scale = scale_words(blueprint.plan)},
      room_(blueprint.plan.samples.size()) {
  const Plan& plan = blueprint.plan;
  for (const SamplePlan& sample : plan.samples)
    fixed_.series.push_back(sample.series == no_index ? no_index : plan.series[sample.series].number);
  for (Index input = 0; input < plan.input_positions.size(); ++input) {
    for (const Index species : blueprint.inputs[plan.input_positions[input]].targets())
      fixed_.targets.push_back({input, species});
  }
  // The sample that was taken last has had all of its series' treatment.
  const auto taken = [&](Index sample) { return std::pair(plan.samples[sample].time, sample); };
  for (const Arrangement::Series& series : blueprint.arrangement.series)
    room_[std::ranges::max(series.samples, {}, taken)] = plan.inputs + noted_changes;
  // So that no frame allocates. Memory that is never written costs nothing.
  changes_.reserve(blueprint.arrangement.series.size() * (plan.inputs + noted_changes));
}

void SetupNotes::note(const InputChange& change, std::uint64_t order) {
  if (room_[change.sample] == 0) return;
  --room_[change.sample];
  changes_.push_back({change, order});
}

RunSetup SetupNotes::setup() const {
  std::vector<Change> changes = changes_;
  const auto moment = [](const Change& one) {
    return std::tuple(one.change.sample, one.change.input, one.change.time);
  };
  std::ranges::sort(changes, {}, [&](const Change& one) { return std::pair(moment(one), one.order); });
  RunSetup setup = fixed_;
  InputChange held;
  for (std::size_t index = 0; index < changes.size(); ++index) {
    const InputChange& change = changes[index].change;
    if (index + 1 < changes.size() && moment(changes[index + 1]) == moment(changes[index])) continue;
    const bool goes_on = change.sample == held.sample && change.input == held.input;
    if (change.value != (goes_on ? held.value : 0)) setup.additions.push_back(change);
    held = change;
  }
  return setup;
}

}  // namespace kinetrace
