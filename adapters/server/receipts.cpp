#include "adapters/server/receipts.hpp"

#include <algorithm>

#include "adapters/recording/recording.hpp"
#include "adapters/wire/codec.hpp"

namespace kinetrace::server {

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
  } else if (const auto* told = message.as<Provenance>()) {
    update_provenance(provenance, *told);
  } else {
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

std::string Receipts::acknowledgement(const std::string& source, std::uint64_t token, bool gap) const {
  const auto found = sources.find(source);
  const Source& known = found == sources.end() ? Source() : found->second;
  return wire::encode(
      {source, run, known.sequence},
      wire::Acknowledgement{token, gap, events > 0, ended, known.rejected, known.last_rejection});
}

}  // namespace kinetrace::server
