#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "adapters/json/json.hpp"
#include "adapters/json/results_json.hpp"
#include "adapters/wire/clock.hpp"
#include "adapters/zmq/subscriber.hpp"
#include "lib/run/number_words.hpp"
#include "tools/cli/connection_arguments.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/live/stream.hpp"

namespace kinetrace::cli {
namespace {

void print_json(const wire::Message& message) {
  const auto print = [&](const char* type, std::string_view object) {
    fmt::print("{{\"type\":\"{}\",\"run\":{},\"sequence\":{},{}\n", type, json_line(message.header.run),
               message.header.sequence, object.substr(1));
  };
  if (const auto* description = message.as<RunDescription>()) print("run", description_json(*description));
  if (const auto* results = message.as<RunResults>()) print("results", results_json(*results));
  if (const auto* status = message.as<wire::Status>()) print("status", status_json(*status));
}

/// Says what has changed, a line at a time.
class Narrator {
 public:
  void tell(const wire::Message& message) {
    if (const auto* description = message.as<RunDescription>()) tell(message.header.run, *description);
    if (const auto* results = message.as<RunResults>()) {
      for (const GroupResults& group : results->groups) tell(*results, group);
    }
    if (const auto* status = message.as<wire::Status>()) tell(*status);
  }

 private:
  /// Says it unless it was the last thing said on this subject.
  void update(const std::string& subject, const std::string& text) {
    if (std::exchange(said_[subject], text) != text && !text.empty()) print_line(text);
  }

  void tell(const std::string& run, const RunDescription& description) {
    update("run", fmt::format("Run {}: {} channels, {} samples, {} inputs", run, description.channels.size(),
                              description.samples.size(), description.inputs.size()));
  }

  void tell(const RunResults& results, const GroupResults& group) {
    constexpr std::size_t most_shown = 3;
    std::vector<std::string> likeliest;
    std::size_t likely = 0;
    for (const Edge& edge : group.results.edges) {
      if (edge.probability < 0.5 || ++likely > most_shown) continue;
      likeliest.push_back(fmt::format("{} {} {} {:.2f}", group.names.source(edge.source),
                                      edge.weight < 0 ? "-|" : "->", group.names.species[edge.target],
                                      edge.probability));
    }
    const bool refined = results.tempo == Tempo::refine;
    const char* kind = results.final         ? "final"
                       : results.provisional ? "provisional"
                       : refined             ? "refined"
                                             : "step";
    print_line(fmt::format("frame {:<4} {:<12} {:<8}{} likely edges: {}{}{}", results.frames,
                           time_in_words(group.results.time, group.names.time_unit), kind,
                           group.group.empty() ? "" : " " + group.group, likely, likely == 0 ? "" : "   ",
                           fmt::join(likeliest, ", ")));
    if (!refined || group.suggestion_texts.empty()) return;
    const SuggestionText& next = group.suggestion_texts.front();
    if (std::exchange(said_["next " + group.group], next.action + next.target) != next.action + next.target)
      print_line(fmt::format("  Try next: {}", next.reason));
  }

  void tell(const wire::Status& status) {
    using wire::Phase;
    update("phase", status.phase == Phase::waiting ? "The engine is waiting for a run."
                    : status.phase == Phase::ended
                        ? "The run has ended. Results are in " + status.results_folder
                        : "");
    for (const wire::RunEntry& other : status.other_runs)
      update("other " + other.run,
             fmt::format("The engine also has {}. Follow it with --run {}", other.name, other.run));
    update("problem", status.problem.empty() ? "" : "Problem: " + status.problem);
    for (const wire::SourceStatus& source : status.sources)
      update("source " + source.name, source.stale ? fmt::format("{} has fallen silent.", source.name) : "");
    std::vector<std::string> counts;
    for (const auto& [name, count] : status.counters) {
      const bool routine = name == "readings" || name == "refines" || name == "runs" || name == "snapshots";
      if (count > 0 && !routine) counts.push_back(fmt::format("{} {}", name, count));
    }
    if (counts.empty() || (status.phase == Phase::running && steady_s() < counted_s_ + 10)) return;
    counted_s_ = steady_s();
    update("counters", fmt::format("  Counts: {}", fmt::join(counts, ", ")));
  }

  std::map<std::string, std::string> said_;
  double counted_s_ = 0;
};

class Tail : public Command {
 public:
  CommandHelp help() const override {
    return {"tail",
            "Follow the live engine in the terminal; JSON lines when piped",
            {"kinetrace tail", "kinetrace tail --topic network --until-end > networks.jsonl"}};
  }

  std::vector<Argument> arguments() override {
    return with_connection(
        connection_,
        {{"--topic", "results (default), network, edge_event, state, forecast, couplings or suggestions",
          &topic_},
         {"--run", "The run to follow, as `kinetrace runs` names it (default: the one in front)", &run_},
         {"--until-end", "Stop after a run's final results", &until_end_},
         {"--json", "JSON lines on a terminal too", &json_},
         {"--timeout", "Give up after this many seconds without a word (default never)", &timeout_s_}});
  }

  int run() override {
    const bool as_json = json_ || isatty(STDOUT_FILENO) == 0;
    Subscriber subscriber(connection_, topic_, run_);
    Narrator narrator;
    std::string awaited;
    std::string final_of;
    while (!interrupted()) {
      const std::optional<wire::Message> message = subscriber.next(0.1);
      mind_silence(message.has_value());
      if (!message) continue;
      as_json ? print_json(*message) : narrator.tell(*message);
      std::fflush(stdout);
      if (const auto* results = message->as<RunResults>())
        final_of = results->final ? message->header.run : "";
      const auto* status = message->as<wire::Status>();
      if (!until_end_ || status == nullptr) continue;
      if (status->phase == wire::Phase::running) awaited = message->header.run;
      // A run that had ended before is not the one that is waited for, if another has begun.
      const bool is_awaited = !run_.empty() || message->header.run == awaited || status->other_runs.empty();
      if (status->phase != wire::Phase::ended || !is_awaited) continue;
      if (!status->problem.empty()) throw std::runtime_error(status->problem);
      if (final_of == message->header.run) break;
    }
    return 0;
  }

 private:
  void mind_silence(bool heard) {
    constexpr double away_after_s = 3;
    if (heard) heard_s_ = steady_s();
    const double silent_s = steady_s() - heard_s_;
    const auto silence = [&] {
      return fmt::format("No word from {}. Is `kinetrace serve` running there?", connection_.address);
    };
    if (timeout_s_ > 0 && silent_s > timeout_s_) throw std::runtime_error(silence());
    if (!std::exchange(away_, silent_s > away_after_s) && away_) say(silence() + " Waiting.");
  }

  Connection connection_;
  std::string topic_ = "results";
  std::string run_;
  bool until_end_ = false;
  bool json_ = false;
  double timeout_s_ = 0;
  double heard_s_ = steady_s();
  bool away_ = false;
};

const Registered<Tail> tail_command;

}  // namespace
}  // namespace kinetrace::cli
