#include "adapters/watch/folder_watch.hpp"

#include <algorithm>
#include <cmath>

#include "adapters/common/files.hpp"
#include "adapters/layout/layout.hpp"
#include "adapters/watch/experiments.hpp"
#include "adapters/watch/folder_scan.hpp"
#include "adapters/wire/clock.hpp"

namespace kinetrace {
namespace {

double calendar_s() { return 1e-9 * since_1970_ns(); }

/// Whether it is text that stops inside a line.
bool ends_inside_line(std::string_view bytes) {
  if (bytes.ends_with('\0')) bytes.remove_suffix(1);
  return !bytes.empty() && !bytes.starts_with("PK") && !bytes.ends_with('\n') && !bytes.ends_with('\r');
}

}  // namespace

struct FolderWatch::State {
  using Entry = FolderScan::Entry;
  using Experiment = Experiments::Experiment;

  State(WatchOptions chosen, EngineMemory engine)
      : options(std::move(chosen)), experiments(options, std::move(engine)) {}

  std::vector<Entry*> look(double now_s) {
    std::vector<std::filesystem::path> layouts = {options.load.layout, options.load.samples};
    for (const Experiment& each : experiments.all()) {
      if (!options.layout().empty() && each.is_wanted) layouts.push_back(options.own_layout(each.run.name()));
    }
    try {
      std::vector<Entry*> due = scan.look(options, layouts, now_s);
      remarks.make("folder", "");
      return due;
    } catch (const InputError& error) {
      remarks.make("folder", fmt::format("Waiting for the folder {}", error.what()));
      return {};
    }
  }

  void note_layout(Entry& entry) {
    entry.is_read = true;
    for (Experiment& each : experiments.all()) {
      if (each.has_ended) continue;
      each.run.touch();
      const bool is_kept = entry.is_new && entry.path == options.layout() && each.run.layout().kept() &&
                           !each.run.has_sample_sheet() && is_in_progress(each);
      if (!is_kept) continue;
      options.say(fmt::format("{} was saved again, and is for the next run. To correct run {}, save it as {}",
                              entry.path.filename().string(), each.run.name(),
                              options.own_layout(each.run.name()).string()));
    }
  }

  void read_all(const std::vector<Entry*>& due, double now_s) {
    const std::size_t older_before = older.size();
    for (Entry* entry : due) {
      std::erase(older, entry);
      if (entry->is_layout) {
        note_layout(*entry);
      } else if (!entry->is_new && entry->stamp.modified_s < recent_since_s) {
        entry->is_read = true;
        older.push_back(entry);
      } else {
        read(*entry, now_s, true);
      }
    }
    if (older.size() <= older_before) return;
    options.say(fmt::format("Skipping {} older file{}, up to {}. --all takes them.", older.size(),
                            older.size() == 1 ? "" : "s", older.back()->path.filename().string()));
  }

  /// The older files that lead up to a recent export without a long pause may be its earlier reads or
  /// injections.
  void read_leading_up_to(const Entry& recent) {
    auto first = older.end();
    for (const Entry* next = &recent; first != older.begin(); next = *--first) {
      if (std::abs(next->stamp.modified_s - first[-1]->stamp.modified_s) > longest_pause_s) break;
    }
    for (auto each = first; each != older.end(); ++each) read(**each, HUGE_VAL, false);
    older.erase(first, older.end());
  }

  void read(Entry& entry, double now_s, bool is_recent) {
    // A last line without its end is most often still being written.
    constexpr double settling_times_inside_line = 4;
    const std::string name = entry.path.string();
    const std::string short_name = entry.path.filename().string();
    try {
      const std::string bytes = read_file(entry.path);
      const bool is_cut = ends_inside_line(bytes) &&
                          now_s - entry.unread_since_s < settling_times_inside_line * options.settle_s;
      if (is_cut || stamp_of(entry.path) != entry.stamp) return;
      entry.is_read = true;
      remarks.make(name, take(entry, bytes, is_recent)
                             ? ""
                             : fmt::format("Skipping {}: it is not an export.", short_name));
    } catch (const UnfinishedInput&) {
      remarks.make(name, fmt::format("Waiting for the rest of {}.", short_name));
    } catch (const InputError& error) {
      // A file that cannot be opened may be locked by the instrument, and is tried again.
      remarks.make(name, fmt::format("{} {}", entry.is_read ? "Skipping it until it changes:" : "Waiting for",
                                     error.what()));
    }
  }

  /// False if it is no export, and never was one.
  bool take(const Entry& entry, std::string_view bytes, bool is_recent) {
    std::list<Experiment>& all = experiments.all();
    for (Experiment& each : all) {
      if (each.is_wanted && !each.has_ended && each.run.add_rows(entry.path, bytes)) return true;
    }
    const SourceFile source(bytes, entry.path.string());
    std::optional<ExportedFile> file = read_exported_file(source, options.load);
    if (!file)
      return std::ranges::any_of(all,
                                 [&](const Experiment& each) { return each.run.files().has(entry.path); });
    if (is_recent) read_leading_up_to(entry);
    const double age_s = entry.is_new ? 0 : std::max(0.0, calendar_s() - entry.stamp.modified_s);
    experiments.take(*std::move(file), source, steady_s() - age_s, is_recent);
    return true;
  }

  bool is_in_progress(const Experiment& experiment) const {
    return &experiment == experiments.latest() || !experiment.run.is_quiet();
  }

  WatchOptions options;
  Experiments experiments;
  Remarks remarks{options};
  FolderScan scan;
  /// Files that were there before, and have not changed since this time, belong to no run in progress.
  double recent_since_s = options.take_all ? -HUGE_VAL : calendar_s() - experiments.unsure_for_s();
  std::vector<Entry*> older;
};

void FolderWatch::check(const WatchOptions& options) {
  if (!std::filesystem::is_directory(options.folder))
    throw InputError("{}: no such folder.", options.folder.string());
  for (const auto& layout : {options.load.layout, options.load.samples}) {
    if (!layout.empty()) read_layout(layout, options.load);
  }
}

FolderWatch::FolderWatch(WatchOptions options, EngineMemory engine) {
  check(options);
  state_ = std::make_unique<State>(std::move(options), std::move(engine));
}

FolderWatch::~FolderWatch() = default;

std::vector<RunNews> FolderWatch::poll() {
  State& state = *state_;
  const double now_s = steady_s();
  state.experiments.forget_old();
  state.read_all(state.look(now_s), now_s);
  // A run keeps the layout that it begins with, so that must not be half saved.
  return state.experiments.news(!state.scan.is_pending(state.options.layout()));
}

RunNews FolderWatch::flush(const std::string& run) {
  return {run, state_->experiments.named(run).run.news(false)};
}

std::vector<std::string> FolderWatch::open_runs() const {
  std::vector<std::string> runs;
  for (const State::Experiment& each : state_->experiments.all()) {
    if (each.run.is_described() && !each.has_ended) runs.push_back(each.id);
  }
  return runs;
}

bool FolderWatch::is_in_progress(const std::string& run) const {
  return state_->is_in_progress(state_->experiments.named(run));
}

void FolderWatch::note_end(const std::string& run) { state_->experiments.named(run).has_ended = true; }

void FolderWatch::note_refusal(const std::string& run, const std::string& reason, bool is_described) {
  state_->experiments.named(run).run.note_refusal(reason, is_described);
}

bool FolderWatch::settled() const { return state_->scan.settled(); }

std::string FolderWatch::problem() const {
  const State::Experiment* latest = state_->experiments.latest();
  return latest == nullptr || latest->has_ended ? "" : latest->run.problem();
}

}  // namespace kinetrace
