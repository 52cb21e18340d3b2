#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "adapters/common/error.hpp"
#include "adapters/session/going_back.hpp"
#include "lib/run/number_words.hpp"
#include "tools/cli/connection_arguments.hpp"
#include "tools/live/selection.hpp"
#include "tools/live/stream.hpp"

namespace kinetrace::cli {
namespace {

class Mark : public Command {
 public:
  CommandHelp help() const override {
    return {"mark",
            "Tell the run in progress about a perturbation, an exclusion, or its end",
            {"kinetrace mark --input stim:EGF=10 --samples A1:H6 --at 25min",
             "kinetrace mark --exclude --samples C7 --from 2h --reason bubble",
             "kinetrace mark --end --run plate7"}};
  }

  std::vector<Argument> arguments() override {
    return with_connection(
        options_.connection,
        {{"--run", "Which run, as `kinetrace runs` names it; needed if several are in progress",
          &options_.run},
         {"--input", "An input and its new level, such as stim:EGF=10; may be repeated", &inputs_},
         {"--samples",
          "Wells, blocks such as A1:H6, or names of samples, series or conditions (default: all)", &samples_},
         {"--at", "When the input changed, since the run began (default: at the latest reading)", &at_},
         {"--exclude", "Leave out the readings that --samples, --channels, --from and --to select",
          &exclude_},
         {"--channels", "The channels to leave out (default: all)", &channels_},
         {"--from", "Leave out from this time on", &from_},
         {"--to", "Leave out up to this time", &to_},
         {"--reason", "Why they are left out", &reason_},
         {"--end", "End the run", &end_},
         {"--timeout", "Give up after this many seconds in which the engine takes nothing (default 10)",
          &options_.patience_s}});
  }

  int run() override {
    check_flags();
    Sender sender = terminal_sender(options_);
    const Standing standing = sender.connect();
    if (standing.ended) throw InputError("Run {} has ended.", standing.run);
    learn(sender);

    // All is parsed before anything is sent.
    std::vector<std::pair<Event, std::string>> marks;
    const std::vector<Index> samples = select_samples(description_, samples_);
    const std::size_t count = samples.empty() ? description_.samples.size() : samples.size();
    const std::string where = fmt::format("in {} sample{}", count, count == 1 ? "" : "s");
    for (const std::string& text : inputs_) {
      Perturbation change = parse_perturbation(text, description_);
      change.samples = samples;
      change.time = at_.empty() ? latest_time_ : parse_run_time(at_, description_, latest_time_, "--at");
      marks.emplace_back(change, fmt::format("{} = {:g} {} from {}", change.input, change.value, where,
                                             time_in_words(change.time, description_.time_unit)));
    }
    if (exclude_) marks.emplace_back(exclusion(samples), "an exclusion " + where);
    if (end_) marks.emplace_back(EndOfRun{}, "its end");
    for (const auto& [event, words] : marks) {
      sender.send(event);
      finish(sender);
      fmt::print("Run {} has recorded {}\n", standing.run, words);
    }
    return 0;
  }

 private:
  void check_flags() const {
    const bool narrows = !channels_.empty() || !from_.empty() || !to_.empty();
    if (inputs_.empty() && !exclude_ && !end_)
      throw InputError("Nothing to mark. Give --input, --exclude or --end.");
    if (exclude_ && !inputs_.empty()) throw InputError("Give --input and --exclude in separate commands.");
    if (!exclude_ && (narrows || !reason_.empty()))
      throw InputError("--channels, --from, --to and --reason go with --exclude.");
    if (inputs_.empty() && !at_.empty())
      throw InputError("--at goes with --input. An exclusion takes --from and --to.");
    if (inputs_.empty() && !exclude_ && !samples_.empty())
      throw InputError("--end ends the whole run: it takes no --samples.");
    if (exclude_ && !narrows && samples_.empty())
      throw InputError("That would leave out the whole run. Give --samples, --channels, --from or --to.");
  }

  void learn(Sender& sender) {
    const EventReplay history = [&](const auto& take) {
      sender.history(take);
      finish(sender);
    };
    const Ledger ledger = read_ledger(history);
    description_ = ledger.description();
    const bool needs_time = !inputs_.empty() || !from_.empty() || !to_.empty();
    if (needs_time) latest_time_ = time_of_last_frame(ledger, history);
  }

  Exclusion exclusion(const std::vector<Index>& samples) const {
    Exclusion left_out{
        .samples = samples, .channels = select_channels(description_, channels_), .reason = reason_};
    if (!from_.empty()) left_out.from_time = parse_run_time(from_, description_, latest_time_, "--from");
    if (!to_.empty()) left_out.to_time = parse_run_time(to_, description_, latest_time_, "--to");
    if (left_out.from_time > left_out.to_time) throw InputError("--from {} is after --to {}.", from_, to_);
    return left_out;
  }

  SenderOptions options_{.source = unique_name("mark"), .joins = true, .patience_s = 10};
  std::vector<std::string> inputs_;
  std::vector<std::string> samples_;
  std::vector<std::string> channels_;
  std::string at_;
  std::string from_;
  std::string to_;
  std::string reason_;
  bool exclude_ = false;
  bool end_ = false;

  RunDescription description_;
  double latest_time_ = 0;
};

const Registered<Mark> mark_command;

}  // namespace
}  // namespace kinetrace::cli
