#pragma once
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "adapters/recording/file.hpp"
#include "adapters/server/receipts.hpp"

namespace kinetrace::server {

/// Where the runs go. The first has the recording and the folder that the user named; the
/// second has RECORDING.run-2.mcap and FOLDER/run-2, and so on.
class Archive {
 public:
  struct Entry {
    unsigned number = 0;
    /// As in its envelopes, and as in its description.
    std::string run;
    std::string name;
    std::uint64_t began_ns = 0;
  };

  /// Locks the first recording, and with it the whole series.
  Archive(std::filesystem::path recording, std::filesystem::path folder);
  /// Removes the first recording if nothing was written to it.
  ~Archive();

  /// Runs are numbered from 1.
  std::filesystem::path recording(unsigned number) const;
  std::filesystem::path folder(unsigned number) const;
  std::shared_ptr<RecordingFile> open(unsigned number) const;

  /// The run that was written to last, or 0.
  unsigned latest() const { return latest_; }
  /// The lowest number that is free.
  unsigned unused() const;
  /// 0 if there is no such run.
  unsigned find(const std::string& run) const;
  void add(Entry entry);
  /// Newest first.
  const std::deque<Entry>& entries() const { return entries_; }

  /// Of a run that is not open. They are read when first asked for.
  Receipts& receipts(unsigned number);
  /// Null unless they have been read or put away.
  const Receipts* known_receipts(unsigned number) const;
  void put_away(unsigned number, Receipts receipts);

 private:
  /// Notes which run the recording holds.
  void survey(unsigned number);

  std::filesystem::path folder_;
  std::shared_ptr<RecordingFile> first_;
  std::map<std::string, unsigned> numbers_;
  std::deque<Entry> entries_;
  std::map<unsigned, Receipts> receipts_;
  unsigned latest_ = 0;
};

}  // namespace kinetrace::server
