#include "adapters/server/desk.hpp"

#include <algorithm>
#include <system_error>

#include "adapters/tables/times.hpp"
#include "adapters/wire/codec.hpp"

namespace kinetrace::server {

Desk::Desk(std::unique_ptr<LiveRun> run, const std::filesystem::path& folder, const ServerOptions& options,
           Listener& listener, Counters& counters)
    : options_(options),
      counters_(counters),
      folder_(folder),
      run_(std::move(run)),
      publisher_(listener, counters, receipts().run),
      refiner_({folder, options.infer, options.threads,
                !(receipts().ended && run_->recording().closed() &&
                  std::filesystem::exists(folder / "edges.csv"))},
               [&listener] { listener.wake(); }) {
  publisher_.describe(run_->session().description());
}

void Desk::announce_resumed() {
  publisher_.step(run_->session());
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

/// Several instruments have a clock each, and are not judged.
bool Desk::follows_lost_hour(const Frame& frame) {
  const auto unit_s = seconds_per(run_->session().description().time_unit);
  if (!unit_s || frame.readings.empty() ||
      !lost_hours_.note(*unit_s * frame.readings.back().time, steady_s()))
    return false;
  return std::ranges::count_if(receipts().sources,
                               [](const auto& entry) { return entry.second.is_instrument; }) == 1;
}

void Desk::accept(const wire::Message& message, std::string_view bytes) {
  if (const auto* frame = message.as<Frame>(); frame != nullptr && follows_lost_hour(*frame)) {
    const wire::Message flagged{message.header, Event(Frame{frame->readings, frame->inputs, true})};
    run_->accept(flagged, wire::encode(flagged.header, flagged.body));
  } else {
    run_->accept(message, bytes);
  }
  fed_s_ = steady_s();
  refiner_.touch();
  if (message.as<Frame>() != nullptr) {
    frame_s_ = steady_s();
  } else if (message.as<EndOfRun>() != nullptr) {
    refiner_.try_again();
  } else if (message.as<Amendment>() != nullptr || message.as<Perturbation>() != nullptr) {
    publisher_.describe(run_->session().description());
  }
  if (message.as<Event>() != nullptr && !run_->receipts().ended) publisher_.step(run_->session());
}

bool Desk::write(const std::function<void()>& work) {
  try {
    work();
    if (!std::exchange(disk_problem_, {}).empty()) {
      options_.say("The recording can be written again.");
      refiner_.try_again();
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
bool Desk::is_due_to_close() { return run_->receipts().ended && !run_->recording().closed() && is_current(); }

bool Desk::commit() {
  // An empty commit says nothing of whether there is room for the summary.
  if (run_->recording().pending_bytes() == 0 && (disk_problem_.empty() || is_due_to_close())) return true;
  if (steady_s() < retry_s_ || !write([&] { run_->recording().commit(); })) return false;
  publisher_.release(run_->session());
  return true;
}

void Desk::tend() {
  publisher_.release(run_->session());
  if (run_->tend_rebuild()) {
    ++counters_["rebuilds"];
    refiner_.touch();
    publisher_.step(run_->session());
    if (!commit()) return;
  }
  const Session& session = run_->session();
  const Receipts& receipts = run_->receipts();
  const bool was_failing = !refiner_.problem().empty();
  if (std::optional<RunResults> results = refiner_.take()) {
    ++counters_["refines"];
    models_ = {.frames = results->frames, .provisional = results->provisional, .final = results->final};
    for (const GroupResults& group : results->groups)
      models_.groups.push_back({group.group, group.names, {.predictor = group.results.predictor}});
    publisher_.refined(std::move(*results));
  }
  if (!was_failing && !refiner_.problem().empty()) options_.say(refiner_.problem());
  const bool last = receipts.ended || stopping_;
  if (!run_->rebuilding() && (session.frames() > 0 || last)) refiner_.tend(session, receipts, last);
  if (is_due_to_close() && steady_s() >= retry_s_ && write([&] { run_->recording().close(); })) {
    options_.say(fmt::format("Run {} has ended after {} frames. Results are in {}", receipts.run,
                             session.frames(), folder_.string()));
  }
  publisher_.release(session);
}

void Desk::stop() {
  if (!std::exchange(stopping_, true)) refiner_.try_again();
  retry_s_ = 0;
  run_->hurry();
  commit();
}

bool Desk::settled() { return !problem().empty() || (stopping_ && !refiner_.writes()) || is_current(); }

bool Desk::close() {
  if (!problem().empty() || (refiner_.writes() && !is_current())) return false;
  return write([&] { run_->recording().close(); });
}

std::string Desk::problem() {
  if (!disk_problem_.empty()) return disk_problem_;
  return run_->problem().empty() ? refiner_.problem() : run_->problem();
}

bool Desk::is_status_due() {
  const auto state = std::pair(phase(), problem());
  if (state == published_state_ && steady_s() < published_s_ + 1) return false;
  published_state_ = state;
  published_s_ = steady_s();
  return true;
}

wire::Phase Desk::phase() {
  using wire::Phase;
  if (!run_->receipts().ended) return Phase::running;
  return settled() ? Phase::ended : Phase::finishing;
}

wire::Status Desk::status() {
  wire::Status status{.phase = phase(),
                      .frame_age_s = steady_s() - frame_s_,
                      .problem = problem(),
                      .recording = std::filesystem::absolute(run_->recording().file().path()),
                      .results_folder = std::filesystem::absolute(folder_),
                      .counters = counters_};
  const Receipts& receipts = run_->receipts();
  status.frames = run_->session().frames();
  for (const auto& [name, source] : receipts.sources) {
    status.counters["rejected_events"] += source.rejected;
    const double silent_s = steady_s() - source.heard_s;
    if (source.is_instrument)
      status.sources.push_back(
          {name, source.sequence, silent_s, !receipts.ended && silent_s > stale_after_s});
  }
  status.counters.merge(receipts.origins.provenance().counters);
  status.counters.merge(run_->session().counters());
  return status;
}

}  // namespace kinetrace::server
