#pragma once
#include <optional>
#include <string>

#include "adapters/sources/merge.hpp"

namespace kinetrace {

/// Reads only the rows that were added to the end of a plain table.
///
/// The usual reader is given the header, the last old rows and the new ones. It decides some things from all
/// the rows it sees, so its result counts only if it makes of the old rows just what it made of them before.
class GrowingTable {
 public:
  /// Nothing unless the file, which was read from `source`, is a table that can be followed in this way.
  static std::optional<GrowingTable> of(const SourceFile& source, const ExportedFile& file);

  /// If `bytes` are the old ones and then whole rows of later times: the file with only those frames,
  /// which the caller adds to `known`. Otherwise nothing, and the whole file must be read.
  std::optional<ExportedFile> read_added(std::string_view bytes, const ExportedFile& known,
                                         const LoadOptions& options);

  /// As many frames, of which only the first and those that read_added() compares with are filled.
  static std::vector<Frame> outline(const Dataset& table);
  /// All the frames so far.
  std::vector<Frame> read_again(const ExportedFile& known, const LoadOptions& options) const;

 private:
  std::string bytes_;
  std::string checksum_;
  /// What the table's decimal mark makes of 1.234.
  std::optional<double> mark_probe_;
};

}  // namespace kinetrace
