#pragma once
// Labs take one untreated sample at time 0 for several treatments, since none has acted yet.
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "adapters/common/dataset.hpp"
#include "adapters/tables/grid.hpp"

namespace kinetrace {

/// The other words of a control's name: "WT" for "WT ctrl", and "EGF" and "nM" for "EGF 0 nM". Nothing if no
/// word says that it was untreated.
std::optional<std::vector<std::string_view>> words_beside_control(std::string_view name);

/// The position of the one baseline that agrees most with a series. A negative agreement rules one out.
std::optional<std::size_t> closest_baseline(std::span<const int> agreements);

/// A table's control that was read only at the first time begins each series of its group that lacks that
/// time, and is then no series itself. The frames must be as TableBuilder gives them. `labels` are the
/// columns that named the series.
void share_baselines(Dataset& dataset, const Grid& grid, std::size_t header_row,
                     std::span<const std::size_t> labels);

}  // namespace kinetrace
