#include "adapters/watch/folder_scan.hpp"

#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>

#include "adapters/sources/merge.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {

std::optional<FileStamp> stamp_of(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileStamp{static_cast<std::uintmax_t>(status.st_size),
                   status.st_mtim.tv_sec + 1e-9 * status.st_mtim.tv_nsec, status.st_ino};
}

void FolderScan::note(const std::filesystem::path& path, bool is_layout, double now_s) {
  const auto stamp = stamp_of(path);
  if (!stamp) return;
  const auto [position, is_added] =
      entries_.try_emplace(path, Entry{path, *stamp, has_looked_, now_s, now_s});
  Entry& entry = position->second;
  entry.is_present = true;
  entry.is_layout = is_layout;
  // Some network file systems number their files anew when they reconnect, so that alone makes no file new.
  if (is_added || entry.stamp == *stamp) return;
  entry.is_new =
      entry.is_new || entry.stamp.size != stamp->size || entry.stamp.modified_s != stamp->modified_s;
  entry.stamp = *stamp;
  entry.changed_s = now_s;
  if (std::exchange(entry.is_read, false)) entry.unread_since_s = now_s;
}

std::vector<FolderScan::Entry*> FolderScan::look(const WatchOptions& options,
                                                 const std::vector<std::filesystem::path>& layouts,
                                                 double now_s) {
  // A file that never rests is read all the same after this many settling times.
  constexpr double most_settling_times = 10;
  for (auto& [path, entry] : entries_) entry.is_present = false;
  std::error_code error;
  for (std::filesystem::directory_iterator each(options.folder, error), end; !error && each != end;
       each.increment(error)) {
    const std::filesystem::path& path = each->path();
    const bool is_chosen = fnmatch(options.pattern.c_str(), path.filename().c_str(), FNM_CASEFOLD) == 0;
    const bool is_own_layout = !options.layout().empty() &&
                               path.filename().string().ends_with(options.own_layout("").filename().string());
    if (is_chosen && !is_own_layout && may_be_export(path, options.load)) note(path, false, now_s);
  }
  if (error) throw InputError("{}: {}.", options.folder.string(), error.message());
  for (const std::filesystem::path& layout : layouts) note(layout, true, now_s);
  has_looked_ = true;

  std::vector<Entry*> due;
  for (auto& [path, entry] : entries_) {
    const bool has_rested = now_s - entry.changed_s >= options.settle_s;
    const bool is_overdue = now_s - entry.unread_since_s >= most_settling_times * options.settle_s;
    if (entry.is_present && !entry.is_read && (has_rested || is_overdue)) due.push_back(&entry);
  }
  std::ranges::sort(due, [](const Entry* left, const Entry* right) {
    if (left->stamp.modified_s != right->stamp.modified_s)
      return left->stamp.modified_s < right->stamp.modified_s;
    return natural_less(left->path.native(), right->path.native());
  });
  return due;
}

bool FolderScan::is_pending(const std::filesystem::path& path) const {
  const auto found = entries_.find(path);
  return found != entries_.end() && found->second.is_present && !found->second.is_read;
}

bool FolderScan::settled() const {
  return std::ranges::all_of(
      entries_, [](const auto& entry) { return entry.second.is_read || !entry.second.is_present; });
}

}  // namespace kinetrace
