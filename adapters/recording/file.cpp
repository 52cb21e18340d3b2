#include "adapters/recording/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "adapters/common/error.hpp"

namespace kinetrace {
namespace {

/// On an SMB share a lock bars every other descriptor from the bytes that it covers, and flock() covers all.
/// So the lock is on one byte that no recording reaches. It belongs to the descriptor, not the process.
bool lock_for_writing(int descriptor) {
  struct flock beyond_the_end = {};
  beyond_the_end.l_type = F_WRLCK;
  beyond_the_end.l_whence = SEEK_SET;
  beyond_the_end.l_start = off_t{1} << 62U;
  beyond_the_end.l_len = 1;
  return fcntl(descriptor, F_OFD_SETLK, &beyond_the_end) == 0;
}

}  // namespace

RecordingFile::RecordingFile(std::filesystem::path path, Access access) : path_(std::move(path)) {
  if (std::filesystem::exists(path_) && !std::filesystem::is_regular_file(path_))
    throw InputError("{}: a recording must be an ordinary file.", path_.string());
  descriptor_ = open(path_.c_str(), O_CLOEXEC | (access == Access::read ? O_RDONLY : O_RDWR | O_CREAT), 0666);
  require(descriptor_ >= 0 || (errno != ENOSPC && errno != EDQUOT), "create");
  if (descriptor_ < 0) throw InputError("{}: {}.", path_.string(), std::strerror(errno));
  if (access == Access::write && !lock_for_writing(descriptor_)) {
    const std::string cause =
        errno == EAGAIN || errno == EACCES ? "another engine is recording to it" : std::strerror(errno);
    close(descriptor_);
    throw InputError("{}: {}. Choose another file with --record.", path_.string(), cause);
  }
}

RecordingFile::~RecordingFile() { close(descriptor_); }

void RecordingFile::require(bool done, const char* verb) const {
  if (!done)
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("cannot {} {}", verb, path_.string()));
}

std::uint64_t RecordingFile::size() const {
  struct stat facts = {};
  require(fstat(descriptor_, &facts) == 0, "read");
  return facts.st_size;
}

void RecordingFile::read(std::uint64_t offset, std::size_t count, std::string& bytes) const {
  bytes.resize(count);
  std::size_t done = 0;
  while (done < count) {
    const ssize_t step = pread(descriptor_, &bytes[done], count - done, static_cast<off_t>(offset + done));
    require(step >= 0, "read");
    if (step == 0) break;
    done += step;
  }
  bytes.resize(done);
}

void RecordingFile::write(std::uint64_t offset, std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t step =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    require(step > 0, "write");
    done += step;
  }
}

void RecordingFile::truncate(std::uint64_t size) {
  require(ftruncate(descriptor_, static_cast<off_t>(size)) == 0, "write");
}

void RecordingFile::sync() {
  require(fdatasync(descriptor_) == 0, "write");
  if (folder_synced_) return;
  // The folders above may be new too. Some file systems cannot sync a folder, and need not.
  for (auto folder = std::filesystem::absolute(path_); folder.has_relative_path();) {
    folder = folder.parent_path();
    const int entry = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
    if (entry < 0) break;
    fsync(entry);
    close(entry);
  }
  folder_synced_ = true;
}

}  // namespace kinetrace
