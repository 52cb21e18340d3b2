#pragma once
#include <deque>
#include <memory>
#include <vector>

#include "adapters/session/observation_store.hpp"
#include "adapters/session/preparation.hpp"
#include "lib/engine/snapshot.hpp"
#include "lib/kinases/kinase_reader.hpp"

namespace kinetrace {

/// One engine for each group, and the edge events that they have given.
class Engines {
 public:
  /// Given `deferred_for`, there are no engines yet and moments are only kept: until there are too many, or
  /// stop_deferring(). Combined measurements are never deferred, since only their steps give readings.
  Engines(std::shared_ptr<const Blueprint> blueprint, const Workers* deferred_for);

  /// The edge events so far are no longer those of the last frame.
  void begin_frame();
  /// Takes the preparer's last moment.
  void step(const Preparer& preparer);

  bool defers() const { return deferred_for_ != nullptr; }
  std::span<const Observation> deferred(std::size_t group) const { return groups_[group].deferred; }
  /// Leaves deferred() as it is, so another thread may read that. Stops early if the workers are cancelled.
  void step_deferred();
  /// After step_deferred().
  void stop_deferring();

  std::uint64_t digest() const;
  std::uint64_t edge_events_forgotten() const { return forgotten_; }
  const Engine& engine(std::size_t group) const { return **groups_[group].engine; }
  /// With names, edge events and the activities of kinases, but no other results.
  std::vector<GroupResults> outline(bool whole_history) const;

 private:
  struct Group {
    std::unique_ptr<OnHeap<Engine>> engine;
    /// Null unless the species are kinases.
    std::unique_ptr<KinaseReader> kinases;
    std::deque<EdgeEvent> events;
    std::size_t fresh_events = 0;
    /// With the size of each moment.
    std::vector<Observation> deferred;
    std::vector<std::size_t> deferred_sizes;
  };
  void build_engines();
  void step(Group& group, std::span<const Observation> observations);
  void defer(Group& group, std::span<const Observation> observations);

  std::shared_ptr<const Blueprint> blueprint_;
  std::vector<Group> groups_;
  std::uint64_t forgotten_ = 0;
  const Workers* deferred_for_;
  ObservationStore store_;
  std::size_t deferred_count_ = 0;
};

}  // namespace kinetrace
