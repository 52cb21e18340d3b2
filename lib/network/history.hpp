#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "lib/core/arena.hpp"
#include "lib/core/observation.hpp"

namespace kinetrace {

/// One species in one observation, in the units of the data.
struct Cell {
  /// no_value if missing. With no replicates it is a lower bound.
  double reading = no_value;
  /// The filter's estimate; no_value if the species has never been read.
  double mean = no_value;
  float sd = 0;
  std::uint8_t replicates = 0;
  /// The reading looks like a gross error.
  bool spike = false;

  bool measured() const { return replicates != 0; }
  bool trusted() const { return measured() && !spike; }
  /// A filled-in value may be a regressor, never a target.
  double level() const { return trusted() ? reading : mean; }
};

/// The latest observations, numbered from the start of the run.
class History {
 public:
  using Id = std::uint64_t;
  static constexpr Id none = ~Id{0};

  struct Entry {
    Index series = 0;
    double time = 0;
    /// The same series' observations on either side.
    Id previous = none;
    Id next = none;
    /// Tells apart series that have had other stimuli so far, at whatever dose, or are of another batch.
    std::uint64_t stimuli = 0;
    /// When a stimulus last rose, or else the series began.
    double stimulated_at = 0;
    /// Some species took a sudden step into it.
    bool leaps = false;
  };

  History(Arena& arena, Index species, Index inputs, Index capacity)
      : species_(species),
        inputs_(inputs),
        capacity_(capacity),
        entries_(arena.take<Entry>(capacity)),
        cells_(arena.take<Cell>(std::size_t{capacity} * species)),
        input_levels_(arena.take<double>(std::size_t{capacity} * 2 * inputs)) {}

  /// A copy with no room to spare.
  History(Arena& arena, const History& other) : History(arena, other.species_, other.inputs_, other.size()) {
    end_ = other.end_;
    if (!arena.holds()) return;
    for (Id id = begin(); id < end(); ++id) {
      entries_[place(id)] = other.entry(id);
      std::ranges::copy(other.cells(id), cells(id).begin());
      std::ranges::copy(other.inputs(id), inputs(id).begin());
      std::ranges::copy(other.inputs_before(id), inputs_before(id).begin());
    }
  }

  Index species() const { return species_; }
  Index input_count() const { return inputs_; }
  Index capacity() const { return capacity_; }
  Index size() const { return static_cast<Index>(end_ - begin()); }
  Id begin() const { return end_ > capacity_ ? end_ - capacity_ : 0; }
  Id end() const { return end_; }
  bool holds(Id id) const { return id >= begin() && id < end_; }

  /// The caller fills in its cells and inputs.
  Id append(const Entry& entry) {
    if (holds(entry.previous)) entries_[place(entry.previous)].next = end_;
    entries_[place(end_)] = entry;
    return end_++;
  }

  Entry& entry(Id id) const { return entries_[place(id)]; }
  std::span<Cell> cells(Id id) const { return cells_.subspan(place(id) * species_, species_); }
  /// From this observation on, and on average since the series' previous one.
  std::span<double> inputs(Id id) const { return input_levels_.subspan(place(id) * 2 * inputs_, inputs_); }
  std::span<double> inputs_before(Id id) const {
    return input_levels_.subspan((place(id) * 2 + 1) * inputs_, inputs_);
  }

 private:
  std::size_t place(Id id) const { return static_cast<std::size_t>(id % capacity_); }

  Index species_;
  Index inputs_;
  Index capacity_;
  Id end_ = 0;
  std::span<Entry> entries_;
  std::span<Cell> cells_;
  std::span<double> input_levels_;
};

}  // namespace kinetrace
