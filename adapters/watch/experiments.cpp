#include "adapters/watch/experiments.hpp"

#include <algorithm>

#include "adapters/wire/clock.hpp"

namespace kinetrace {
namespace {

/// So many of the newest runs are taken to be still of interest, whatever their files are called.
constexpr std::size_t recent_runs = 8;

bool is_over(const wire::RunEntry& entry) { return entry.phase != wire::Phase::running; }

bool holds(const wire::RunEntry& entry, const ExportedFile& file) {
  const auto recorded = entry.files.find(file.path.filename().string());
  return recorded != entry.files.end() && recorded->second == file.checksum;
}

}  // namespace

Experiments::Experiments(const WatchOptions& options, EngineMemory engine)
    : options_(options), engine_(std::move(engine)), known_(engine_.runs()), remarks_(options) {}

double Experiments::unsure_for_s() const {
  double age_s = 0;
  for (std::size_t rank = 0; rank < std::min(known_.size(), recent_runs); ++rank) {
    if (rank == 0 || !is_over(known_[rank])) age_s = std::max(age_s, known_[rank].age_s);
  }
  return age_s + longest_cycle_s;
}

Experiments::Experiment* Experiments::find(const std::string& id) {
  const auto found = std::ranges::find(all_, id, &Experiment::id);
  return found == all_.end() ? nullptr : &*found;
}

Experiments::Experiment& Experiments::named(const std::string& id) { return *find(id); }

const Experiments::Experiment* Experiments::latest() const {
  const auto found = std::ranges::max_element(
      all_, {}, [](const Experiment& each) { return std::pair(each.is_wanted, each.run.changed_s()); });
  return found == all_.end() || !found->is_wanted ? nullptr : &*found;
}

Experiments::Experiment& Experiments::home_of(const RunFiles::Member& file) {
  for (Experiment& each : all_) {
    if (each.run.files().has(file.file.path) && each.run.files().knows(file)) return each;
  }
  for (Experiment& each : all_) {
    if (each.run.files().knows(file)) return each;
  }
  for (const wire::RunEntry& entry : known_) {
    if (!holds(entry, file.file)) continue;
    if (Experiment* known = find(entry.run)) return *known;
    return all_.emplace_front(Experiment{WatchedRun(options_), entry.run, false, false, is_over(entry)});
  }
  for (Experiment& each : all_) {
    const RunFiles& files = each.run.files();
    if (each.has_ended || files.empty() || files.first().file.format != file.file.format) continue;
    if (!options_.take_all && !files.is_joined_by(file)) continue;
    // Nobody is in touch with a quiet run, so it may have been ended unnoticed.
    if (each.is_placed && each.run.is_quiet()) {
      each.has_ended = std::ranges::any_of(engine_.runs(), [&](const wire::RunEntry& entry) {
        return entry.run == each.id && is_over(entry);
      });
    }
    if (!each.has_ended) return each;
  }
  return all_.emplace_front(Experiment{WatchedRun(options_)});
}

void Experiments::take(ExportedFile file, const SourceFile& source, double changed_s, bool is_recent) {
  RunFiles::Member member = RunFiles::member(std::move(file));
  member.is_recorded =
      std::ranges::any_of(known_, [&](const auto& entry) { return holds(entry, member.file); });
  Experiment& home = home_of(member);
  home.is_wanted = home.is_wanted || is_recent;
  home.run.add(std::move(member), &source, changed_s);
  rehome_foreign(home);
}

void Experiments::rehome_foreign(Experiment& experiment) {
  Experiment* next = nullptr;
  for (RunFiles::Member& file : experiment.run.take_foreign()) {
    if (next == nullptr || !next->run.files().is_joined_by(file))
      next = &all_.emplace_front(Experiment{WatchedRun(options_), "", experiment.is_wanted});
    next->run.add(std::move(file), nullptr, experiment.run.changed_s());
  }
}

bool Experiments::resume(Experiment& experiment, const Dataset& dataset) {
  const std::string usual_id = engine_.prefix + experiment.run.files().fingerprint();
  const auto namesake = std::ranges::find(known_, experiment.run.name(), &wire::RunEntry::name);
  for (auto entry = known_.begin(); entry != known_.end(); ++entry) {
    const bool is_own = entry->run == experiment.id;
    const bool is_likely =
        entry->run == usual_id || entry == namesake || entry - known_.begin() < std::ptrdiff_t{recent_runs};
    if (!is_own && (!experiment.id.empty() || !is_likely || find(entry->run) != nullptr)) continue;
    RecordedRun recorded;
    engine_.recorded(entry->run, [&](const wire::Message& message) { recorded.note(message); });
    if (!is_own && !(recorded.sent.is_described() && recorded.sent.matches(dataset))) continue;
    experiment.id = entry->run;
    experiment.has_ended = is_over(*entry);
    experiment.run.resume(std::move(recorded));
    if (!experiment.has_ended) options_.say(fmt::format("Going on with run {}.", experiment.run.name()));
    return true;
  }
  return false;
}

void Experiments::place(Experiment& experiment, const Dataset& dataset) {
  known_ = engine_.runs();
  if (!resume(experiment, dataset)) {
    const std::string usual_id = engine_.prefix + experiment.run.files().fingerprint();
    std::string id = usual_id;
    for (int number = 2; find(id) != nullptr || std::ranges::count(known_, id, &wire::RunEntry::run) > 0;
         ++number)
      id = fmt::format("{}-{}", usual_id, number);
    experiment.id = id;
    for (Experiment& other : all_) {
      if (other.is_placed && other.run.name() == experiment.run.name()) other.run.layout().retire();
    }
  }
  const std::string own_layout = options_.own_layout(experiment.run.name()).filename().string();
  for (const wire::RunEntry& entry : known_) {
    if (entry.run != experiment.id && entry.files.contains(own_layout))
      experiment.run.layout().disown(entry.files.at(own_layout));
  }
  experiment.is_placed = true;
}

std::vector<RunNews> Experiments::news(bool may_begin) {
  std::vector<RunNews> news;
  // Those that are added on the way are reached too.
  for (auto each = all_.rbegin(); each != all_.rend(); ++each) {
    Experiment& experiment = *each;
    WatchedRun& run = experiment.run;
    if (!experiment.is_wanted || (!may_begin && !run.is_described())) continue;
    std::optional<Dataset> unlaid;
    if (!experiment.is_placed && !experiment.has_ended && run.is_changed()) unlaid = run.unlaid();
    if (unlaid) place(experiment, *unlaid);
    if (experiment.has_ended && run.is_changed())
      remarks_.make(experiment.id,
                    fmt::format("Run {} has ended, and takes nothing more from its files.", run.name()));
    if (!experiment.is_placed || experiment.has_ended) continue;
    if (std::vector<SharedBody> bodies = run.news(true, std::move(unlaid)); !bodies.empty())
      news.push_back({experiment.id, std::move(bodies)});
    rehome_foreign(experiment);
  }
  return news;
}

void Experiments::forget_old() {
  std::size_t rank = 0;
  std::erase_if(all_, [&](const Experiment& each) {
    return ++rank > 2 * recent_runs && steady_s() - each.run.changed_s() > 4 * longest_pause_s;
  });
}

}  // namespace kinetrace
