#pragma once
// What each column of a wide or long table holds.
#include "adapters/tables/reading_names.hpp"
#include "adapters/tables/table_outline.hpp"

namespace kinetrace {

using OptionalColumn = std::optional<std::size_t>;

struct TableColumns {
  OptionalColumn series, plate, culture, group, condition, batch;
  /// Together they name a row's series.
  std::vector<std::size_t> names;
  /// For each row, the end of that name, if a sample's name holds it.
  std::vector<std::string> courses;
  /// With their names, such as "stim:EGF".
  std::vector<std::pair<std::size_t, std::string>> inputs;
  /// Only a long table has a channel. A site completes its name.
  OptionalColumn channel, site, flag;
  std::vector<std::size_t> readings;
  /// With a place for each column of readings.
  ReadingNames across;
  /// For each row, if the table says which readings are on one scale. Each scale is a plate and a batch.
  std::vector<std::string> scales;
  OptionalColumn date;
  bool names_wells = false;
  /// What `convert` prints has its wells under "sample", and its times in seconds.
  bool from_convert = false;
  std::vector<std::string> notes;
};

/// `times` has one for each of the table's rows. Throws InputError.
TableColumns find_table_columns(const Grid& grid, const TableOutline& table, std::span<const double> times,
                                const LoadOptions& options);

}  // namespace kinetrace
