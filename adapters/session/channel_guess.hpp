#pragma once
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lib/prepare/survey.hpp"

namespace kinetrace {

/// What a plate's channels are, judging by their names and readings.
struct ChannelGuess {
  /// The optical density that fluorescence and luminescence are divided by, or no_index.
  Index density = no_index;
  /// Absorbances are not divided by it.
  std::vector<Index> absorbances;
  std::vector<Duplicate> duplicates;
  /// Pairs that overlap, as neighbouring wavelengths do, but are not merged.
  std::vector<std::pair<Index, Index>> twins;
  /// For each channel, if the plate has no blanks and its growth shows them.
  std::vector<double> backgrounds;

  bool operator==(const ChannelGuess&) const = default;
  /// Equal but for the numbers that convert duplicates, and those of the backgrounds.
  bool resembles(const ChannelGuess& other) const;
};

/// Only the `candidates` can be a density or a duplicate. Without readings, it goes by names alone.
ChannelGuess guess_channels(const std::vector<std::string>& names, const std::vector<Index>& candidates,
                            const ChannelSurvey& survey);

/// The longer and the shorter wavelength, if the channels are just two emissions, as in BRET or FRET.
std::optional<std::pair<std::string, std::string>> emission_pair(const std::vector<std::string>& names);

/// The channels that `lists` name as one, each converted to the first of its list.
std::vector<Duplicate> fit_duplicates(const std::vector<std::vector<Index>>& lists,
                                      const ChannelSurvey& survey);

/// Whether a name is that of a density, a fluorescent or luminescent reporter, a reader's label or a loading
/// control, rather than of something that a drug could block.
bool names_reporter(std::string_view name);

}  // namespace kinetrace
