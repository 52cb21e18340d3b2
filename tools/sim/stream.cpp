#include "tools/sim/stream.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "adapters/common/error.hpp"
#include "adapters/zmq/sender.hpp"
#include "adapters/zmq/subscriber.hpp"
#include "lib/run/describe.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/sim/comparison.hpp"

namespace kinetrace::cli {
namespace {

constexpr double poll_s = 0.05;
constexpr std::chrono::milliseconds least_between_displays{100};
constexpr std::size_t most_unacknowledged = 1000;

class SimulatedRun {
 public:
  SimulatedRun(sim::Instrument& instrument, const StreamOptions& options)
      : instrument_(instrument),
        options_(options),
        run_(unique_name("sim")),
        sender_({.connection = options.connection,
                 .source = "sim",
                 .run = run_,
                 .cancel = &interrupted(),
                 .on_notice = [this](const std::string& notice) { say(notice, stderr); },
                 .faults = [this] { return next_fault(); }}) {
    if (!options.quiet || options.experiments > 0) subscriber_.emplace(options.connection, "results", run_);
  }

  bool run() {
    sender_.send(instrument_.description());
    for (std::uint64_t done = 0; send_frames() && done < options_.experiments; ++done) {
      const auto is_current = [this](const RunResults& results) {
        return results.tempo == Tempo::refine && results.frames == frames_ && !results.provisional;
      };
      if (!wait_for(is_current)) return false;
      follow_suggestion(done + 1);
    }
    if (interrupted()) return false;
    sender_.send(EndOfRun{});
    if (!sender_.flush()) return false;
    if (!options_.quiet && !wait_for([](const RunResults& results) { return results.final; })) return false;
    for (const auto& [fault, count] : instrument_.faults().fired())
      say(fmt::format("Injected {}: {}", fault, count));
    return true;
  }

 private:
  LinkFault next_fault() {
    const sim::Fate fate = instrument_.faults().next_message();
    return {fate.lost,    fate.duplicated, fate.reordered, fate.corrupt_bit,
            fate.stall_s, fate.reconnect,  fate.reply_lost};
  }

  bool send_frames() {
    while (const std::optional<Event> event = instrument_.next()) {
      sender_.send(*event);
      if (!std::holds_alternative<Frame>(*event)) continue;
      ++frames_;
      if (!sender_.flush(most_unacknowledged) || interrupted()) return false;
      if (options_.frames_per_s > 0 && !sender_.wait(1 / options_.frames_per_s)) return false;
      while (subscriber_ && receive(0)) {
      }
    }
    return true;
  }

  bool receive(double timeout_s) {
    const std::optional<wire::Message> message = subscriber_->next(timeout_s);
    if (!message) return false;
    const auto* results = message->as<RunResults>();
    if (results != nullptr && message->header.run == run_ && !results->groups.empty()) {
      if (results->tempo == Tempo::refine) refined_ = *results;
      if (!options_.quiet) show(*results);
    }
    return true;
  }

  bool wait_for(const std::function<bool(const RunResults&)>& wanted) {
    while (!refined_ || !wanted(*refined_)) {
      if (!sender_.wait(0)) return false;
      receive(poll_s);
    }
    return true;
  }

  void follow_suggestion(std::uint64_t experiment) {
    const GroupResults& group = refined_->groups.front();
    // The virtual lab can obtain any inhibitor, but treats a series only at its start.
    Suggestion best;
    for (const Suggestion& one : group.results.suggestions) {
      const auto is_later = [](const Action& action) { return action.time > 0; };
      if (one.gain > best.gain && std::ranges::none_of(one.actions, is_later)) best = one;
    }
    const SuggestionText text = describe(best, group.names);
    say(fmt::format("Experiment {}: {}", experiment, text.reason));
    const std::span<Action> actions = std::span(best.actions).first(best.action_count);
    const auto offset = [](const Action& action, const Names& names) {
      return action.kind == Action::Kind::input ? static_cast<Index>(names.species.size()) : 0;
    };
    for (Action& action : actions) {
      const Index source =
          simulated_source(instrument_, group.names, action.subject + offset(action, group.names));
      if (source == no_index)
        throw InputError("The virtual cell cannot {} {}. Take it off the menu.", text.action, text.target);
      action.subject = source - offset(action, instrument_.names());
    }
    instrument_.start_series(actions);
  }

  // On a terminal the comparison is drawn over the last one. In a pipe each gets a line.
  void show(const RunResults& results) {
    const auto now = std::chrono::steady_clock::now();
    if (!results.final && now - last_display_ < least_between_displays) return;
    last_display_ = now;
    const Comparison comparison = compare_with_truth(instrument_, results);
    const std::string text =
        comparison.headline + (terminal_ || results.final ? "\n" + comparison.table : "");
    say(text);
    if (terminal_ && !results.final) lines_to_erase_ = std::ranges::count(text, '\n') + 1;
  }

  void say(const std::string& text, std::FILE* stream = stdout) {
    if (lines_to_erase_ > 0) fmt::print("\033[{}F\033[J", std::exchange(lines_to_erase_, 0));
    std::fflush(stdout);
    fmt::print(stream, "{}\n", text);
    std::fflush(stream);
  }

  sim::Instrument& instrument_;
  const StreamOptions& options_;
  std::string run_;
  Sender sender_;
  std::optional<Subscriber> subscriber_;
  std::uint64_t frames_ = 0;
  std::optional<RunResults> refined_;
  bool terminal_ = isatty(STDOUT_FILENO) != 0;
  std::ptrdiff_t lines_to_erase_ = 0;
  std::chrono::steady_clock::time_point last_display_;
};

}  // namespace

bool stream_run(sim::Instrument& instrument, const StreamOptions& options) {
  return SimulatedRun(instrument, options).run();
}

}  // namespace kinetrace::cli
