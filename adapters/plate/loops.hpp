#pragma once
// A protocol that reads, dispenses and reads on has several kinetic loops, each of which names its channels
// anew.
#include "adapters/plate/plate_export.hpp"

namespace kinetrace {

/// Whether a later loop has a start time of its own, or shares the clock of the first.
enum class LoopClock : std::uint8_t { shared, by_start_times };

/// Fills in `joined_names` for channels with the same optics that were read one after the other, and notes
/// it.
void join_loops(PlateExport& plates, const std::map<std::string, std::string>& optics_by_channel,
                LoopClock clock);

/// Where a loop starts the clock again, moves it to one interval after the loop before, and notes it. Loops
/// count up in the order of the protocol. Returns whether any was moved.
bool line_up_loops(PlateExport& plates, const std::map<std::string, int>& loop_by_channel);

}  // namespace kinetrace
