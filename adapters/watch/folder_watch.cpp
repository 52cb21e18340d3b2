#include "adapters/watch/folder_watch.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "adapters/common/files.hpp"
#include "adapters/watch/folder_scan.hpp"
#include "adapters/watch/growing_table.hpp"
#include "adapters/watch/run_files.hpp"
#include "adapters/watch/sent_run.hpp"
#include "adapters/wire/clock.hpp"

namespace kinetrace {
namespace {

/// The slowest instruments deliver a point every 45 minutes, so a folder that has been quiet for longer holds
/// no run in progress.
constexpr double longest_cycle_s = 50 * 60;

double calendar_s() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// Whether it is text that stops inside a line.
bool ends_inside_line(std::string_view bytes) {
  if (bytes.ends_with('\0')) bytes.remove_suffix(1);
  return !bytes.empty() && !bytes.starts_with("PK") && !bytes.ends_with('\n') && !bytes.ends_with('\r');
}

/// How long a part of a cycle is kept back: two cycles.
double patience_s(const Dataset& dataset) {
  constexpr double least_s = 30;
  if (dataset.frames.size() < 2) return least_s;
  const double span_s =
      dataset.frames.back().readings.at(0).time - dataset.frames.front().readings.at(0).time;
  return std::clamp(2 * span_s / (dataset.frames.size() - 1), least_s, 2 * longest_cycle_s);
}

}  // namespace

struct FolderWatch::State {
  using Entry = FolderScan::Entry;

  void say(const std::string& sentence) const {
    if (options.say) options.say(sentence);
  }

  /// Unless it is what was last said of this subject.
  void say_once(const std::string& subject, const std::string& sentence) {
    if (std::exchange(last_said[subject], sentence) != sentence && !sentence.empty()) say(sentence);
  }

  /// Files that were there before, and have not changed since this time, belong to no run in progress.
  double recent_since_s(const std::vector<Entry*>& due) const {
    double since_s = options.take_all ? -HUGE_VAL : calendar_s() - longest_cycle_s;
    if (!sent.is_described() || has_given) return since_s;
    for (const Entry* entry : due) {
      if (entry->path.stem() == sent.name() || entry == due.back())
        since_s = std::min(since_s, entry->stamp.modified_s);
    }
    return since_s;
  }

  void read_all(const std::vector<Entry*>& due, double now_s, std::vector<Event>& events) {
    const double since_s = recent_since_s(due);
    const std::size_t older_before = older.size();
    for (Entry* entry : due) {
      std::erase(older, entry);
      if (files.empty() && !entry->is_new && entry->stamp.modified_s < since_s) {
        entry->is_read = true;
        older.push_back(entry);
      } else if (auto file = read(*entry, now_s, events)) {
        if (files.empty()) read_leading_up_to(*entry, events);
        take(*std::move(file), entry->stamp.modified_s, events);
      }
    }
    if (older.size() <= older_before) return;
    say(fmt::format("Skipping {} older file{}, up to {}. --all takes them.", older.size(),
                    older.size() == 1 ? "" : "s", older.back()->path.filename().string()));
  }

  /// The older files that lead up to a recent export without a long pause may be its earlier reads or
  /// injections.
  void read_leading_up_to(const Entry& recent, std::vector<Event>& events) {
    auto first = older.end();
    for (const Entry* next = &recent; first != older.begin(); next = *--first) {
      if (next->stamp.modified_s - first[-1]->stamp.modified_s > longest_pause_s) break;
    }
    for (auto each = first; each != older.end(); ++each) {
      if (auto file = read(**each, HUGE_VAL, events))
        take(*std::move(file), (*each)->stamp.modified_s, events);
    }
    older.erase(first, older.end());
  }

  /// Nothing if there is nothing more to take from the file.
  std::optional<ExportedFile> read(Entry& entry, double now_s, std::vector<Event>& events) {
    // A last line without its end is most often still being written.
    constexpr double settling_times_inside_line = 4;
    const std::string name = entry.path.string();
    try {
      const std::string bytes = read_file(entry.path);
      const bool is_cut = ends_inside_line(bytes) &&
                          now_s - entry.unread_since_s < settling_times_inside_line * options.settle_s;
      if (is_cut || stamp_of(entry.path) != entry.stamp) return std::nullopt;
      entry.is_read = true;
      if (take_added_rows(entry, bytes, events)) return std::nullopt;
      const SourceFile source(bytes, name);
      auto file = read_exported_file(source, options.load);
      if (file && (files.empty() || files.is_only(entry.path))) growing = GrowingTable::of(source, *file);
      say_once(name, file || files.has(entry.path)
                         ? ""
                         : fmt::format("Skipping {}: it is not an export.", entry.path.filename().string()));
      return file;
    } catch (const UnfinishedInput&) {
      say_once(name, fmt::format("Waiting for the rest of {}.", entry.path.filename().string()));
    } catch (const InputError& error) {
      // A file that cannot be opened may be locked by the instrument, and is tried again.
      say_once(name, fmt::format("{} {}", entry.is_read ? "Skipping it until it changes:" : "Waiting for",
                                 error.what()));
    }
    return std::nullopt;
  }

