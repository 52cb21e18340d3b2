#include "adapters/server/intake.hpp"

#include <algorithm>
#include <system_error>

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

bool is_numbered(const wire::Message& message) {
  return message.as<Event>() != nullptr || message.as<Provenance>() != nullptr;
}

/// Whether some index means one thing in the first and another in the second.
bool conflict(const RunDescription& first, const RunDescription& second) {
  const auto differ = [](const auto& left, const auto& right, auto name) {
    const auto [in_left, in_right] = std::ranges::mismatch(left, right, {}, name, name);
    return in_left != left.end() && in_right != right.end();
  };
  return differ(first.channels, second.channels, std::identity()) ||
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

Intake::Intake(const ServerOptions& options, Listener& listener, Desk& desk, Counters& counters)
    : options_(options), listener_(listener), desk_(desk), counters_(counters) {
  const LoadOptions& load = options.settings.load;
  if (const auto& path = load.layout.empty() ? load.samples : load.layout; !path.empty())
    layout_ = read_layout(path, load);
}

void Intake::take_batch() {
  const double end_s = steady_s() + batch_s;
  while (const auto request = listener_.receive()) {
    take(*request);
    if (steady_s() > end_s ||
        (desk_.run() != nullptr && desk_.run()->recording().pending_bytes() > batch_bytes))
      break;
  }
  acknowledge();
}

void Intake::acknowledge() {
  if (desk_.commit()) {
    for (const auto& [to, owed] : owed_)
      listener_.reply(to.first, desk_.run()->receipts().acknowledgement(to.second, owed.token, owed.gap));
  }
  owed_.clear();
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
  } catch (const InputError& error) {
    refuse(message ? Cause::invalid : Cause::malformed, error.what());
  } catch (const std::system_error& error) {
    refuse(Cause::wait, error.what());
  }
}

void Intake::route(const Listener::Request& request, wire::Message& message) {
  LiveRun* open = desk_.run();
  if (message.as<wire::SnapshotRequest>() != nullptr) {
    const Session* session = open == nullptr ? nullptr : &open->session();
    const bool on_disk = desk_.commit();
    return listener_.reply(request.peer, desk_.publisher().snapshot(session, on_disk, desk_.status()));
  }
  wire::Header& header = message.header;
  if (header.run.size() > name_limit_bytes || header.source.size() > name_limit_bytes) {
    header = {};
    throw InputError("The names of a run and a source may have {} bytes.", name_limit_bytes);
  }
  if (header.run.empty()) {
    if (is_numbered(message)) throw InputError("An event must name its run.");
    if (open == nullptr) throw Refuse{Cause::stale_run, "The engine has no run in progress."};
    header.run = open->receipts().run;
  }
  if (const auto* asked = message.as<wire::HistoryRequest>())
    return listener_.reply(request.peer, history(header.run, asked->cursor));
  if (!is_numbered(message) && message.as<wire::Heartbeat>() == nullptr)
    throw InputError("The engine does not take this kind of message.");
  if (is_numbered(message) && header.sequence == 0) throw InputError("Events are numbered from 1.");

  if (open != nullptr && header.run == open->receipts().run) return take_for_open_run(request, message);
  take_for_other_run(request, message);
}

