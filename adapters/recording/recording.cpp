#include "adapters/recording/recording.hpp"

#include <algorithm>
#include <utility>

#include "adapters/recording/reader.hpp"

namespace kinetrace {

bool is_recording(const std::filesystem::path& path) {
  // Looking at the start of a pipe would use it up.
  if (!std::filesystem::is_regular_file(path)) return false;
  std::string start;
  RecordingFile(path, RecordingFile::Access::read).read(0, mcap::magic.size(), start);
  return start == mcap::magic || path.extension() == ".mcap";
}

bool is_closed(const std::filesystem::path& recording) {
  const RecordingFile file(recording, RecordingFile::Access::read);
  std::string end;
  if (file.size() > mcap::magic.size()) file.read(file.size() - mcap::magic.size(), mcap::magic.size(), end);
  return end == mcap::magic;
}

void ProvenanceLog::note(const wire::Message& message) {
  if (const auto* loss = message.as<wire::Loss>()) losses_.push_back(*loss);
  const auto* later = message.as<Provenance>();
  if (later == nullptr) return;
  if (!later->format.empty()) told_.format = later->format;
  for (const auto& [file, sum] : later->checksums) told_.checksums[file] = sum;
  told_.counters = later->counters;
  told_.notes = later->notes;
}

Provenance ProvenanceLog::provenance() const {
  Provenance all = told_;
  for (const wire::Loss& loss : losses_) {
    all.counters["lost_events"] += loss.events;
    all.notes.insert(all.notes.end(), loss.notes.begin(), loss.notes.end());
  }
  return all;
}

Recording::Recording(std::filesystem::path path, std::uint64_t most_bytes) : path_(std::move(path)) {
  const RecordingFile file(path_, RecordingFile::Access::read);
  bytes_ = std::min(file.size(), most_bytes);
  RecordingReader reader(file, 0, bytes_);
  std::optional<wire::Message> first;
  const auto keep_first = [&](const mcap::Entry&, const wire::Message& message) {
    if (!first) first = message;
  };
  while (!first && reader.read_chunk(keep_first, mcap::Channel::events)) {
  }
  const auto* description = first ? first->as<RunDescription>() : nullptr;
  if (description == nullptr) throw InputError("{} holds no run: it has no description.", path_.string());
  run_ = first->header.run;
  description_ = *description;
}

Provenance Recording::replay(const std::function<void(const Event&)>& take) const {
  const RecordingFile file(path_, RecordingFile::Access::read);
  RecordingReader reader(file, 0, bytes_);
  ProvenanceLog log;
  bool is_described = false;
  reader.read_all(
      [&](const mcap::Entry&, const wire::Message& message) {
        if (const Event* event = message.event(std::exchange(is_described, true))) take(*event);
        log.note(message);
      },
      mcap::Channel::events);
  Provenance provenance = log.provenance();
  if (reader.torn_bytes() > 0) {
    provenance.notes.push_back(
        fmt::format("The last {} bytes of {}, from byte {}, are an unfinished write and were left out.",
                    reader.torn_bytes(), path_.string(), reader.offset()));
  }
  return provenance;
}

}  // namespace kinetrace
