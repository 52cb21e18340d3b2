#pragma once
// Whether the names of a table's columns of readings, or of its rows if times run across, are species or
// conditions. Unless the user or a column "series" has settled that, the answer is noted or the table
// refused.
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/run/events.hpp"

namespace kinetrace {

struct NamedReadings {
  /// For messages.
  std::string place;
  /// As LoadOptions has it.
  std::string_view names_are;
  bool has_series_column = false;
  /// Other columns tell series apart.
  bool has_labels = false;
  std::vector<std::string_view> names;
  /// One above each name, or none.
  std::vector<std::string_view> headings;
};

struct ReadingNames {
  struct Place {
    Index series = 0;
    Index species = 0;
  };
  /// Empty if no name is that of a series.
  std::vector<std::string> series;
  std::vector<std::string> species;
  /// One for each name. Replicates share theirs.
  std::vector<Place> places;
  bool are_wells = false;
};

/// Throws InputError.
ReadingNames interpret_names(NamedReadings readings, std::vector<std::string>& notes);

/// Whether the titles of tables that stand below one another name their species, and not their series. Notes
/// which, if there are any.
bool titles_name_species(std::span<const std::string_view> titles, const ReadingNames& names,
                         std::vector<std::string>& notes);

/// Whether at least half are.
bool are_phosphoproteins(std::span<const std::string_view> names);

/// The name is added if it is new.
Index position_among(std::vector<std::string>& names, std::string_view name);

}  // namespace kinetrace
