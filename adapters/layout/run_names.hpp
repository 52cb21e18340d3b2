#pragma once
// What the names of injections tell.
#include "adapters/layout/layout.hpp"

namespace kinetrace {

/// A run's name in lower case, without its folder and an ending such as .raw, .d or .mzML.
std::string run_key(std::string_view name);

/// The name of one label's sample in a run, such as "plex1 127N".
std::string labelled_run(std::string_view run, std::string_view label);

/// Whether a name has such an ending.
bool names_a_raw_file(std::string_view name);

/// Whether a name has a word such as "15min" or "T15".
bool names_a_time(std::string_view name);
/// For each name, whether it is a control without a time, where the others have times but none has time 0.
std::vector<bool> find_starting_controls(std::span<const std::string_view> names);

/// Gives a sheet without times a column of them, from conditions such as "15", "T15" or "EGF_15min", or else
/// from such words in the runs' names. The rest of the name then tells series apart. False if there are none.
bool ensure_times(Layout& sheet, const LoadOptions& options, std::vector<std::string>& notes);

}  // namespace kinetrace
