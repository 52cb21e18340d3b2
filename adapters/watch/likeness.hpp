#pragma once
// Telling a later state of one experiment from another experiment, by their first readings.
#include <cstdint>
#include <span>
#include <vector>

#include "lib/run/events.hpp"

namespace kinetrace {

class Opening {
 public:
  static constexpr std::size_t frames = 4;

  Opening() = default;
  Opening(const RunDescription& description, std::span<const Frame> all_frames);

  enum class Likeness { disjoint, same, different };
  /// Same if most readings that both have, by sample, channel and time, are equal. Empty wells and zeros are
  /// equal in any two experiments, so the equal ones must also have as many values as there are unequal ones.
  Likeness compare(const Opening& other) const;
  /// Whether nearly all values of one are in the other, under whatever names: a table's may have been
  /// corrected.
  bool shares_values(const Opening& other) const;

 private:
  using Values = std::vector<std::pair<std::size_t, double>>;

  /// Sorts them at the first call, which never comes for a folder's only file.
  const Values& sorted_by_place() const;

  /// By a hash of their sample, channel and time.
  mutable Values values_;
  mutable bool is_sorted_ = false;
};

}  // namespace kinetrace
