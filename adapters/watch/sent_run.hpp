#pragma once
#include <cmath>
#include <map>
#include <tuple>

#include "adapters/common/dataset.hpp"
#include "adapters/watch/likeness.hpp"

namespace kinetrace {

/// What the engine has been told of one run. It learns from the events alone, so it is the same after a
/// restart.
class SentRun {
 public:
  void record(const Event& event);
  bool is_described() const { return description_.has_value(); }
  std::string name() const { return description_ ? description_->name : ""; }

  /// Whether the dataset is a state of this run, rather than another experiment.
  bool matches(const Dataset& dataset) const;

  struct Update {
    std::vector<Event> events;
    /// A plate's last cycles that lack some readings, and were kept back.
    std::size_t frames_held = 0;
    /// Sent before, and no longer in the files. They stay in the run.
    std::size_t readings_gone = 0;
  };
  /// The events that bring the run to this state. They are recorded.
  Update update(Dataset dataset, bool hold_incomplete);
  /// The same for frames that were added to the last state, without a look at the earlier ones. False, with
  /// nothing given, if they need that look or might have to be kept back.
  bool append(Dataset added, std::vector<Event>& events);

 private:
  struct Comparison;

  /// Renumbers the dataset so that what has been described keeps its place.
  void align(Dataset& dataset) const;
  bool give_if_all_new(std::vector<Frame>& frames, std::vector<Event>& events);
  Comparison compare(const Dataset& dataset);
  std::vector<Reading>& sorted_readings(Index sample);
  void withdraw(const Correction& correction);
  /// Leaves each frame with fresh readings its changes of inputs that were not sent, and returns all the
  /// others.
  std::vector<InputChange> take_changed_inputs(Dataset& dataset, const Comparison& found) const;

  std::optional<RunDescription> description_;
  std::vector<Frame> first_frames_;
  std::size_t last_frame_size_ = 0;
  /// Of any reading or input that was sent.
  double latest_time_ = -HUGE_VAL;
  /// By sample.
  std::vector<std::vector<Reading>> readings_;
  /// By sample, input and time.
  std::map<std::tuple<Index, Index, double>, double> levels_;
};

}  // namespace kinetrace
