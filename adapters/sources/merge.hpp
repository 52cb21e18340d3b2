#pragma once
// Several files as one run: one for each read of a plate, for each injection, or for each series.
#include <span>
#include <variant>

#include "adapters/massspec/report.hpp"

namespace kinetrace {

/// One file, read but not yet joined with others or with a layout.
struct ExportedFile {
  std::filesystem::path path;
  std::string format;
  std::string checksum;
  std::variant<Dataset, MassSpecReport> contents;

  const Dataset* dataset() const { return std::get_if<Dataset>(&contents); }
  const MassSpecReport* report() const { return std::get_if<MassSpecReport>(&contents); }
  /// One read of a plate, with no clock time.
  bool is_untimed_read() const;
};

/// Each name's position in `all`, to which new ones are added. `numbers` is the index of `all`.
std::vector<Index> renumber(const std::vector<std::string>& names, ExactNumbering& numbers,
                            std::vector<std::string>& all);

/// False for lock files, hidden and temporary files, vendors' own binary files, and the layout.
bool may_be_export(const std::filesystem::path& path, const LoadOptions& options);

/// Nothing for a layout, or a file of no known format. Throws InputError or UnfinishedInput.
std::optional<ExportedFile> read_exported_file(const SourceFile& file, const LoadOptions& options);

/// Files of one format, oldest first, with the layout applied. Plates are lined up by their clock times.
Dataset merge_exported_files(std::span<const ExportedFile* const> files, const LoadOptions& options);

/// All the exports in a folder, which must be of one format.
Dataset load_folder(const std::filesystem::path& folder, const LoadOptions& options);

/// Notes the checksum of the layout or sample sheet, and applies it unless the reader has.
void finish_with_layout(Dataset& dataset, const LoadOptions& options);

}  // namespace kinetrace
