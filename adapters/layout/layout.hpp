#pragma once
// Plate layouts and sample sheets: what is in each well or injection. Everything here throws InputError.
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "adapters/tables/format.hpp"

namespace kinetrace {

/// A layout or sample sheet as it was written, before any column is given a meaning.
struct Layout {
  struct Row {
    /// A well such as "A1", or an injection's name.
    std::string sample;
    /// Empty if the row holds for every plate.
    std::string plate;
    /// One for each column; empty if not given. Numbers have a decimal point.
    std::vector<std::string> values;
    /// For messages: "layout.csv line 12".
    std::string place;
    /// What else a report may call the sample.
    std::vector<std::string> other_names;
  };

  std::string file_name;
  std::vector<std::string> columns;
  std::vector<Row> rows;
  /// What its reader left out.
  std::vector<std::string> notes;
};

/// Plater grids, a table with a row for each well or injection, or wellmap TOML.
Layout read_layout(const SourceFile& file, const LoadOptions& options = {});
Layout read_layout(const std::filesystem::path& path, const LoadOptions& options = {});

/// Nothing unless the file is plainly a layout or sample sheet, rather than readings.
std::optional<Layout> find_layout(const SourceFile& file);

/// Gives the samples their roles, series, conditions, times and planned inputs, and notes what it assumed.
/// A mass spectrometer's frames, one for each injection, are put in the order of those times.
void apply_layout(Dataset& dataset, const Layout& layout, const LoadOptions& options = {});

/// A run's samples and planned inputs as a layout in CSV that reads back to the same: the template for a
/// plate that has no layout, a sample sheet, or a batch of suggested wells.
std::string layout_csv(const RunDescription& description);

}  // namespace kinetrace
