#pragma once
#include <vector>

#include "lib/network/dictionary.hpp"
#include "lib/response/clean_history.hpp"

namespace kinetrace {

/// The history laid out series by series, in levels, for refinement.
class Courses {
 public:
  struct Row {
    Index series = 0;
    double time = 0;
    History::Id id = History::none;
    /// In median steps since the row above; 0 where a stretch starts.
    double interval = 0;
    /// Below 1 for evidence that has faded.
    double weight = 1;
    /// Rows of different series that end an interval at about the same time share a moment; or no_index.
    /// Series that have had other stimuli, or are of another batch, have other moments.
    Index moment = no_index;
    /// The same place in the stretch before, if the two have had the same intervals and weights; or no_index.
    Index twin = no_index;
    /// The mean level of each input over the interval.
    std::span<const double> inputs;
    /// As in History::Entry.
    double stimulated_at = 0;

    bool starts() const { return interval == 0; }
  };

  /// `clean` and `experiment` must outlive it.
  Courses(const CleanHistory& clean, const Experiment& experiment, double half_life);

  const CleanHistory& clean() const { return clean_; }
  const History& history() const { return history_; }
  const Dictionary& dictionary() const { return dictionary_; }
  const Scaling& scaling() const { return clean_.scaling(); }
  std::span<const Row> rows() const { return rows_; }
  /// Those of the rows `first` to `end - 1` that start a stretch.
  std::span<const Index> starts_between(std::size_t first, std::size_t end) const {
    return {std::ranges::lower_bound(starts_, first), std::ranges::lower_bound(starts_, end)};
  }
  /// The network is fitted to the first so many rows: all, unless the run is long.
  Index fitted_rows() const { return fitted_rows_; }
  /// The share of readings that look like gross errors.
  double spike_rate() const { return clean_.spike_rate(); }
  Index moments() const { return static_cast<Index>(moment_rows_.size()); }
  std::span<const Index> rows_at(Index moment) const { return moment_rows_[moment]; }

  /// Whether some inhibitor is known to block this species.
  bool blockable(Index species) const { return blockable_[species] != 0; }
  /// The share of its effect that is blocked over a row's interval.
  double blocked(Index species, std::size_t row) const {
    return blockable(species) ? dictionary_.blocked(species, rows_[row].inputs) : 0;
  }

  /// How much of a stimulus is still felt over a row's interval.
  const Fading& felt(std::size_t row) const { return felt_[row]; }

  /// One species in every row; no_value where it was not measured.
  std::span<const double> levels(Index species) const {
    return {&levels_[species * rows_.size()], rows_.size()};
  }
  std::span<const std::uint8_t> replicates(Index species) const {
    return {&replicates_[species * rows_.size()], rows_.size()};
  }
  /// Judged afresh on the whole history.
  bool is_spike(Index species, std::size_t row) const { return spikes_[species * rows_.size() + row]; }

 private:
  void lay_out_rows(double half_life);
  void add_stretch(std::span<const History::Id> ids);
  void assign_moments();
  /// False if they are too few.
  bool add_moment(std::span<const Index> rows);
  void find_twins();
  void read_levels();

  const CleanHistory& clean_;
  const History& history_;
  Dictionary dictionary_;
  std::vector<Row> rows_;
  std::vector<Fading> felt_;
  std::vector<Index> starts_;
  Index fitted_rows_ = 0;
  std::vector<std::vector<Index>> moment_rows_;
  std::vector<double> levels_;
  std::vector<std::uint8_t> replicates_, blockable_;
  std::vector<bool> spikes_;
};

}  // namespace kinetrace
