#pragma once
#include <cstdint>
#include <vector>

#include "adapters/session/blueprint.hpp"

namespace kinetrace {

/// Gathers a run's RunSetup, except for its readings.
class SetupNotes {
 public:
  SetupNotes(const Ledger& ledger, const Blueprint& blueprint);

  /// The input is the description's. Of two changes at one time, that with the higher `order` stands.
  void note(const InputChange& change, std::uint64_t order);

  /// Without the prior.
  RunSetup setup() const;

 private:
  struct Change {
    InputChange change;
    std::uint64_t order = 0;
  };

  RunSetup fixed_;
  /// For each sample, how many more of its changes are kept. Only one sample of each series has any room.
  std::vector<std::size_t> room_;
  std::vector<Change> changes_;
};

}  // namespace kinetrace
