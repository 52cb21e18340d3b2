#pragma once
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "adapters/settings/settings.hpp"
#include "lib/run/events.hpp"

namespace kinetrace {

/// All that a run's events have said, except its frames.
class Ledger {
 public:
  /// What stands in place of the readings of one sample, channel and time in the first `frames` frames.
  struct Replacement {
    std::uint64_t frames = 0;
    std::vector<Reading> readings;
  };
  using ReadingKey = std::tuple<Index, Index, double>;
  static ReadingKey key_of(const Reading& reading);

  /// Throws InputError, as check() does.
  explicit Ledger(const RunDescription& description);

  /// Throws InputError if the event does not fit the run's channels, inputs and samples.
  void check(const Event& event) const;
  void note(const Event& event);

  /// Inputs that only perturbations have named come last.
  const RunDescription& description() const { return description_; }
  const Settings& settings() const { return *settings_; }
  RunDescription::Instrument instrument() const;
  /// Whatever the letter case; no_index if the run has no such input.
  Index find_input(std::string_view name) const;
  /// For each sample, a hash of all changes of its inputs.
  std::vector<std::uint64_t> treatments() const;
  /// One for each sample that it applies to. Its input must be known.
  std::vector<InputChange> changes_of(const Perturbation& perturbation) const;

  /// When any input first left 0 in any sample; no_value if none has.
  double first_addition() const { return std::fmin(first_planned_addition_, first_later_addition_); }

  const std::vector<Perturbation>& perturbations() const { return perturbations_; }
  const std::vector<Exclusion>& exclusions() const { return exclusions_; }
  const std::map<ReadingKey, Replacement>& replacements() const { return replacements_; }
  std::uint64_t frames() const { return frames_; }
  /// The frames before those, which an amendment has made void.
  std::uint64_t void_frames() const { return void_frames_; }
  /// Input changes in the frames that count.
  std::uint64_t frame_changes() const { return frame_changes_; }
  /// Whether one of those follows a lost hour.
  bool has_lost_hour() const { return has_lost_hour_; }
  bool ended() const { return ended_; }

 private:
  struct Treatment {
    std::vector<double> levels;
    std::uint64_t hash = 0;

    void change(const InputChange& change, const std::string& name);
  };

  void check_amendment(const RunDescription& amended) const;
  void check_repeated(const RunDescription& repeated) const;
  void start_afresh(const RunDescription& description);
  void describe(const RunDescription& description);
  void add_input(const std::string& name);

  RunDescription description_;
  std::size_t described_inputs_ = 0;
  std::shared_ptr<const Settings> settings_;
  std::vector<Treatment> frame_treatments_;
  std::vector<Perturbation> perturbations_;
  std::vector<Exclusion> exclusions_;
  std::map<ReadingKey, Replacement> replacements_;
  double first_planned_addition_ = no_value;
  double first_later_addition_ = no_value;
  std::uint64_t frames_ = 0;
  std::uint64_t void_frames_ = 0;
  std::uint64_t frame_changes_ = 0;
  bool has_lost_hour_ = false;
  bool ended_ = false;
};

}  // namespace kinetrace
