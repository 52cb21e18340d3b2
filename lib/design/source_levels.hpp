#pragma once
#include <algorithm>
#include <cmath>
#include <span>

#include "lib/core/arena.hpp"
#include "lib/core/experiment.hpp"
#include "lib/core/moments.hpp"
#include "lib/network/dictionary.hpp"
#include "lib/network/history.hpp"

namespace kinetrace {

/// Where each source rests and how far it has moved, in the units of the data. Does not allocate.
class SourceLevels {
 public:
  /// `experiment.inputs` must outlive it.
  SourceLevels(Arena& arena, const Experiment& experiment)
      : inputs_(experiment.inputs),
        first_(arena.take<Moments>(experiment.species)),
        acting_(arena.take<Moments>(experiment.species + inputs_.size())),
        passed_(arena.take<double>(experiment.species)),
        highest_(arena.take<double>(inputs_.size())) {}
  /// A copy of `other`, which was made from an equal experiment.
  SourceLevels(Arena& arena, const Experiment& experiment, const SourceLevels& other)
      : SourceLevels(arena, experiment) {
    if (!arena.holds()) return;
    std::ranges::copy(other.first_, first_.begin());
    std::ranges::copy(other.acting_, acting_.begin());
    std::ranges::copy(other.highest_, highest_.begin());
  }

  void add(const History& history, History::Id id) noexcept {
    const std::span<const double> doses = history.inputs(id);
    std::ranges::fill(passed_, 1.0);
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      acting_[first_.size() + input].add(doses[input]);
      highest_[input] = std::max(highest_[input], std::abs(doses[input]));
    }
    const Dictionary dictionary{.species = history.species(), .inputs = inputs_};
    dictionary.for_each_blocked(doses, [&](Index species, double share) { passed_[species] = 1 - share; });
    const bool starts = history.entry(id).previous == History::none;
    for (std::size_t species = 0; species < first_.size(); ++species) {
      const double level = history.cells(id)[species].level();
      if (std::isnan(level)) continue;
      acting_[species].add(passed_[species] * level);
      if (starts || first_[species].weight() == 0) add_first(first_[species], level);
    }
  }

  /// The mean of the series' first levels, in which one that was kicked counts for little.
  double resting(Index species) const { return first_[species].mean(); }
  /// False for a species that has never been read: no edge of it can be learned.
  bool known(Index source) const { return source >= first_.size() || first_[source].weight() > 0; }
  /// The sum of squares about the mean, of the source as it acts on others.
  double squares(Index source) const { return acting_[source].variance() * acting_[source].weight(); }
  /// What counts as a large change: for a species the larger of its resting level and its sd, which is the
  /// unit of a kick; for an input its highest level, or else `otherwise`.
  double size(Index source, double otherwise = 1) const {
    const double size = source < first_.size()
                            ? std::max(std::abs(resting(source)), std::sqrt(acting_[source].variance()))
                            : highest_[source - first_.size()];
    return size > 0 ? size : otherwise;
  }

 private:
  static void add_first(Moments& first, double level) {
    const double usual = 0.2 * std::abs(first.mean()) + 2 * std::sqrt(first.variance());
    const double distance = usual > 0 ? (level - first.mean()) / usual : 0;
    first.add(level, 1 / (1 + distance * distance));
  }

  std::span<const Input> inputs_;
  std::span<Moments> first_, acting_;
  std::span<double> passed_, highest_;
};

}  // namespace kinetrace
