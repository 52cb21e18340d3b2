#pragma once
#include <cmath>
#include <map>
#include <memory>
#include <tuple>

#include "adapters/common/dataset.hpp"
#include "adapters/watch/folder_watch.hpp"
#include "adapters/watch/likeness.hpp"

namespace kinetrace {

/// What the engine has been told of one run. It learns from the events alone, so it is the same after a
/// restart.
class SentRun {
 public:
  /// Bodies other than events are passed over.
  void record(const SharedBody& body);
  bool is_described() const { return description_.has_value(); }
  std::string name() const { return description_ ? description_->name : ""; }

  /// Whether the dataset is a state of this run, rather than another experiment.
  bool matches(const Dataset& dataset) const;

  /// While files that went into the run are gone, what the others lack is no reason to drop it.
  void expect_gaps(bool are_files_gone) { is_complete_ = !are_files_gone; }
  /// It has not been told to expect gaps, or the last update found none.
  bool is_complete() const { return is_complete_; }
  /// The next update cannot build on the earlier ones.
  void distrust() { is_trusted_ = false; }

  struct Update {
    std::vector<SharedBody> events;
    /// A plate's last cycles lack some readings, and were kept back.
    bool holds_cycle = false;
    /// The files lack readings at their ends, as half-written ones would. Those stay in the run for now.
    bool holds_loss = false;
    /// Nothing was given, because only restate() brings the run to this state.
    bool needs_restating = false;
  };
  /// The events that bring the run to this state. They are recorded. With `is_patient`, what may be the sign
  /// of an unfinished file is held.
  Update update(Dataset dataset, bool is_patient);
  /// The same by a fresh start.
  std::vector<SharedBody> restate(Dataset dataset);
  /// The same for frames that were added to the last state, without a look at the earlier ones. False, with
  /// nothing given, if they need that look or might have to be kept back.
  bool append(Dataset added, std::vector<SharedBody>& events);

 private:
  struct Comparison;

  /// Renumbers the dataset so that what has been described keeps its place. False if the description then has
  /// names that the dataset had not, or its channels in another order.
  bool align(Dataset& dataset) const;
  void give(Event event, std::vector<SharedBody>& events);
  void give_frames(Dataset& dataset, Comparison& found, std::size_t count, std::vector<SharedBody>& events);
  bool give_if_all_new(std::vector<Frame>& frames, std::vector<SharedBody>& events);
  Comparison compare(const Dataset& dataset);
  void list_by_sample();
  std::vector<Reading>& sorted_readings(Index sample);
  void withdraw(const Correction& correction);
  /// Leaves each frame with fresh readings its changes of inputs that were not sent, and returns all the
  /// others.
  std::vector<InputChange> take_changed_inputs(Dataset& dataset, const Comparison& found) const;

  std::optional<RunDescription> description_;
  std::vector<std::shared_ptr<const Frame>> first_frames_;
  std::size_t last_frame_size_ = 0;
  bool is_complete_ = true;
  bool is_trusted_ = true;
  /// Of any reading or input that was sent.
  double latest_time_ = -HUGE_VAL;
  /// Those that are not yet in `readings_`, which only a comparison or a correction needs.
  std::vector<std::shared_ptr<const Frame>> unlisted_frames_;
  /// By sample.
  std::vector<std::vector<Reading>> readings_;
  /// By sample, input and time.
  std::map<std::tuple<Index, Index, double>, double> levels_;
};

}  // namespace kinetrace
