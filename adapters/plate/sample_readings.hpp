#pragma once
// For instruments whose samples need not be a plate's wells, or that list each reading with its own time.
#include <map>

#include "adapters/tables/cell_value.hpp"
#include "adapters/tables/format.hpp"
#include "adapters/tables/table_builder.hpp"

namespace kinetrace {

/// Collects readings in any order, and gives them as a plate's cycles.
class SampleReadings {
 public:
  Dataset dataset;

  /// Each is added if it is new. "A01" is the well "A1".
  Index sample(std::string_view name);
  Index channel(std::string_view name);
  void add(Index sample, Index channel, double time_s, CellValue cell) {
    append_reading(readings_, sample, channel, time_s, cell);
  }

  /// A column for each sample, in one channel. Columns with the same sample are replicates.
  void add_columns(const Grid& grid, CellAddress time_header, std::string_view unit, std::string_view channel,
                   const std::vector<std::pair<std::size_t, std::string>>& samples);

  /// Throws UnfinishedInput if there are no readings.
  Dataset finish(const std::string& file_name) &&;

 private:
  std::map<std::string, Index, std::less<>> samples_;
  std::vector<Reading> readings_;
};

/// Seconds from a number in this unit, which is no_value if unknown, or from a duration. Throws InputError
/// for anything else.
double read_time_s(const Grid& grid, CellAddress cell, double unit_s);

/// The format of a vendor whose files `read` turns into a run.
template <Dataset (*read)(const SourceFile&, const LoadOptions&)>
constexpr Format dataset_format(std::string_view name, bool (*recognises)(const SourceFile&)) {
  return {name, recognises,
          [](const SourceFile& file, const LoadOptions& options) { return list_table(read(file, options)); },
          read};
}

}  // namespace kinetrace