bool Intake::is_next(Receipts& receipts, const wire::Message& message, Owed& owed) {
  const wire::Header& header = message.header;
  Receipts::Source& source = source_named(header.source, receipts);
  // A sender takes an acknowledged number for its own event, so it must never be another's.
  const bool repeats = is_numbered(message) && header.sequence <= source.sequence;
  const bool outdated = header.instance < source.instance && steady_s() - source.heard_s < stale_after_s;
  if (header.instance != 0 && (outdated || (repeats && header.instance != source.writer)))
    throw Refuse{Cause::replaced,
                 fmt::format("Another sender has taken the name {} in this run.", header.source)};
  source.instance = header.instance;
  source.heard_s = steady_s();

  if (const auto* heartbeat = message.as<wire::Heartbeat>()) {
    owed.token = heartbeat->token;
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

void Intake::take_for_open_run(const Listener::Request& request, wire::Message& message) {
  LiveRun& run = *desk_.run();
  const std::pair to(request.peer, message.header.source);
  // A sender that is refused is owed nothing: it would take another's acknowledgement for its own.
  Owed owed = owed_.contains(to) ? owed_.at(to) : Owed();
  const bool next = is_next(run.receipts(), message, owed);
  owed_[to] = owed;
  if (!desk_.disk_problem().empty()) throw Refuse{Cause::wait, desk_.disk_problem()};
  if (!next) return;
  const Receipts::Source& source = run.receipts().sources.at(message.header.source);
  try {
    if (source.is_in_conflict && has_indices(message))
      throw InputError(
          "Its source's description conflicts with the run's. Read the history, and amend it again.");
    if (message.as<Amendment>() != nullptr) return desk_.accept(message, complete(message));
    desk_.accept(message, request.bytes);
  } catch (const InputError& error) {
    const std::string reason =
        fmt::format("event {} from {}: {}", message.header.sequence, message.header.source, error.what());
    constexpr std::uint64_t most_said = 10;
    if (source.rejected < most_said) options_.say("Left out " + reason);
    const RunDescription* described = message.description();
    run.reject(message.header,
               {reason, described != nullptr && conflict(*described, run.session().description())});
  }
}

void Intake::take_for_other_run(const Listener::Request& request, wire::Message& message) {
  acknowledge();
  const unsigned number = desk_.archive().find(message.header.run);
  Receipts unknown{.run = message.header.run};
  Receipts& receipts = number == 0 ? unknown : desk_.archive().receipts(number);
  Owed owed;
  const bool next = is_next(receipts, message, owed);
  if (!receipts.ended) {
    const std::string obstacle = desk_.disk_problem().empty() ? desk_.obstacle() : desk_.disk_problem();
    if (!obstacle.empty()) throw Refuse{Cause::wait, obstacle};
  }
  if (!next)
    return listener_.reply(request.peer,
                           receipts.acknowledgement(message.header.source, owed.token, owed.gap));
  if (number != 0) {
    desk_.resume(number);
    return take_for_open_run(request, message);
  }
  if (message.as<RunDescription>() == nullptr)
    throw Refuse{Cause::stale_run,
                 fmt::format("The engine has no run {}. Send its description first.", receipts.run)};
  desk_.begin(message, complete(message));
  owed_[{request.peer, message.header.source}] = {};
}

std::string Intake::complete(wire::Message& message) {
  auto& event = std::get<Event>(message.body);
  auto* amendment = std::get_if<Amendment>(&event);
  RunDescription& description =
      amendment != nullptr ? amendment->description : std::get<RunDescription>(event);
  const Settings& own = options_.settings;
  // A run keeps its settings, whatever the engine was restarted with.
  description.settings = amendment != nullptr ? desk_.run()->session().description().settings
                                              : merge_sender_settings(description.settings, own.text);
  if (description.time_unit.empty()) description.time_unit = own.load.time_unit;
  if (layout_) {
    Dataset dataset{.description = description};
    apply_layout(dataset, *layout_, own.load);
    description = std::move(dataset.description);
    if (amendment == nullptr) std::ranges::for_each(dataset.provenance.notes, options_.say);
  }
  return wire::encode(message.header, message.body);
}

std::string Intake::history(const std::string& run, std::uint64_t cursor) {
  const unsigned number = desk_.archive().find(run);
  if (number == 0) throw Refuse{Cause::stale_run, fmt::format("The engine has no run {}.", run)};
  const RecordingFile file(desk_.archive().recording(number), RecordingFile::Access::read);
  const bool is_open = run == desk_.run()->receipts().run;
  RecordingReader reader(file, cursor, is_open ? desk_.run()->recording().committed_bytes() : file.size());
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
