#include "adapters/server/receipts.hpp"

#include <algorithm>

#include "adapters/wire/codec.hpp"

namespace kinetrace::server {
namespace {

/// A source that defers the end, or that waits to end the run, is heard several times a second.
constexpr double end_patience_s = 5;

}  // namespace

void Receipts::note(mcap::Channel channel, const wire::Message& message) {
  const auto* rejection = message.as<wire::Rejection>();
  if (channel != mcap::Channel::events && rejection == nullptr) return;
  Source& source = sources[message.header.source];
  source.sequence = message.header.sequence;
  source.writer = message.header.instance;
  if (rejection != nullptr) {
    ++source.rejected;
    source.last_rejection = rejection->reason;
    if (rejection->conflicts) source.is_in_conflict = true;
  } else if (const auto* file = message.as<wire::LayoutFile>()) {
    if (!layout_is_engines) layout = *file;
    layout_is_engines = layout_is_engines || message.header.source == engine_source;
  } else if (message.as<Event>() == nullptr) {
    origins.note(message);
  } else {
    if (const auto* amendment = message.as<Amendment>(); amendment != nullptr && amendment->afresh) {
      for (auto& [name, other] : sources) other.is_in_conflict = true;
    }
    if (events++ == 0) run = message.header.run;
    if (message.as<Frame>() != nullptr || message.as<RunDescription>() != nullptr)
      source.is_instrument = true;
    if (message.description() != nullptr) source.is_in_conflict = false;
    if (message.as<EndOfRun>() != nullptr) ended = true;
  }
}

bool Receipts::is_active() const {
  return !ended && std::ranges::any_of(sources, [now_s = steady_s()](const auto& entry) {
    return entry.second.is_instrument && now_s - entry.second.heard_s < stale_after_s;
  });
}

bool Receipts::holds_end_back(const std::string& source) {
  const bool is_deferred = std::ranges::any_of(sources, [&](const auto& entry) {
    return entry.first != source && entry.second.defers_end &&
           steady_s() - entry.second.heard_s < end_patience_s;
  });
  if (is_deferred) end_held_s = steady_s();
  return is_deferred;
}

std::string Receipts::acknowledgement(const std::string& source, std::uint64_t token, bool gap) const {
  const auto found = sources.find(source);
  const Source& known = found == sources.end() ? Source() : found->second;
  return wire::encode({source, run, known.sequence},
                      wire::Acknowledgement{token, gap, events > 0, ended, known.rejected,
                                            known.last_rejection, steady_s() - end_held_s < end_patience_s});
}

}  // namespace kinetrace::server
