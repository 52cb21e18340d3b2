#pragma once
// What a reader of one file format offers. adapters/sources holds the list of formats.
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/common/dataset.hpp"
#include "adapters/common/error.hpp"
#include "adapters/tables/grid.hpp"
#include "adapters/tables/listing.hpp"

namespace kinetrace {

/// The file stops before its end, or has no readings yet: it may still be being written.
class UnfinishedInput : public InputError {
 public:
  using InputError::InputError;
};

struct LoadOptions {
  /// Empty for none.
  std::filesystem::path layout;
  std::filesystem::path samples;
  /// The unit of times that are written without one: "s", "min", "h", "d", or empty if unknown.
  std::string time_unit;
  /// Seconds between the reads of a plate export that gives no times.
  std::optional<double> interval_s;
  /// The file's own name for a column, by the name that its reader looks for.
  std::map<std::string, std::string> columns;
  /// What a layout's column means, by its header: "stim:EGF", "group", "ignore" and so on.
  std::map<std::string, std::string> layout_columns;
  /// The same for a wide or long table: "series", "channel", "readings", "ignore" or an input.
  std::map<std::string, std::string> table_columns;
  /// What a table's readings are named after: "species", "conditions", or empty to go by the names.
  std::string names_are;
  /// Mass spectrometry: the filters on sites and identifications, and "site", "peptide" or "protein".
  double least_localisation = 0.75;
  double most_q_value = 0.01;
  std::string roll_up = "site";
  /// How quantities are written: "linear", "log2", "log10" or "ln"; empty to go by the file.
  std::string scale;
  /// For a listing: quantities as they were measured, where a report also has normalised ones.
  bool as_measured = false;
  /// In place of `layout`, one for each of several batches, in the order of their files.
  std::vector<std::filesystem::path> batch_layouts;
};

/// A file's bytes, which the caller keeps alive, and its cells.
class SourceFile {
 public:
  SourceFile(std::string_view bytes, std::string name) : bytes_(bytes), name_(std::move(name)) {}

  std::string_view bytes() const { return bytes_; }
  const std::string& name() const { return name_; }
  /// Split at the first call, so formats that are not tables must be tried first. Never empty.
  const std::vector<Grid>& grids() const {
    if (grids_.empty()) grids_ = parse_grids(bytes_, name_, /*bytes_stay=*/true);
    return grids_;
  }
  bool has_grids() const { return !grids_.empty(); }

 private:
  std::string_view bytes_;
  std::string name_;
  mutable std::vector<Grid> grids_;
};

struct Format {
  /// For people, such as "BioTek Gen5".
  std::string_view name;
  /// Decides from the file's structure, quickly.
  bool (*recognises)(const SourceFile&);
  Listing (*list)(const SourceFile&, const LoadOptions&);
  /// The caller fills in the run's name, the format's name if it is left empty and the checksums, and
  /// applies any layout.
  Dataset (*load)(const SourceFile&, const LoadOptions&);
};

}  // namespace kinetrace
