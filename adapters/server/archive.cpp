#include "adapters/server/archive.hpp"

#include <algorithm>
#include <charconv>

#include "adapters/recording/reader.hpp"

namespace kinetrace::server {

namespace fs = std::filesystem;

Archive::Archive(fs::path recording_path, fs::path folder) : folder_(std::move(folder)) {
  std::error_code left_to_open;
  fs::create_directories(recording_path.parent_path(), left_to_open);
  first_ = std::make_shared<RecordingFile>(std::move(recording_path), RecordingFile::Access::write);
  survey(1);
  const std::string prefix = first_->path().stem().string() + ".run-";
  for (const fs::directory_entry& entry :
       fs::directory_iterator(fs::absolute(first_->path()).parent_path())) {
    const std::string name = entry.path().filename();
    unsigned number = 0;
    if (name.starts_with(prefix)) std::from_chars(&name[prefix.size()], name.data() + name.size(), number);
    if (number > 1 && recording(number).filename() == name) survey(number);
  }
}

Archive::~Archive() {
  std::error_code ignored;
  if (fs::file_size(first_->path(), ignored) == 0) fs::remove(first_->path(), ignored);
}

void Archive::survey(unsigned number) {
  const RecordingFile file(recording(number), RecordingFile::Access::read);
  RecordingReader reader(file);
  std::optional<Entry> found;
  const auto note_run = [&](const mcap::Entry& entry, const wire::Message& message) {
    const RunDescription* description = message.description();
    if (!found)
      found = {number, message.header.run, description == nullptr ? "" : description->name, entry.time_ns};
  };
  while (!found && reader.read_chunk(note_run, mcap::Channel::events)) {
  }
  if (!found) return;
  const auto age = [&](unsigned n) { return std::pair(fs::last_write_time(recording(n)), n); };
  if (numbers_.empty() || age(number) > age(latest_)) latest_ = number;
  add(*std::move(found));
}

fs::path Archive::recording(unsigned number) const {
  fs::path path = first_->path();
  if (number == 1) return path;
  return path.replace_filename(
      fmt::format("{}.run-{}{}", path.stem().string(), number, path.extension().string()));
}

fs::path Archive::folder(unsigned number) const {
  return number == 1 ? folder_ : folder_ / fmt::format("run-{}", number);
}

std::shared_ptr<RecordingFile> Archive::open(unsigned number) const {
  if (number == 1) return first_;
  return std::make_shared<RecordingFile>(recording(number), RecordingFile::Access::write);
}

unsigned Archive::unused() const {
  const auto is_first = [](const auto& entry) { return entry.second == 1; };
  if (std::ranges::none_of(numbers_, is_first)) return 1;
  unsigned number = 2;
  while (fs::exists(recording(number)) || fs::exists(folder(number))) ++number;
  return number;
}

unsigned Archive::find(const std::string& run) const {
  const auto found = numbers_.find(run);
  return found == numbers_.end() ? 0 : found->second;
}

void Archive::add(Entry entry) {
  numbers_[entry.run] = entry.number;
  const auto place = std::ranges::lower_bound(entries_, entry.began_ns, std::greater(), &Entry::began_ns);
  entries_.insert(place, std::move(entry));
}

Receipts& Archive::receipts(unsigned number) {
  if (!receipts_.contains(number)) {
    Receipts found;
    const RecordingFile file(recording(number), RecordingFile::Access::read);
    RecordingReader(file).read_all(
        [&](const mcap::Entry& entry, const wire::Message& message) { found.note(entry.channel, message); });
    put_away(number, std::move(found));
  }
  return receipts_.at(number);
}

const Receipts* Archive::known_receipts(unsigned number) const {
  const auto found = receipts_.find(number);
  return found == receipts_.end() ? nullptr : &found->second;
}

void Archive::put_away(unsigned number, Receipts receipts) { receipts_[number] = std::move(receipts); }

}  // namespace kinetrace::server
