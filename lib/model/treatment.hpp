#pragma once
#include <vector>

#include "lib/core/observation.hpp"

namespace kinetrace {

/// One agent's level from a time on.
struct Dosing {
  double time = 0;
  /// The number of species plus an input; or a species, of whose effect on others `level` is then blocked.
  Index agent = 0;
  double level = 0;
  bool operator==(const Dosing&) const = default;
};

/// All that is done to one series, by rising time. Every agent starts at 0.
using Treatment = std::vector<Dosing>;

}  // namespace kinetrace