  /// False unless the run's only file is a table that has grown at its end.
  bool take_added_rows(const Entry& entry, std::string_view bytes, std::vector<Event>& events) {
    if (!growing || !files.is_only(entry.path)) return false;
    const auto added = growing->read_added(bytes, files.first().file, options.load);
    if (!added) return false;
    files.extend(*added, entry.stamp.modified_s);
    say_once(entry.path.string(), "");
    const bool was_all_given = has_given && !is_changed && !release_s && problem.empty();
    std::optional<Dataset> dataset = was_all_given ? merged({&*added}) : std::nullopt;
    is_changed = true;
    if (!dataset) return true;
    provenance = dataset->provenance;
    dataset->description.settings = options.settings;
    is_changed = !sent.append(*std::move(dataset), events);
    return true;
  }

  /// A stray file of another format does not end a run in progress.
  bool is_stray(const RunFiles::Member& next) const {
    const auto is_table = [](const RunFiles::Member& each) {
      return each.file.dataset() != nullptr &&
             each.file.dataset()->description.instrument == RunDescription::Instrument::table;
    };
    const double pause_s = next.modified_s - files.last().modified_s;
    const bool is_in_progress =
        has_given || (sent.is_described() && files.first().file.path.stem() == sent.name());
    if (is_in_progress || (is_table(next) && !is_table(files.first()))) return pause_s < longest_pause_s;
    return pause_s < 60 && is_table(next) == is_table(files.first());
  }

  void take(ExportedFile file, double file_modified_s, std::vector<Event>& events) {
    const std::filesystem::path path = file.path;
    RunFiles::Member next = RunFiles::member(std::move(file), file_modified_s);
    const RunFiles::Relation relation = files.relation(next);
    if (relation == RunFiles::Relation::other_format && is_stray(next)) {
      return say_once("format " + path.string(),
                      fmt::format("Skipping {} ({}): this run is in another format ({}).",
                                  path.filename().string(), next.file.format, files.first().file.format));
    }
    if (relation != RunFiles::Relation::joins &&
        !(options.take_all && relation == RunFiles::Relation::other_experiment)) {
      if (has_given && ended_files.contains(path) && !files.has(path) && is_alternating(path)) return;
      close_run(path, events);
    }
    if (!files.has(path)) unannounced.push_back(path);
    files.add(std::move(next));
    is_changed = true;
  }

  /// Two instruments that export to one folder would otherwise end each other's runs.
  bool is_alternating(const std::filesystem::path& path) {
    if (steady_s() - ended_files.at(path) > longest_cycle_s) return false;
    ended_files[path] = steady_s();
    say_once("ended " + path.string(),
             fmt::format("Skipping {}: its run has ended. --pattern chooses among experiments.",
                         path.filename().string()));
    return true;
  }

  void close_run(const std::filesystem::path& successor, std::vector<Event>& events) {
    const std::string name = files.last().file.path.filename().string();
    std::optional<Dataset> last = sent.is_described() ? merged(files.files()) : std::nullopt;
    if (last && (has_given || sent.matches(*last))) give(*std::move(last), false, events);
    if (has_given) {
      for (const ExportedFile* file : files.files()) ended_files[file->path] = steady_s();
      end_run(events);
      say(fmt::format("{} is another experiment, so the run of {} has ended.", successor.filename().string(),
                      name));
    } else {
      say(fmt::format("Skipping the earlier experiment that ends with {}.", name));
    }
    files = {};
    unannounced.clear();
  }

  void end_run(std::vector<Event>& events) {
    events.emplace_back(EndOfRun{});
    sent = {};
    has_given = false;
  }

  void announce(const Dataset& dataset) {
    for (const std::filesystem::path& path : std::exchange(unannounced, {})) {
      if (files.has(path))
        say(fmt::format("Taking {} ({}).", path.filename().string(), files.first().file.format));
    }
    if (has_given && !is_layout_changed) return;
    if (has_given) say("The layout was saved again, and now holds for the whole run.");
    for (const std::string& note : dataset.provenance.notes) say(note);
  }

