#pragma once
// Published matrices often hold logarithms of intensities or of ratios.
#include <deque>

#include "adapters/massspec/roll_up.hpp"

namespace kinetrace {

/// If the quantities are logarithms, points the shares at copies of their reports on a linear scale, which
/// are kept in `copies`, and notes it. Throws InputError if the values leave the scale open.
void undo_logarithms(std::span<ReportShare> shares, const LoadOptions& options,
                     std::deque<MassSpecReport>& copies, std::vector<std::string>& notes);

}  // namespace kinetrace
