#pragma once
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "lib/core/observation.hpp"
#include "lib/core/ring.hpp"

namespace kinetrace {

/// One species in one observation, in the units of the data.
struct Cell {
  /// no_value if missing. With no replicates it is a lower bound.
  double reading = no_value;
  /// The filter's estimate or, with a measurement matrix, the recovery's; no_value if the species has never
  /// been read. A spike has misled the filter, so SpikeFinder then puts in what the neighbours suggest.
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
        entries_(arena, capacity),
        cells_(arena.take<Cell>(std::size_t{capacity} * species)),
        input_levels_(arena.take<double>(std::size_t{capacity} * 2 * inputs)) {}

  /// A plain copy would share the cells, and let those of a const history be changed.
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  /// A copy with no room to spare.
  History(Arena& arena, const History& other) : History(arena, other.species_, other.inputs_, other.size()) {
    end_ = other.end_;
    if (!arena.holds()) return;
    for (Id id = begin(); id < end(); ++id) {
      entries_.push(other.entry(id));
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
  Id append(const Entry& added) {
    if (holds(added.previous)) entry(added.previous).next = end_;
    entries_.push(added);
    return end_++;
  }

  // These are of an observation that it holds.

  const Entry& entry(Id id) const { return (*entries_)[rank(id)]; }
  Entry& entry(Id id) { return (*entries_)[rank(id)]; }
  std::span<const Cell> cells(Id id) const { return cells_at(place(id)); }
  std::span<Cell> cells(Id id) { return cells_at(place(id)); }
  /// From this observation on.
  std::span<const double> inputs(Id id) const { return levels_at(2 * place(id)); }
  std::span<double> inputs(Id id) { return levels_at(2 * place(id)); }
  /// On average since the series' previous observation.
  std::span<const double> inputs_before(Id id) const { return levels_at(2 * place(id) + 1); }
  std::span<double> inputs_before(Id id) { return levels_at(2 * place(id) + 1); }

 private:
  std::size_t rank(Id id) const {
    assert(holds(id));
    return static_cast<std::size_t>(id - begin());
  }
  std::size_t place(Id id) const { return entries_.slot_of(entry(id)); }
  std::span<Cell> cells_at(std::size_t row) const { return cells_.subspan(row * species_, species_); }
  std::span<double> levels_at(std::size_t row) const { return input_levels_.subspan(row * inputs_, inputs_); }

  Index species_;
  Index inputs_;
  Index capacity_;
  Id end_ = 0;
  Ring<Entry> entries_;
  std::span<Cell> cells_;
  std::span<double> input_levels_;
};

}  // namespace kinetrace
