#pragma once
#include <algorithm>
#include <chrono>
#include <deque>

#include "adapters/watch/folder_watch.hpp"
#include "adapters/watch/watched_run.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace kinetrace::testing {

/// A folder, its watch, and in place of an engine all that it has given and said.
struct Watched {
  struct Run {
    wire::RunEntry entry;
    std::vector<wire::Body> bodies;
  };

  Watched() { restart(); }

  void restart() {
    options.folder = folder.path();
    options.settle_s = 0;
    options.say = [this](const std::string& sentence) { said += sentence + '\n'; };
    const auto entries = [this] {
      std::vector<wire::RunEntry> newest_first;
      for (const Run& run : runs) newest_first.insert(newest_first.begin(), run.entry);
      return newest_first;
    };
    const auto recorded = [this](const std::string& id, const auto& take) {
      for (const wire::Body& body : runs.at(number_of(id)).bodies)
        take(wire::Message{{watch_source, id}, body});
    };
    watch.emplace(options, EngineMemory{"test-", entries, recorded});
  }

  void write(std::string_view name, std::string_view text, int hours_ago = 0) {
    const auto path = folder.write(name, text);
    // Two writes may fall within one tick of the file system's clock.
    std::filesystem::last_write_time(
        path, std::filesystem::file_time_type::clock::now() - std::chrono::hours(hours_ago));
  }

  std::size_t number_of(const std::string& id) const {
    return std::ranges::find(runs, id, [](const Run& run) { return run.entry.run; }) - runs.begin();
  }

  /// A letter for each event: Description, Amendment, Restatement, Frame or Correction. Those of any run but
  /// the first follow its number.
  std::string take(const std::vector<RunNews>& all) {
    std::string letters;
    last.clear();
    for (const RunNews& news : all) {
      const std::size_t number = number_of(news.run);
      if (number == runs.size()) runs.push_back({{news.run}});
      if (number > 0) letters += std::to_string(number + 1);
      for (const SharedBody& body : news.bodies) letters += record(runs[number], {{}, *body});
    }
    return letters;
  }
  std::string poll() { return take(watch->poll()); }
  std::string flush(std::size_t number = 0) { return take({watch->flush(runs.at(number).entry.run)}); }

  void end(std::size_t number) {
    runs.at(number).entry.phase = wire::Phase::ended;
    watch->note_end(runs[number].entry.run);
  }

  ScratchFolder folder;
  WatchOptions options;
  std::optional<FolderWatch> watch;
  std::deque<Run> runs;
  std::vector<Event> last;
  std::string said;

 private:
  std::string record(Run& run, const wire::Message& message) {
    run.bodies.push_back(message.body);
    if (const RunDescription* description = message.description()) run.entry.name = description->name;
    if (const auto* provenance = message.as<Provenance>()) {
      for (const auto& [name, sum] : provenance->checksums) run.entry.files[name] = sum;
    }
    if (message.as<Event>() == nullptr) return "";
    last.push_back(*message.as<Event>());
    if (message.as<Amendment>() != nullptr && message.as<Amendment>()->afresh) return "R";
    return {"DAFPCXE"[last.back().index()]};
  }
};

}  // namespace kinetrace::testing
