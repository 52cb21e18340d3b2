#include "adapters/server/office.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adapters/export/folder.hpp"
#include "adapters/export/predictions.hpp"
#include "adapters/open/open_run.hpp"
#include "adapters/wire/codec.hpp"

namespace kinetrace::server {
namespace {

bool goes_by(const Archive::Entry& entry, const std::string& name) {
  return entry.run == name || entry.name == name;
}

}  // namespace

Office::Office(const ServerOptions& options, Listener& listener, Counters& counters)
    : options_(options),
      listener_(listener),
      counters_(counters),
      archive_(options.recording, options.folder),
      front_(archive_.latest()),
      lobby_(listener, counters, "") {
  open_result_folder(options.folder, input_files(options.recording, options.settings));
  this_build();
  for (const Archive::Entry& entry : archive_.entries()) {
    if (entry.number != front_ && is_closed(archive_.recording(entry.number))) continue;
    Desk& resumed = seat(entry.number, load(entry.number));
    // Its instruments have yet to show whether they are there, and have more to send.
    for (auto& [name, source] : resumed.receipts().sources) {
      source.heard_s = steady_s();
      source.defers_end = source.is_instrument;
    }
    resumed.announce_resumed();
  }
}

Desk* Office::desk(unsigned number) {
  const auto found = desks_.find(number);
  return found == desks_.end() ? nullptr : found->second.get();
}

Receipts& Office::receipts(unsigned number) {
  Desk* open = desk(number);
  return open != nullptr ? open->receipts() : archive_.receipts(number);
}

std::unique_ptr<LiveRun> Office::load(unsigned number) {
  return std::make_unique<LiveRun>(archive_.open(number), [this] { listener_.wake(); });
}

Desk& Office::seat(unsigned number, std::unique_ptr<LiveRun> run) {
  if (!run->described())
    throw InputError("{} no longer holds its run. Put the recording back.",
                     archive_.recording(number).string());
  auto seated =
      std::make_unique<Desk>(std::move(run), archive_.folder(number), options_, listener_, counters_);
  return *(desks_[number] = std::move(seated));
}

Desk& Office::begin(const wire::Message& description, std::string_view bytes,
                    const std::vector<wire::Body>& own) {
  make_room();
  const unsigned number = archive_.unused();
  std::unique_ptr<LiveRun> fresh;
  try {
    fresh = load(number);
    fresh->accept(description, bytes);
  } catch (const InputError&) {
    if (fresh && number > 1) std::filesystem::remove(archive_.recording(number));
    throw;
  }
  const std::string& run = description.header.run;
  Desk& begun = seat(number, std::move(fresh));
  archive_.add({number, run, description.description()->name, since_1970_ns()});
  begun.receipts().sources[description.header.source].heard_s = steady_s();
  for (std::uint64_t sequence = 1; sequence <= own.size(); ++sequence) {
    const wire::Message message{{engine_source, run, sequence}, own[sequence - 1]};
    begun.accept(message, wire::encode(message.header, message.body));
  }
  ++counters_["runs"];
  options_.say(fmt::format("Run {} ({}) has begun. Recording to {}, results in {}",
                           description.description()->name, run, archive_.recording(number).string(),
                           archive_.folder(number).string()));
  choose_front();
  address_publishers();
  return begun;
}

Desk& Office::resume(unsigned number) {
  make_room();
  Desk& resumed = seat(number, load(number));
  if (const Receipts* heard = archive_.known_receipts(number)) resumed.receipts().sources = heard->sources;
  choose_front();
  address_publishers();
  resumed.announce_resumed();
  return resumed;
}

void Office::make_room() {
  if (desks_.size() < desk_limit) return;
  std::vector<unsigned> numbers;
  numbers.reserve(desks_.size());
  for (const auto& [number, open] : desks_) numbers.push_back(number);
  std::ranges::sort(numbers, {}, [&](unsigned number) { return desk(number)->fed_s(); });
  for (const unsigned number : numbers) {
    if (put_away(number) && desks_.size() < desk_limit) return;
  }
  throw Busy(
      fmt::format("the engine works on {} runs at once, and all are busy or being followed.", desk_limit));
}

bool Office::put_away(unsigned number) {
  Desk& open = *desk(number);
  if (open.publisher().has_audience() || !open.close()) return false;
  archive_.put_away(number, open.receipts());
  desks_.erase(number);
  return true;
}

bool Office::is_active(unsigned number) {
  Desk* open = desk(number);
  const Receipts* known = open != nullptr ? &open->receipts() : archive_.known_receipts(number);
  return known != nullptr && known->is_active();
}

unsigned Office::run_named(const std::string& name) const {
  if (const unsigned number = archive_.find(name); number != 0) return number;
  const auto found = std::ranges::find(archive_.entries(), name, &Archive::Entry::name);
  return found == archive_.entries().end() ? 0 : found->number;
}

unsigned Office::run_meant(const std::string& name) {
  unsigned meant = name.empty() ? front_ : run_named(name);
  std::vector<std::string> fitting;
  for (const Archive::Entry& entry : archive_.entries()) {
    if (!is_active(entry.number) || !(name.empty() || goes_by(entry, name))) continue;
    meant = entry.number;
    fitting.push_back(fmt::format("{} ({})", entry.name, entry.run));
  }
  if (fitting.size() > 1)
    throw InputError("Several runs are in progress. Choose one with --run: {}.", fmt::join(fitting, ", "));
  return meant;
}

wire::RunEntry Office::entry_of(const Archive::Entry& entry) {
  Desk* open = desk(entry.number);
  const wire::Phase phase = open != nullptr                ? open->phase()
                            : receipts(entry.number).ended ? wire::Phase::ended
                                                           : wire::Phase::running;
  return {entry.run, entry.name, phase, 1e-9 * since_1970_ns() - 1e-9 * entry.began_ns,
          absolute(archive_.folder(entry.number))};
}

wire::RunList Office::list(const std::string& prefix) {
  constexpr std::size_t most_listed = 100;
  wire::RunList list;
  for (const Archive::Entry& entry : archive_.entries()) {
    if (!entry.run.starts_with(prefix) || list.runs.size() == most_listed) continue;
    try {
      list.runs.push_back(entry_of(entry));
      list.runs.back().files = receipts(entry.number).origins.provenance().checksums;
    } catch (const InputError& error) {
      // One recording that was moved away or damaged must not stand in the way of the others.
      options_.say(error.what());
    }
  }
  return list;
}

wire::Status Office::status(Desk* of) {
  wire::Status status = of != nullptr ? of->status()
                                      : wire::Status{.recording = absolute(options_.recording),
                                                     .results_folder = absolute(options_.folder),
                                                     .counters = counters_};
  for (const Archive::Entry& entry : archive_.entries()) {
    Desk* open = desk(entry.number);
    const bool is_finishing = open != nullptr && open->phase() == wire::Phase::finishing;
    const bool is_next =
        open != nullptr && of != nullptr && of->receipts().ended && open->fed_s() > of->fed_s();
    if ((of == nullptr || open != of) && (is_finishing || is_next || is_active(entry.number)))
      status.other_runs.push_back(entry_of(entry));
  }
  return status;
}

const std::string& Office::snapshot(const std::string& name) {
  Desk* open = desk(name.empty() ? front_ : run_named(name));
  if (open == nullptr) return lobby_.snapshot(nullptr, true, status(nullptr));
  const bool on_disk = open->commit();
  return open->publisher().snapshot(&open->run().session(), on_disk, status(open));
}

wire::Predictions Office::predict(const wire::PredictionRequest& request) {
  // Frames wait meanwhile, so a request is kept to some tenths of a second.
  constexpr std::size_t most_bytes = std::size_t{1} << 20U;
  constexpr std::size_t most_values = 200'000;
  const unsigned number = request.run.empty() ? front_ : run_named(request.run);
  if (number == 0)
    throw InputError("The engine has no run {}. `kinetrace runs` lists them.",
                     request.run.empty() ? "yet" : request.run);
  if (request.conditions.size() > most_bytes) throw InputError("A table of conditions may have 1 MiB.");
  const Questions questions = read_questions(SourceFile(request.conditions, request.file_name));
  const Desk& open = desk(number) != nullptr ? *desk(number) : resume(number);
  if (open.models().groups.empty()) throw Busy("the run's first model is being made.");
  return {request.token, answer_questions(questions, open.models(), most_values)};
}

/// A run stays in front until its final results are out or its instruments fall silent, so that nobody who
/// follows it is led astray by another.
void Office::choose_front() {
  Desk* front = desk(front_);
  if (front != nullptr && (is_active(front_) || front->owes_final_results())) return;
  const auto claim = [&](unsigned number) { return std::pair(is_active(number), desk(number)->fed_s()); };
  for (const auto& [number, open] : desks_) {
    if (front_ == 0 || claim(number) > claim(front_)) front_ = number;
  }
}

void Office::address_publishers() {
  std::map<Desk*, std::vector<std::string>> prefixes;
  prefixes[desk(front_)].emplace_back();
  for (const std::string& name : listener_.chosen_runs())
    prefixes[desk(run_named(name))].push_back(wire::topic_prefix(name));
  lobby_.address_to(prefixes[nullptr]);
  for (const auto& [number, open] : desks_)
    owes_greeting_ = open->publisher().address_to(prefixes[open.get()]) || owes_greeting_;
}

void Office::mind_subscribers() {
  for (const std::string& name : listener_.chosen_runs()) {
    const unsigned number = run_named(name);
    if (number == 0 || desk(number) != nullptr || unreadable_.contains(number) || stopping_) continue;
    try {
      resume(number);
    } catch (const Busy&) {
      break;
    } catch (const std::runtime_error& error) {
      unreadable_.insert(number);
      options_.say(error.what());
    }
  }
  address_publishers();
}

void Office::tend(bool greet) {
  greet = std::exchange(owes_greeting_, false) || greet;
  std::vector<unsigned> idle;
  for (const auto& [number, open] : desks_) {
    if (open->commit()) open->tend();
    if ((open->is_status_due() || greet) && open->publisher().has_audience())
      open->publisher().status(status(open.get()));
    if (!is_active(number) && steady_s() > open->fed_s() + stale_after_s) idle.push_back(number);
  }
  if (lobby_.has_audience() && (greet || steady_s() > lobby_told_s_ + 1)) {
    lobby_.status(status(nullptr));
    lobby_told_s_ = steady_s();
  }
  choose_front();
  address_publishers();
  for (const unsigned number : idle) put_away(number);
}

void Office::stop() {
  stopping_ = true;
  for (const auto& [number, open] : desks_) open->stop();
}

bool Office::settled() {
  return std::ranges::all_of(desks_, [](const auto& entry) { return entry.second->settled(); });
}

void Office::close() {
  std::string problem;
  for (const auto& [number, open] : desks_) {
    if (!open->close()) problem = open->problem();
  }
  if (!problem.empty()) throw std::runtime_error(problem);
}

}  // namespace kinetrace::server
