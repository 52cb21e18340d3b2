#include "adapters/session/ledger.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "adapters/tables/text.hpp"
#include "lib/core/random.hpp"
#include "lib/prepare/screen.hpp"

namespace kinetrace {
namespace {

void check_count(std::size_t count, std::size_t limit, std::string_view things) {
  if (count > limit) throw InputError("The run has {} {}; the limit is {}.", count, things, limit);
}

void check_index(Index index, std::size_t count, std::string_view thing, std::string_view place,
                 std::size_t position) {
  if (index < count) return;
  throw InputError("{} {} names {} {}, but the run has {}, counted from 0. Amend the description first.",
                   place, position + 1, thing, index, count);
}

void check_input_name(std::string_view name) {
  if ((name.starts_with("stim:") || name.starts_with("inhibit:")) && name.find(':') + 1 < name.size()) return;
  throw InputError("The input \"{}\" must be named stim:NAME or inhibit:NAME.", name);
}

void check_readings(const std::vector<Reading>& readings, const RunDescription& description) {
  for (std::size_t position = 0; position < readings.size(); ++position) {
    check_index(readings[position].sample, description.samples.size(), "sample", "Reading", position);
    check_index(readings[position].channel, description.channels.size(), "channel", "Reading", position);
  }
}

void check_changes(const std::vector<InputChange>& changes, std::size_t samples, std::size_t inputs) {
  for (std::size_t position = 0; position < changes.size(); ++position) {
    check_index(changes[position].sample, samples, "sample", "Input change", position);
    check_index(changes[position].input, inputs, "input", "Input change", position);
  }
}

void check_indices(const std::vector<Index>& indices, std::size_t count, std::string_view thing) {
  for (std::size_t position = 0; position < indices.size(); ++position)
    check_index(indices[position], count, thing, "Entry", position);
}

void check_description(const RunDescription& description) {
  check_count(description.channels.size(), 200'000, "channels");
  check_count(description.samples.size(), 1'000'000, "samples");
  check_count(description.inputs.size(), 10'000, "inputs");
  std::set<std::string_view> inputs;
  for (const std::string& input : description.inputs) {
    check_input_name(input);
    if (!inputs.insert(input).second) throw InputError("The run has the input \"{}\" twice.", input);
  }
  check_changes(description.planned_inputs, description.samples.size(), description.inputs.size());
}

template <class Change>
double first_addition_in(std::span<const Change> changes, double first) {
  for (const Change& change : changes) {
    if (change.value != 0) first = std::fmin(first, change.time);
  }
  return first;
}

/// Where each old name is now, or no_index. If as many names have come as have gone, they were renamed.
std::vector<Index> new_places(const std::vector<std::string>& before, const std::vector<std::string>& after) {
  std::map<std::string_view, Index> unclaimed;
  for (Index index = 0; index < after.size(); ++index) unclaimed.emplace(after[index], index);
  std::vector<Index> places;
  for (const std::string& name : before) {
    const auto found = unclaimed.extract(name);
    places.push_back(found ? found.mapped() : no_index);
  }
  if (std::ranges::count(places, no_index) != std::ssize(unclaimed)) return places;
  std::set<Index> added;
  for (const auto& [name, index] : unclaimed) added.insert(index);
  for (Index& place : places) {
    if (place == no_index) place = added.extract(added.begin()).value();
  }
  return places;
}

/// False if none of the indices is left, since an empty list would mean all.
bool move_to(const std::vector<Index>& places, std::vector<Index>& indices) {
  if (indices.empty()) return true;
  for (Index& index : indices) index = places[index];
  std::erase(indices, no_index);
  return !indices.empty();
}

}  // namespace

Ledger::ReadingKey Ledger::key_of(const Reading& reading) {
  return {reading.sample, reading.channel, std::isnan(reading.time) ? HUGE_VAL : reading.time};
}

Ledger::Ledger(const RunDescription& description) {
  check_description(description);
  describe(description);
}

void Ledger::check(const Event& event) const {
  if (ended_) throw InputError("The run has ended. Start another.");
  const std::size_t samples = description_.samples.size();
  if (const auto* frame = std::get_if<Frame>(&event)) {
    check_readings(frame->readings, description_);
    check_changes(frame->inputs, samples, described_inputs_);
  } else if (const auto* amendment = std::get_if<Amendment>(&event)) {
    check_description(amendment->description);
    if (!amendment->afresh) check_amendment(amendment->description);
  } else if (const auto* correction = std::get_if<Correction>(&event)) {
    check_readings(correction->readings, description_);
  } else if (const auto* perturbation = std::get_if<Perturbation>(&event)) {
    check_input_name(perturbation->input);
    check_indices(perturbation->samples, samples, "sample");
    if (!is_plausible(perturbation->value) || !is_plausible(perturbation->time))
      throw InputError("The perturbation of {} needs a finite level and time.", perturbation->input);
  } else if (const auto* exclusion = std::get_if<Exclusion>(&event)) {
    check_indices(exclusion->samples, samples, "sample");
    check_indices(exclusion->channels, description_.channels.size(), "channel");
    if (!(exclusion->from_time <= exclusion->to_time))
      throw InputError("The exclusion ends before it begins.");
  } else if (const auto* description = std::get_if<RunDescription>(&event)) {
    check_repeated(*description);
  }
}

/// Two sources may begin one run together, if their indices and times mean the same.
void Ledger::check_repeated(const RunDescription& repeated) const {
  const RunDescription& run = description_;
  const bool is_same = repeated.channels == run.channels && repeated.samples == run.samples &&
                       std::ranges::equal(repeated.inputs, std::span(run.inputs).first(described_inputs_)) &&
                       repeated.planned_inputs == run.planned_inputs &&
                       repeated.instrument == run.instrument &&
                       (repeated.time_unit.empty() || repeated.time_unit == run.time_unit);
  if (frames_ > 0 || !is_same)
    throw InputError("The run has a description already. Send an amendment to change it.");
}

void Ledger::check_amendment(const RunDescription& amended) const {
  const auto keeps = [](const auto& old, std::size_t count, const auto& list, std::string_view things,
                        auto name) {
    for (std::size_t index = 0; index < count; ++index) {
      if (index < list.size() && std::invoke(name, old[index]) == std::invoke(name, list[index])) continue;
      throw InputError("The amendment moves or drops \"{}\". Earlier {} keep their places; new ones follow.",
                       std::invoke(name, old[index]), things);
    }
  };
  keeps(description_.channels, description_.channels.size(), amended.channels, "channels", std::identity());
  keeps(description_.inputs, described_inputs_, amended.inputs, "inputs", std::identity());
  keeps(description_.samples, description_.samples.size(), amended.samples, "samples", &Sample::name);
}

void Ledger::note(const Event& event) {
  if (const auto* frame = std::get_if<Frame>(&event)) {
    ++frames_;
    has_lost_hour_ = has_lost_hour_ || frame->follows_lost_hour;
    frame_changes_ += frame->inputs.size();
    first_later_addition_ = first_addition_in(std::span(frame->inputs), first_later_addition_);
    for (const InputChange& change : frame->inputs)
      frame_treatments_[change.sample].change(change, description_.inputs[change.input]);
  } else if (const auto* amendment = std::get_if<Amendment>(&event)) {
    if (amendment->afresh) start_afresh(amendment->description);
    describe(amendment->description);
  } else if (const auto* correction = std::get_if<Correction>(&event)) {
    for (const Reading& reading : correction->readings) replacements_[key_of(reading)] = {frames_, {}};
    for (const Reading& reading : correction->readings)
      replacements_[key_of(reading)].readings.push_back(reading);
  } else if (const auto* perturbation = std::get_if<Perturbation>(&event)) {
    perturbations_.push_back(*perturbation);
    first_later_addition_ = first_addition_in(std::span(perturbation, 1), first_later_addition_);
    add_input(perturbation->input);
  } else if (const auto* exclusion = std::get_if<Exclusion>(&event)) {
    exclusions_.push_back(*exclusion);
  } else if (std::holds_alternative<EndOfRun>(event)) {
    ended_ = true;
  }
}

void Ledger::start_afresh(const RunDescription& description) {
  const auto sample_names = [](const RunDescription& run) {
    std::vector<std::string> names;
    names.reserve(run.samples.size());
    for (const Sample& sample : run.samples) names.push_back(sample.plate + '\n' + sample.name);
    return names;
  };
  const std::vector<Index> samples = new_places(sample_names(description_), sample_names(description));
  const std::vector<Index> channels = new_places(description_.channels, description.channels);
  for (Perturbation& perturbation : std::exchange(perturbations_, {})) {
    if (move_to(samples, perturbation.samples)) perturbations_.push_back(std::move(perturbation));
  }
  first_later_addition_ = first_addition_in(std::span<const Perturbation>(perturbations_), no_value);
  for (Exclusion& exclusion : std::exchange(exclusions_, {})) {
    if (move_to(samples, exclusion.samples) && move_to(channels, exclusion.channels))
      exclusions_.push_back(std::move(exclusion));
  }
  void_frames_ += std::exchange(frames_, 0);
  frame_changes_ = 0;
  has_lost_hour_ = false;
  frame_treatments_.clear();
  replacements_.clear();
}

void Ledger::describe(const RunDescription& description) {
  if (!settings_ || settings_->text != description.settings)
    settings_ = std::make_shared<const Settings>(parse_settings(description.settings));
  description_ = description;
  if (description_.time_unit.empty()) description_.time_unit = settings_->load.time_unit;
  described_inputs_ = description.inputs.size();
  first_planned_addition_ = first_addition_in(std::span(description.planned_inputs), no_value);
  frame_treatments_.resize(description.samples.size());
  for (const Perturbation& perturbation : perturbations_) add_input(perturbation.input);
}

void Ledger::add_input(const std::string& name) {
  if (find_input(name) == no_index) description_.inputs.push_back(name);
}

RunDescription::Instrument Ledger::instrument() const {
  return settings_->prepare.instrument.value_or(description_.instrument);
}

Index Ledger::find_input(std::string_view name) const {
  const std::vector<std::string>& inputs = description_.inputs;
  auto found = std::ranges::find(inputs, name);
  if (found == inputs.end())
    found = std::ranges::find_if(inputs,
                                 [&](const std::string& input) { return equals_ignoring_case(input, name); });
  return found == inputs.end() ? no_index : static_cast<Index>(found - inputs.begin());
}

std::vector<InputChange> Ledger::changes_of(const Perturbation& perturbation) const {
  const Index input = find_input(perturbation.input);
  const bool is_for_all = perturbation.samples.empty();
  std::vector<InputChange> changes(is_for_all ? description_.samples.size() : perturbation.samples.size());
  for (Index index = 0; index < changes.size(); ++index)
    changes[index] = {is_for_all ? index : perturbation.samples[index], input, perturbation.time,
                      perturbation.value};
  return changes;
}

void Ledger::Treatment::change(const InputChange& change, const std::string& name) {
  if (levels.size() <= change.input) levels.resize(change.input + 1);
  if (!is_plausible(change.value) || std::exchange(levels[change.input], change.value) == change.value)
    return;
  const std::uint64_t level =
      Random(std::hash<std::string>()(name), std::bit_cast<std::uint64_t>(change.value)).bits();
  hash += Random(level, std::bit_cast<std::uint64_t>(change.time)).bits();
}

std::vector<std::uint64_t> Ledger::treatments() const {
  std::vector<Treatment> all = frame_treatments_;
  const auto add = [&](const std::vector<InputChange>& changes) {
    for (const InputChange& change : changes)
      all[change.sample].change(change, description_.inputs[change.input]);
  };
  add(description_.planned_inputs);
  for (const Perturbation& perturbation : perturbations_) add(changes_of(perturbation));
  std::vector<std::uint64_t> hashes(all.size());
  std::ranges::transform(all, hashes.begin(), &Treatment::hash);
  return hashes;
}

}  // namespace kinetrace
