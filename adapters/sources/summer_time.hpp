#pragma once
// Instruments write local clock times without a zone, so a run that spans a change of the clocks gains or
// loses an hour. All times here are seconds since 1970 by that local clock.
#include <span>
#include <string>
#include <vector>

namespace kinetrace {

/// Takes the clock times of reads, in the order in which they were made. Where the clock has been changed by
/// an hour, it moves the later ones so that they keep the steady interval. Returns a note for each change.
std::vector<std::string> undo_clock_changes(std::span<double> clocks_s);

}  // namespace kinetrace
