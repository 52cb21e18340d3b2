#pragma once
#include "lib/core/ring.hpp"
#include "lib/network/dictionary.hpp"
#include "lib/network/history.hpp"

namespace kinetrace {

/// The means of recent rows of peers: series that have had the same stimuli, read at about the same time.
/// What peers have in common is one piece of evidence, however many they are. Does not allocate.
class Peers {
 public:
  Peers(Arena& arena, Index series, Index width);
  void clear() { groups_.clear(); }

  struct Group {
    std::uint64_t stimuli = 0;
    double time = no_value;
  };
  /// The means of a row's peers so far, and how many rows each is of; all 0 if it is the first.
  struct Means {
    std::span<double> values;
    std::span<float> counts;

    /// Takes in one value of the row. Returns how it differs from those before, scaled to the variance of a
    /// single row (Helmert's contrast); or the value itself if it is the first.
    double contrast(std::size_t column, double value) const {
      const double before = counts[column]++;
      const double difference = value - values[column];
      values[column] += difference / (before + 1);
      return before == 0 ? value : difference * std::sqrt(before / (before + 1));
    }
  };
  Means find(const History::Entry& entry, double interval);

 private:
  std::size_t width_;
  Ring<Group> groups_;
  std::span<double> values_;
  std::span<float> counts_;
};

}  // namespace kinetrace
