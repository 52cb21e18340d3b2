#include "adapters/server/desk.hpp"

#include <system_error>

#include "adapters/export/folder.hpp"
#include "adapters/open/open_run.hpp"
#include "adapters/wire/codec.hpp"

namespace kinetrace::server {

Desk::Desk(const ServerOptions& options, Listener& listener, Counters& counters)
    : options_(options),
      counters_(counters),
      wake_([&listener] { listener.wake(); }),
      archive_(options.recording, options.folder),
      publisher_(listener, counters) {
  open_result_folder(options.folder, input_files(options.recording, options.settings));
  this_build();
  resume(archive_.latest());
}

void Desk::open(unsigned number, std::unique_ptr<LiveRun> opened) {
  if (run_ && run_->described()) {
    write([&] { run_->recording().close(); });
    archive_.put_away(number_, run_->receipts());
    if (!run_->receipts().ended)
      options_.say(
          fmt::format("Run {} is silent. It will go on when its instrument is back.", run_->receipts().run));
  }
  number_ = number;
  run_ = std::move(opened);
  frame_s_ = no_value;
  const bool finished = run_->receipts().ended && run_->recording().closed() &&
                        std::filesystem::exists(archive_.folder(number) / "edges.csv");
  refiner_.emplace(Refiner::Options{archive_.folder(number), options_.infer, options_.threads, !finished},
                   wake_);
  if (!run_->described()) return;
  archive_.add(run_->receipts().run, number);
  publisher_.describe(run_->receipts().run, run_->session().description());
}

void Desk::begin(const wire::Message& description, std::string_view bytes) {
  const unsigned number = archive_.unused();
  std::unique_ptr<LiveRun> fresh;
  try {
    fresh = std::make_unique<LiveRun>(archive_.open(number), wake_);
    fresh->accept(description, bytes);
  } catch (const InputError&) {
    if (fresh && number > 1) std::filesystem::remove(archive_.recording(number));
    throw;
  }
  if (!options_.checksums.empty()) {
    const wire::Message own{{"kinetrace serve", description.header.run, 1},
                            Provenance{.checksums = options_.checksums}};
    fresh->accept(own, wire::encode(own.header, own.body));
  }
  open(number, std::move(fresh));
  refiner_->touch();
  ++counters_["runs"];
  options_.say(fmt::format("Run {} has begun. Recording to {}, results in {}", description.header.run,
                           archive_.recording(number).string(), archive_.folder(number).string()));
}

void Desk::resume(unsigned number) {
  open(number, std::make_unique<LiveRun>(archive_.open(number), wake_));
  if (!run_->described()) return;
  publisher_.step(run_->session());
  announce_resumed();
}

void Desk::announce_resumed() {
  const RecordingWriter& recording = run_->recording();
  const std::string path = recording.file().path();
  if (recording.torn_bytes() > 0) {
    counters_["torn_bytes"] += recording.torn_bytes();
    options_.say(fmt::format("{} ends with an unfinished write of {} bytes, which will be moved to {}", path,
                             recording.torn_bytes(), recording.torn_path().string()));
  }
  const bool ended = run_->receipts().ended;
  options_.say(fmt::format("{} run {} from {}: {} frames.", ended ? "Showing the finished" : "Resuming",
                           run_->receipts().run, path, run_->session().frames()));
  const std::string& recorded = run_->session().description().settings;
  if (!ended && merge_sender_settings(recorded, options_.settings.text) != recorded)
    options_.say("It keeps the settings that it was recorded with. Those given now are for the next run.");
}

std::string Desk::obstacle() {
  if (!run_->described()) return "";
  const Receipts& receipts = run_->receipts();
  if (receipts.is_active()) {
    return fmt::format(
        "run {} is in progress. `kinetrace mark --end` ends it; it is set aside after {} s of silence.",
        receipts.run, stale_after_s);
  }
  return !refiner_->writes() || settled()
             ? ""
             : fmt::format("the results of run {} are being written.", receipts.run);
}

void Desk::accept(const wire::Message& message, std::string_view bytes) {
  run_->accept(message, bytes);
  refiner_->touch();
  if (message.as<Frame>() != nullptr) {
    frame_s_ = steady_s();
  } else if (message.as<EndOfRun>() != nullptr) {
    refiner_->try_again();
  } else if (message.as<Amendment>() != nullptr || message.as<Perturbation>() != nullptr) {
    publisher_.describe(message.header.run, run_->session().description());
  }
  if (message.as<Event>() != nullptr && !run_->receipts().ended) publisher_.step(run_->session());
}

bool Desk::write(const std::function<void()>& work) {
  try {
    work();
    if (!std::exchange(disk_problem_, {}).empty()) {
      options_.say("The recording can be written again.");
      refiner_->try_again();
    }
  } catch (const std::system_error& error) {
    ++counters_["failed_writes"];
    retry_s_ = steady_s() + 0.25;
    if (disk_problem_.empty())
      options_.say(fmt::format("Taking no events until there is room: {}", error.what()));
    disk_problem_ = error.what();
  }
  return disk_problem_.empty();
}

/// An ended run is closed after its last results, so a restart can tell whether they were written.
bool Desk::is_due_to_close() {
  return run_->receipts().ended && !run_->recording().closed() && refiner_->current() &&
         !run_->session().needs_rebuild();
}

bool Desk::commit() {
  // An empty commit says nothing of whether there is room for the summary.
  if (run_->recording().pending_bytes() == 0 && (disk_problem_.empty() || is_due_to_close())) return true;
  if (steady_s() < retry_s_ || !write([&] { run_->recording().commit(); })) return false;
  publisher_.release(run_->session());
  return true;
}

void Desk::tend() {
  if (!run_->described()) return;
  publisher_.release(run_->session());
  if (run_->tend_rebuild()) {
    ++counters_["rebuilds"];
    refiner_->touch();
    publisher_.step(run_->session());
    if (!commit()) return;
  }
  const Session& session = run_->session();
  const Receipts& receipts = run_->receipts();
  const bool was_failing = !refiner_->problem().empty();
  if (std::optional<RunResults> results = refiner_->take()) {
    ++counters_["refines"];
    publisher_.refined(std::move(*results));
  }
  if (!was_failing && !refiner_->problem().empty()) options_.say(refiner_->problem());
  const bool last = receipts.ended || stopping_;
  if (!run_->rebuilding() && (session.frames() > 0 || last))
    refiner_->tend(session, receipts.provenance, last);
  if (is_due_to_close() && steady_s() >= retry_s_ && write([&] { run_->recording().close(); })) {
    options_.say(fmt::format("Run {} has ended after {} frames. Results are in {}", receipts.run,
                             session.frames(), archive_.folder(number_).string()));
  }
  publisher_.release(session);
}

void Desk::stop() {
  if (!std::exchange(stopping_, true) && refiner_) refiner_->try_again();
  retry_s_ = 0;
  run_->hurry();
  if (run_->described() && !run_->receipts().ended) write([&] { run_->recording().close(); });
}

bool Desk::settled() {
  if (!run_->described() || !problem().empty() || (stopping_ && !refiner_->writes())) return true;
  return refiner_->current() && !run_->session().needs_rebuild();
}

std::string Desk::problem() {
  if (!disk_problem_.empty()) return disk_problem_;
  return run_->problem().empty() ? refiner_->problem() : run_->problem();
}

wire::Status::Phase Desk::phase() {
  using Phase = wire::Status::Phase;
  if (!run_->described()) return Phase::waiting;
  if (!run_->receipts().ended) return Phase::running;
  return settled() ? Phase::ended : Phase::finishing;
}

wire::Status Desk::status() {
  wire::Status status{.phase = phase(),
                      .frame_age_s = steady_s() - frame_s_,
                      .problem = problem(),
                      .recording = std::filesystem::absolute(archive_.recording(number_)),
                      .results_folder = std::filesystem::absolute(archive_.folder(number_)),
                      .counters = counters_};
  if (!run_->described()) return status;
  const Receipts& receipts = run_->receipts();
  status.frames = run_->session().frames();
  for (const auto& [name, source] : receipts.sources) {
    status.counters["rejected_events"] += source.rejected;
    const double silent_s = steady_s() - source.heard_s;
    if (source.is_instrument)
      status.sources.push_back(
          {name, source.sequence, silent_s, !receipts.ended && silent_s > stale_after_s});
  }
  status.counters.insert(receipts.provenance.counters.begin(), receipts.provenance.counters.end());
  if (steady_s() > counted_s_ + 0.5 || receipts.ended) {
    counted_s_ = steady_s();
    RunResults results =
        run_->session().live_results({.least_probability = 1, .most_edges = 0, .whole_history = false});
    run_counters_ = std::move(results.counters);
    for (const GroupResults& group : results.groups) {
      for (const auto& [name, count] : group.results.counters)
        run_counters_.try_emplace(name, 0).first->second += count;
    }
  }
  status.counters.insert(run_counters_.begin(), run_counters_.end());
  return status;
}

}  // namespace kinetrace::server
