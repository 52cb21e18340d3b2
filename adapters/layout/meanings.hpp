#pragma once
// What each column of a layout means: by the settings, its header, or its cells.
#include <initializer_list>

#include "adapters/layout/layout.hpp"

namespace kinetrace {

enum class Meaning {
  label,  ///< anything else that tells conditions apart
  ignored,
  condition,
  series,
  replicate,
  culture,
  batch,
  group,
  species,
  role,     ///< words such as "blank"
  blank,    ///< yes or no
  vehicle,  ///< yes or no
  exclude,  ///< yes or no
  time,
  start,  ///< when inputs are added
  input,  ///< doses of the input that the header names
  agent,  ///< names of inputs
  dose,   ///< doses of the input that an agent column names
  dose_unit,
};

struct ColumnMeaning {
  Meaning meaning = Meaning::label;
  /// For an input, "stim:EGF". For an agent, "stim:" or "inhibit:". For a start or dose, the one input or
  /// agent that it belongs to, if any.
  std::string subject;
  /// From the header.
  std::string unit;
  bool from_settings = false;
};

/// Ends the headers of the labels that are cut from runs' names, which the user never wrote.
inline constexpr std::string_view name_part_ending = " of the name";

using Meanings = std::vector<ColumnMeaning>;

ColumnMeaning meaning_of_header(std::string_view header);
Meanings meanings_of(const Layout& layout, const LoadOptions& options, std::vector<std::string>& notes);

/// The first column with this meaning.
std::optional<std::size_t> column_meaning(const Meanings& meanings, Meaning meaning);

/// The role of each row.
std::vector<Sample::Role> roles_of(const Layout& layout, const Meanings& meanings,
                                   std::vector<std::string>& notes);

}  // namespace kinetrace
