#include "adapters/server/live_run.hpp"

#include "adapters/common/explain.hpp"
#include "adapters/server/rebuild.hpp"
#include "adapters/wire/codec.hpp"

namespace kinetrace::server {

using mcap::Channel;

LiveRun::LiveRun(std::shared_ptr<RecordingFile> file, std::function<void()> wake)
    : writer_(std::move(file),
              [this](const mcap::Entry& entry, const wire::Message& message) {
                const Event* event = message.event(described());
                if (event != nullptr && entry.channel == Channel::events) advance(session_, *event);
                receipts_.note(entry.channel, message);
              }),
      rebuild_(std::move(wake)) {}

void LiveRun::append(Channel channel, std::string_view bytes) {
  if (!std::exchange(build_recorded_, true))
    writer_.append(Channel::engine, wire::encode({}, this_build()), arrived_ns_);
  writer_.append(channel, bytes, arrived_ns_);
}

void LiveRun::append_step() {
  append(Channel::engine, wire::encode({}, wire::Step{session_->frames(), session_->digest()}));
}

void LiveRun::accept(const wire::Message& message, std::string_view bytes, std::uint64_t arrived_ns) {
  arrived_ns_ = arrived_ns;
  const auto* event = message.as<Event>();
  if (event != nullptr) advance(session_, *event);
  append(Channel::events, bytes);
  receipts_.note(Channel::events, message);
  if (message.description() != nullptr) {
    // Frames mean nothing without it, so a second copy goes in another chunk.
    writer_.end_chunk();
    append(Channel::engine, bytes);
  }
  if (event != nullptr) append_step();
}

void LiveRun::reject(const wire::Header& header, const wire::Rejection& rejection) {
  append(Channel::engine, wire::encode(header, rejection));
  receipts_.note(Channel::engine, {header, rejection});
}

bool LiveRun::tend_rebuild() {
  if (rebuild_.done()) {
    try {
      take_over();
      problem_.clear();
      return true;
    } catch (const std::exception& error) {
      problem_ = fmt::format("Results stay provisional: {}", explain(error));
    }
  }
  const bool failed_on_these = !problem_.empty() && rebuilt_events_ == receipts_.events;
  if (!session_->needs_rebuild() || rebuild_.running() || failed_on_these) return false;
  if (!rebuild_.rested() && !receipts_.ended && !hurried_) return false;
  rebuilt_events_ = receipts_.events;
  rebuilt_bytes_ = writer_.committed_bytes();
  rebuild_.start([&file = writer_.file(), events = rebuilt_events_](const std::atomic<bool>& cancelled) {
    return rebuilt_session(file, events, cancelled);
  });
  return false;
}

void LiveRun::take_over() {
  std::optional<Session> fresh = rebuild_.take();
  replay_range(writer_.file(), {.from_byte = rebuilt_bytes_, .count = receipts_.events - rebuilt_events_},
               [&](const Event& event) { fresh->apply(event); });
  session_ = std::move(fresh);
  if (receipts_.ended && writer_.closed()) return;
  append(Channel::engine, wire::encode({}, wire::Rebuild{rebuilt_events_}));
  append_step();
}

}  // namespace kinetrace::server
