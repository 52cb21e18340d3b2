#pragma once
// Samples, channels, times and doses as people type them for `mark`. All of it throws InputError.
#include <string>
#include <vector>

#include "lib/run/events.hpp"

namespace kinetrace::cli {

/// Each word is a list with commas of wells, blocks of wells ("A1:H6"), or names of samples, series,
/// conditions, groups or plates. Case matters only where it tells two apart.
std::vector<Index> select_samples(const RunDescription& description, const std::vector<std::string>& words);
std::vector<Index> select_channels(const RunDescription& description, const std::vector<std::string>& words);

/// In the run's unit, from "25min", "1:30:00" or a bare number. It refuses what may be a time of day in a run
/// that has reached `latest_time`.
double parse_run_time(const std::string& text, const RunDescription& description, double latest_time,
                      const char* flag);

/// From "stim:EGF=10" or "inhibit:MEK=50%", with the input spelt as in the run if it has one like it.
Perturbation parse_perturbation(const std::string& text, const RunDescription& description);

}  // namespace kinetrace::cli
