#pragma once
// Suggestions as a plate that can be pipetted.
#include <string>
#include <vector>

#include "lib/run/run_results.hpp"

namespace kinetrace {

struct NextPlate {
  enum class Purpose : std::uint8_t { experiment, control, blank };
  struct Well {
    Purpose purpose = Purpose::experiment;
    /// For an experiment: which group's, and which of its suggestions.
    std::size_t group = 0;
    std::size_t suggestion = 0;
  };
  /// Its samples are the wells, and their conditions the treatments in words.
  RunDescription layout;
  /// One for each sample.
  std::vector<Well> wells;
};

/// All wells, row by row, of the smallest plate of 96, 384 or 1,536 that has the run's.
std::vector<std::string> wells_of_plate(const RunDescription& run);

/// In a reporter library, one for each reporter; otherwise one.
std::size_t wells_per_series(const RunDescription& run);

/// Fills the wells with blanks, controls and `replicates` of each suggestion, going round again if they run
/// out. Inhibitors that are yet to be obtained are used only where there is nothing else. Throws InputError.
NextPlate lay_out_plate(const RunDescription& run, const RunResults& results,
                        std::span<const std::string> wells, std::size_t replicates = 2);

/// A whole plate, for the report; "null" if there is nothing to lay out.
std::string next_plate_json(const RunDescription& run, const RunResults& results);

}  // namespace kinetrace
