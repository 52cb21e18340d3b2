#include "adapters/server/rebuild.hpp"

#include "adapters/recording/reader.hpp"

namespace kinetrace::server {

void replay_range(const RecordingFile& file, const EventRange& range,
                  const std::function<void(const Event&)>& take) {
  RecordingReader reader(file, range.from_byte);
  const std::uint64_t end = range.skip + range.count;
  std::uint64_t seen = 0;
  const auto take_in_range = [&](const mcap::Entry&, const wire::Message& message) {
    const auto* event = message.as<Event>();
    if (event == nullptr || ++seen <= range.skip || seen > end) return;
    if (message.event(range.from_byte > 0 || seen > 1) != nullptr) take(*event);
  };
  while (seen < end) {
    if (!reader.read_chunk(take_in_range, mcap::Channel::events))
      throw InputError("{} lacks events that were written to it.", file.path().string());
  }
}

std::optional<Session> rebuilt_session(const RecordingFile& file, std::uint64_t events,
                                       const std::atomic<bool>& cancelled) {
  struct Cancelled {};
  std::optional<Session> session;
  replay_range(file, {.count = 1}, [&](const Event& description) { advance(session, description); });
  try {
    session->rebuild([&](const auto& take) {
      replay_range(file, {.count = events}, [&](const Event& event) {
        if (cancelled) throw Cancelled();
        take(event);
      });
    });
  } catch (const Cancelled&) {
    return std::nullopt;
  }
  return session;
}

void advance(std::optional<Session>& session, const Event& event) {
  if (session) {
    session->check(event);
    session->apply(event);
  } else if (const auto* description = std::get_if<RunDescription>(&event)) {
    session.emplace(*description);
  } else {
    throw InputError("A run must start with its description.");
  }
}

}  // namespace kinetrace::server
