#include "adapters/recording/writer.hpp"
#include "adapters/server/audit.hpp"
#include "adapters/server/rebuild.hpp"

namespace kinetrace::server {

Verification verify(const std::filesystem::path& recording) {
  const RecordingFile file(recording, RecordingFile::Access::read);
  RecordingReader reader(file);
  Verification outcome{.build = this_build()};
  std::optional<Session> session;
  std::uint64_t events = 0;
  bool is_rebuilt = false;
  const auto take = [&](const mcap::Entry& entry, const wire::Message& message) {
    if (!outcome.same) return;
    if (const auto* build = message.as<wire::Build>(); build != nullptr && *build != this_build())
      outcome.build = *build;
    if (message.as<Event>() != nullptr && entry.channel == mcap::Channel::events) {
      if (const Event* event = message.event(session.has_value())) advance(session, *event);
      ++events;
    }
    if (!session) return;
    // A program that takes a run up again has stepped through its events, without the earlier rebuilds.
    if (message.as<wire::Build>() != nullptr && std::exchange(is_rebuilt, false)) {
      session.reset();
      replay_range(file, {.count = events}, [&](const Event& event) { advance(session, event); });
    }
    if (const auto* rebuild = message.as<wire::Rebuild>()) {
      is_rebuilt = true;
      if (rebuild->events == 0 || rebuild->events > events)
        throw InputError("{} records a rebuild from events that it lacks.", recording.string());
      session = rebuilt_session(file, rebuild->events, false);
      replay_range(file, {.skip = rebuild->events, .count = events - rebuild->events},
                   [&](const Event& event) { advance(session, event); });
    }
    if (const auto* step = message.as<wire::Step>()) {
      outcome.same = step->digest == session->digest() && step->frames == session->frames();
      outcome.frames = step->frames;
      ++outcome.digests;
    }
  };
  while (outcome.same && reader.read_chunk(take)) {
  }
  if (!session) throw InputError("{} holds no run: it has no description.", recording.string());
  outcome.torn_bytes = reader.torn_bytes();
  return outcome;
}

}  // namespace kinetrace::server
