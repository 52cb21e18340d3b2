#include "adapters/server/intake.hpp"

#include <algorithm>
#include <system_error>

#include "adapters/server/own_settings.hpp"
#include "adapters/wire/codec.hpp"

namespace kinetrace::server {
namespace {

using Cause = wire::Refusal::Cause;

constexpr double batch_s = 0.02;
constexpr std::size_t batch_bytes = std::size_t{1} << 20U;
constexpr std::size_t name_limit_bytes = 200;
constexpr std::size_t source_limit = 10'000;
constexpr std::array refusal_counters = {"malformed_messages", "deferred_messages", "stale_messages",
                                         "replaced_senders", "invalid_messages"};

/// Whether some index or time means one thing in the first and another in the second.
bool conflict(const RunDescription& first, const RunDescription& second) {
  const auto differ = [](const auto& left, const auto& right, auto name) {
    const auto [in_left, in_right] = std::ranges::mismatch(left, right, {}, name, name);
    return in_left != left.end() && in_right != right.end();
  };
  const bool units_differ =
      !first.time_unit.empty() && !second.time_unit.empty() && first.time_unit != second.time_unit;
  return units_differ || differ(first.channels, second.channels, std::identity()) ||
         differ(first.inputs, second.inputs, std::identity()) ||
         differ(first.samples, second.samples, &Sample::name);
}

bool has_indices(const wire::Message& message) {
  return message.as<Event>() != nullptr && message.description() == nullptr &&
         message.as<EndOfRun>() == nullptr;
}

Receipts::Source& source_named(const std::string& name, Receipts& receipts) {
  auto& sources = receipts.sources;
  if (sources.size() >= source_limit && !sources.contains(name)) {
    // Those that only asked a question make room.
    std::erase_if(sources, [](const auto& entry) { return entry.second.sequence == 0; });
    if (sources.size() >= source_limit) throw InputError("A run may have {} sources.", source_limit);
  }
  return sources[name];
}

}  // namespace

Intake::Intake(const ServerOptions& options, Listener& listener, Office& office, Counters& counters)
    : options_(options), listener_(listener), office_(office), counters_(counters) {
  check_own_layout(options);
}

void Intake::take_batch() {
  const double end_s = steady_s() + batch_s;
  std::size_t bytes = 0;
  while (const auto request = listener_.receive()) {
    bytes += request->bytes.size();
    take(*request);
    if (steady_s() > end_s || bytes > batch_bytes) break;
  }
  acknowledge();
}

void Intake::acknowledge() {
  for (const auto& [to, owed] : std::exchange(owed_, {})) {
    const auto& [peer, run, source] = to;
    Desk& desk = *office_.desk(office_.archive().find(run));
    if (desk.commit()) listener_.reply(peer, desk.receipts().acknowledgement(source, owed.token, owed.gap));
  }
}

void Intake::take(const Listener::Request& request) {
  std::optional<wire::Message> message;
  const auto refuse = [&](Cause cause, const std::string& reason) {
    ++counters_[refusal_counters.at(static_cast<std::size_t>(cause))];
    listener_.reply(request.peer,
                    wire::encode(message ? message->header : wire::Header(), wire::Refusal{cause, reason}));
  };
  try {
    if (request.bytes.size() > wire::message_limit_bytes)
      throw Refuse{Cause::invalid,
                   fmt::format("A message may have {} MiB.", wire::message_limit_bytes >> 20U)};
    message = wire::decode(request.bytes);
    route(request, *message);
  } catch (const Refuse& refusal) {
    refuse(refusal.cause, refusal.reason);
  } catch (const Busy& busy) {
    refuse(Cause::wait, busy.what());
  } catch (const UnusableLayout& error) {
    refuse(Cause::wait, error.what());
  } catch (const InputError& error) {
    refuse(message ? Cause::invalid : Cause::malformed, error.what());
  } catch (const std::system_error& error) {
    refuse(Cause::wait, error.what());
  }
}

void Intake::route(const Listener::Request& request, wire::Message& message) {
  wire::Header& header = message.header;
  if (header.run.size() > name_limit_bytes || header.source.size() > name_limit_bytes) {
    header = {};
    throw InputError("The names of a run and a source may have {} bytes.", name_limit_bytes);
  }
  if (message.as<wire::SnapshotRequest>() != nullptr)
    return listener_.reply(request.peer, office_.snapshot(header.run));
  if (const auto* asked = message.as<wire::RunListRequest>())
    return listener_.reply(request.peer, wire::encode({}, office_.list(asked->prefix)));
  if (const auto* asked = message.as<wire::PredictionRequest>())
    return listener_.reply(request.peer, wire::encode({}, office_.predict(*asked)));
  if (header.run.empty() && message.is_numbered()) throw InputError("An event must name its run.");
  const auto* heartbeat = message.as<wire::Heartbeat>();
  if (header.run.empty() || (heartbeat != nullptr && heartbeat->joins)) name_run(header);
  if (const auto* asked = message.as<wire::HistoryRequest>())
    return listener_.reply(request.peer, history(header.run, asked->cursor));
  if (!message.is_numbered() && heartbeat == nullptr)
    throw InputError("The engine does not take this kind of message.");
  if (message.is_numbered() && header.sequence == 0) throw InputError("Events are numbered from 1.");

  Desk* open = office_.desk(office_.archive().find(header.run));
  open != nullptr ? take_for_open_run(request, message, *open) : take_for_other_run(request, message);
}

void Intake::name_run(wire::Header& header) {
  const unsigned number = office_.run_meant(header.run);
  if (number == 0 && header.run.empty()) throw Refuse{Cause::stale_run, "The engine has no run in progress."};
  if (number == 0)
    throw Refuse{Cause::stale_run,
                 fmt::format("The engine has no run {}. `kinetrace runs` lists them.", header.run)};
  header.run = office_.receipts(number).run;
}

bool Intake::is_next(Receipts& receipts, const wire::Message& message, Owed& owed) {
  const wire::Header& header = message.header;
  Receipts::Source& source = source_named(header.source, receipts);
  // A sender takes an acknowledged number for its own event, so it must never be another's.
  const bool repeats = message.is_numbered() && header.sequence <= source.sequence;
  const bool outdated = header.instance < source.instance && steady_s() - source.heard_s < stale_after_s;
  if (header.instance != 0 && (outdated || (repeats && header.instance != source.writer)))
    throw Refuse{Cause::replaced,
                 fmt::format("Another sender has taken the name {} in this run.", header.source)};
  source.instance = header.instance;
  source.heard_s = steady_s();

  if (const auto* heartbeat = message.as<wire::Heartbeat>()) {
    owed.token = heartbeat->token;
    source.defers_end = heartbeat->defers_end;
  } else if (repeats) {
    ++counters_["duplicates"];
  } else if (receipts.ended) {
    throw Refuse{Cause::stale_run, fmt::format("Run {} has ended.", receipts.run)};
  } else if (header.sequence > source.sequence + 1) {
    ++counters_["gaps"];
    owed.gap = true;
  } else {
    return true;
  }
  return false;
}

void Intake::take_for_open_run(const Listener::Request& request, wire::Message& message, Desk& desk) {
  const std::tuple to(request.peer, message.header.run, message.header.source);
  // A sender that is refused is owed nothing: it would take another's acknowledgement for its own.
  Owed owed = owed_.contains(to) ? owed_.at(to) : Owed();
  const bool next = is_next(desk.receipts(), message, owed);
  owed_[to] = owed;
  if (!desk.disk_problem().empty()) throw Refuse{Cause::wait, desk.disk_problem()};
  if (!next) return;
  if (message.as<EndOfRun>() != nullptr && desk.receipts().holds_end_back(message.header.source))
    throw Refuse{Cause::wait, "the run's last readings are being fetched from its files."};
  take_event(request, message, desk);
}

void Intake::take_event(const Listener::Request& request, wire::Message& message, Desk& desk) {
  LiveRun& run = desk.run();
  const Receipts::Source& source = run.receipts().sources.at(message.header.source);
  try {
    if (source.is_in_conflict && has_indices(message))
      throw InputError(
          "Its source's description conflicts with the run's. Read the history, and amend it again.");
    auto* amendment = std::get_if<Amendment>(std::get_if<Event>(&message.body));
    if (amendment == nullptr) return desk.accept(message, request.bytes);
    complete_amendment(amendment->description, run, options_);
    desk.accept(message, wire::encode(message.header, message.body));
  } catch (const UnusableLayout&) {
    throw;
  } catch (const InputError& error) {
    const std::string reason =
        fmt::format("event {} from {}: {}", message.header.sequence, message.header.source, error.what());
    constexpr std::uint64_t most_said = 10;
    if (source.rejected < most_said) options_.say("Left out " + reason);
    const RunDescription* described = message.description();
    // The frames that follow a fresh start would repeat those that it was to make void.
    const bool is_afresh = message.as<Amendment>() != nullptr && message.as<Amendment>()->afresh;
    run.reject(message.header, {reason, is_afresh || (described != nullptr &&
                                                      conflict(*described, run.session().description()))});
  }
}

void Intake::take_for_other_run(const Listener::Request& request, wire::Message& message) {
  const wire::Header& header = message.header;
  const unsigned number = office_.archive().find(header.run);
  Receipts unknown{.run = header.run};
  Receipts& receipts = number == 0 ? unknown : office_.receipts(number);
  Owed owed;
  if (!is_next(receipts, message, owed))
    return listener_.reply(request.peer, receipts.acknowledgement(header.source, owed.token, owed.gap));
  // Opening this run may put away another to whose senders something is owed.
  acknowledge();
  if (number != 0) return take_for_open_run(request, message, office_.resume(number));
  auto* description = std::get_if<RunDescription>(std::get_if<Event>(&message.body));
  if (description == nullptr)
    throw Refuse{Cause::stale_run,
                 fmt::format("The engine has no run {}. Send its description first.", header.run)};
  const std::vector<wire::Body> own = complete_description(*description, options_);
  office_.begin(message, wire::encode(header, message.body), own);
  owed_[{request.peer, header.run, header.source}] = {};
}

std::string Intake::history(const std::string& run, std::uint64_t cursor) {
  const unsigned number = office_.archive().find(run);
  if (number == 0) throw Refuse{Cause::stale_run, fmt::format("The engine has no run {}.", run)};
  const RecordingFile file(office_.archive().recording(number), RecordingFile::Access::read);
  Desk* open = office_.desk(number);
  RecordingReader reader(file, cursor,
                         open != nullptr ? open->run().recording().committed_bytes() : file.size());
  wire::Bundle page{.cursor = cursor};
  while (const mcap::Chunk* chunk = reader.next()) {
    for (const mcap::Entry& entry : chunk->entries) {
      if (entry.channel == mcap::Channel::events) page.messages.emplace_back(entry.bytes);
    }
    if (reader.offset() < cursor + batch_bytes) continue;
    page.next_cursor = reader.offset();
    break;
  }
  return wire::encode({.run = run}, std::move(page));
}

}  // namespace kinetrace::server
