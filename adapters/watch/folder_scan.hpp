#pragma once
#include <map>
#include <optional>
#include <vector>

#include "adapters/watch/watch_options.hpp"

namespace kinetrace {

struct FileStamp {
  std::uintmax_t size = 0;
  /// By the clock of the computer that holds the folder.
  double modified_s = 0;
  /// Tells a file that was replaced within one tick of that clock.
  std::uintmax_t inode = 0;
  bool operator==(const FileStamp&) const = default;
};

/// Nothing unless it is a regular file.
std::optional<FileStamp> stamp_of(const std::filesystem::path& path);

/// Notices which files have changed and come to rest.
class FolderScan {
 public:
  struct Entry {
    std::filesystem::path path;
    FileStamp stamp;
    /// It has appeared or changed since the first look.
    bool is_new = false;
    /// On the steady clock: when the stamp last changed, and when the file first differed from what was read.
    double changed_s = 0;
    double unread_since_s = 0;
    bool is_read = false;
    bool is_layout = false;
    bool is_present = true;
  };

  /// Returns the files that are due to be read, oldest first; the caller sets is_read. The `layouts` are
  /// among them, wherever they lie. Throws InputError if the folder cannot be listed.
  std::vector<Entry*> look(const WatchOptions& options, const std::vector<std::filesystem::path>& layouts,
                           double now_s);
  bool settled() const;
  /// Whether the file has changed since it was read.
  bool is_pending(const std::filesystem::path& path) const;

 private:
  void note(const std::filesystem::path& path, bool is_layout, double now_s);

  std::map<std::filesystem::path, Entry> entries_;
  bool has_looked_ = false;
};

}  // namespace kinetrace