  std::optional<Dataset> merged(const std::vector<const ExportedFile*>& parts) {
    std::optional<Dataset> dataset;
    problem.clear();
    try {
      if (!parts.empty()) dataset = merge_exported_files(parts, options.load);
    } catch (const InputError& error) {
      problem = error.what();
    }
    say_once("problem", problem.empty() ? "" : "Waiting for a change: " + problem);
    return dataset;
  }

  void give_what_is_new(bool hold_incomplete, std::vector<Event>& events) {
    is_changed = false;
    std::optional<Dataset> dataset = merged(files.files());
    if (!dataset) return release_s.reset();
    if (!has_given && !sent.matches(*dataset)) {
      // The files of the resumed run may yet come to rest.
      is_changed = !scan.settled();
      if (is_changed) return;
      say(fmt::format("The folder now holds another experiment, so the run of {} has ended.", sent.name()));
      end_run(events);
    }
    give(*std::move(dataset), hold_incomplete, events);
  }

  void give(Dataset dataset, bool hold_incomplete, std::vector<Event>& events) {
    announce(dataset);
    has_given = true;
    is_layout_changed = false;
    provenance = dataset.provenance;
    dataset.description.settings = options.settings;
    const double release_at_s = steady_s() + patience_s(dataset);
    SentRun::Update update = sent.update(std::move(dataset), hold_incomplete);
    if (update.frames_held == 0 || !release_s || !update.events.empty()) release_s = release_at_s;
    if (update.frames_held == 0) release_s.reset();
    say_once("gone", update.readings_gone == 0 ? ""
                                               : "Some readings are no longer in the files. They stay in the "
                                                 "run; `mark --exclude` leaves them out.");
    std::ranges::move(update.events, std::back_inserter(events));
  }

  WatchOptions options;
  FolderScan scan;
  std::vector<Entry*> older;
  RunFiles files;
  std::optional<GrowingTable> growing;
  std::vector<std::filesystem::path> unannounced;
  /// When each file of an ended run was last seen to change.
  std::map<std::filesystem::path, double> ended_files;
  SentRun sent;
  /// Events have been given for these files, or they have been matched with a resumed run.
  bool has_given = false;
  bool is_changed = false;
  bool is_layout_changed = false;
  /// When to give the part of a cycle that was kept back.
  std::optional<double> release_s;
  std::string problem;
  Provenance provenance;
  std::map<std::string, std::string> last_said;
};

FolderWatch::FolderWatch(WatchOptions options) : state_(std::make_unique<State>(State{std::move(options)})) {
  const WatchOptions& chosen = state_->options;
  if (!std::filesystem::is_directory(chosen.folder))
    throw InputError("{}: no such folder.", chosen.folder.string());
  for (const auto& layout : {chosen.load.layout, chosen.load.samples}) {
    if (!layout.empty()) read_layout(layout, chosen.load);
  }
}

FolderWatch::~FolderWatch() = default;
FolderWatch::FolderWatch(FolderWatch&&) noexcept = default;
FolderWatch& FolderWatch::operator=(FolderWatch&&) noexcept = default;

void FolderWatch::resume(const Event& event) { state_->sent.record(event); }

std::vector<Event> FolderWatch::poll() {
  State& state = *state_;
  const double now_s = steady_s();
  std::vector<FolderScan::Entry*> due;
  try {
    due = state.scan.look(state.options, now_s);
    state.say_once("folder", "");
  } catch (const InputError& error) {
    state.say_once("folder", fmt::format("Waiting for the folder {}", error.what()));
  }
  std::erase_if(due, [&](FolderScan::Entry* entry) {
    if (entry->path != state.options.load.layout && entry->path != state.options.load.samples) return false;
    entry->is_read = state.is_changed = true;
    state.is_layout_changed = entry->is_new;
    return true;
  });
  std::vector<Event> events;
  state.read_all(due, now_s, events);
  const bool is_overdue = state.release_s && now_s >= *state.release_s;
  if (state.is_changed || is_overdue) state.give_what_is_new(!is_overdue, events);
  return events;
}

std::vector<Event> FolderWatch::flush() {
  std::vector<Event> events;
  if (state_->release_s) state_->give_what_is_new(false, events);
  return events;
}

bool FolderWatch::settled() const { return state_->scan.settled() && !state_->is_changed; }
const std::string& FolderWatch::problem() const { return state_->problem; }
const Provenance& FolderWatch::provenance() const { return state_->provenance; }
std::string FolderWatch::fingerprint() const {
  return state_->files.empty() ? "" : state_->files.fingerprint();
}

}  // namespace kinetrace
