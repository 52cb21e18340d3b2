#include "adapters/session/engines.hpp"

#include <algorithm>

#include "lib/core/random.hpp"

namespace kinetrace {
namespace {

constexpr std::size_t edge_event_capacity = 20'000;

/// A longer run is stepped as it comes, so that a recording of any length can be read.
constexpr std::size_t most_deferred_bytes = std::size_t{96} << 20U;

}  // namespace

Engines::Engines(std::shared_ptr<const Blueprint> blueprint, const Workers* deferred_for)
    : blueprint_(std::move(blueprint)),
      groups_(blueprint_->groups.size()),
      deferred_for_(blueprint_->measurement_matrix.empty() ? deferred_for : nullptr) {
  for (std::size_t index = 0; index < groups_.size() && !blueprint_->substrates.empty(); ++index) {
    groups_[index].kinases = std::make_unique<KinaseReader>(blueprint_->experiment(blueprint_->groups[index]),
                                                            blueprint_->substrates, blueprint_->plan.width,
                                                            blueprint_->log2_per_value);
  }
  if (!defers()) build_engines();
}

void Engines::build_engines() {
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    groups_[index].engine = std::make_unique<OnHeap<Engine>>(
        blueprint_->experiment(blueprint_->groups[index]), blueprint_->options);
  }
}

void Engines::begin_frame() {
  for (Group& group : groups_) group.fresh_events = 0;
}

void Engines::step(Group& group, std::span<const Observation> observations) {
  Engine& stepped = **group.engine;
  stepped.step(observations);
  for (const EdgeEvent& event : stepped.edge_events()) {
    group.events.push_back(event);
    ++group.fresh_events;
    if (group.events.size() <= edge_event_capacity) continue;
    group.events.pop_front();
    ++forgotten_;
  }
}

void Engines::defer(Group& group, std::span<const Observation> observations) {
  for (const Observation& observation : observations) group.deferred.push_back(store_.keep(observation));
  group.deferred_sizes.push_back(observations.size());
  deferred_count_ += observations.size();
}

void Engines::step(const Preparer& preparer) {
  for (Index index = 0; index < groups_.size(); ++index) {
    std::span<const Observation> observations = preparer.observations(index);
    if (observations.empty()) continue;
    if (groups_[index].kinases) observations = groups_[index].kinases->read(observations);
    if (defers()) {
      defer(groups_[index], observations);
    } else {
      step(groups_[index], observations);
    }
  }
  if (store_.bytes() + deferred_count_ * sizeof(Observation) <= most_deferred_bytes) return;
  step_deferred();
  stop_deferring();
}

void Engines::step_deferred() {
  build_engines();
  for (Group& group : groups_) {
    std::span<const Observation> rest = group.deferred;
    for (const std::size_t size : group.deferred_sizes) {
      if (deferred_for_->cancelled()) return;
      step(group, rest.first(size));
      rest = rest.subspan(size);
    }
  }
}

void Engines::stop_deferring() {
  deferred_for_ = nullptr;
  store_ = {};
  deferred_count_ = 0;
  for (Group& group : groups_) {
    group.deferred = std::vector<Observation>();
    group.deferred_sizes = std::vector<std::size_t>();
  }
}

std::uint64_t Engines::digest() const {
  std::uint64_t hash = 0;
  for (std::size_t group = 0; group < groups_.size(); ++group)
    hash = Random(hash, engine(group).digest()).bits();
  return hash;
}

std::vector<GroupResults> Engines::outline(bool whole_history) const {
  std::vector<GroupResults> outlines(groups_.size());
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    const std::deque<EdgeEvent>& events = groups_[index].events;
    const std::size_t count =
        whole_history ? events.size() : std::min(events.size(), groups_[index].fresh_events);
    outlines[index].group = blueprint_->groups[index].name;
    outlines[index].names = {blueprint_->species, blueprint_->input_names, blueprint_->groups[index].series,
                             blueprint_->time_unit, blueprint_->dose_units};
    outlines[index].edge_events.assign(events.end() - static_cast<std::ptrdiff_t>(count), events.end());
    if (groups_[index].kinases && whole_history)
      outlines[index].results.kinases = groups_[index].kinases->activities();
  }
  return outlines;
}

}  // namespace kinetrace
