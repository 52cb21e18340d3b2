#pragma once
// Questions to a refined result's model, as a table. All of it throws InputError.
#include <map>

#include "adapters/tables/format.hpp"
#include "lib/run/run_results.hpp"

namespace kinetrace {

/// A table with `series`, `time` and inputs, before its names are looked up.
struct Questions {
  struct Series {
    /// Empty to be named after its treatment, and to be asked of every group.
    std::string name;
    std::string group;
    /// The level of each of `inputs`, from each time on; no_value holds the one before. The first also hold
    /// from the run's start.
    std::map<double, std::vector<double>> rows;
  };
  std::string file_name;
  std::vector<std::string> inputs;
  /// Columns that are none of these. They must be species, as in a table of readings.
  std::vector<std::string> other_columns;
  /// Without times, each series has one row and is asked at the run's own.
  bool has_times = false;
  std::string time_unit;
  std::vector<Series> series;
};

Questions read_questions(const SourceFile& file);

/// The answers, as each group's forecasts of the series asked for. Its caveats say which go beyond the data.
/// Refuses more than `most_values` of them.
RunResults answer_questions(const Questions& questions, const RunResults& results,
                            std::size_t most_values = 20'000'000);

}  // namespace kinetrace
