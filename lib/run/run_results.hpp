#pragma once
// An engine's results with the names that people know them by: what is published and exported.
#include <cstdint>
#include <string>
#include <vector>

#include "lib/engine/results.hpp"
#include "lib/run/events.hpp"
#include "lib/run/run_setup.hpp"

namespace kinetrace {

/// What the indices in Results mean.
struct Names {
  std::vector<std::string> species;
  std::vector<std::string> inputs;
  std::vector<std::string> series;
  /// For putting treatments into words. The dose units do not travel in messages.
  std::string time_unit;
  std::vector<InputUnit> dose_units;

  const std::string& source(Index index) const {
    return index < species.size() ? species[index] : inputs[index - species.size()];
  }
};

/// A suggestion as a row of suggestions.csv.
struct SuggestionText {
  std::string action;
  std::string target;
  std::string reason;
  std::string treatment;
};

struct GroupResults {
  /// Empty unless the run has groups.
  std::string group;
  Names names;
  Results results;
  /// One for each of results.suggestions.
  std::vector<SuggestionText> suggestion_texts;
  /// Oldest first. Brief results hold only those of the last frame.
  std::vector<EdgeEvent> edge_events;
};

/// A well or injection with readings that were not ok.
struct FlaggedSample {
  Index sample = 0;
  std::uint64_t missing = 0;
  std::uint64_t saturated = 0;
  std::uint64_t excluded = 0;
};

struct RunResults {
  Tempo tempo = Tempo::step;
  /// How many frames it is as of.
  std::uint64_t frames = 0;
  /// A late frame, correction or exclusion is not yet part of it.
  bool provisional = false;
  /// The run has ended, and nothing follows.
  bool final = false;
  std::vector<GroupResults> groups;
  std::vector<FlaggedSample> flagged_samples;
  /// What was assumed in preparing the readings, as whole sentences.
  std::vector<std::string> notes;
  Counters counters;
  RunSetup setup;
};

}  // namespace kinetrace
