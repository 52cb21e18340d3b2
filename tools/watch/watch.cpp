#include <cstdio>

#include "adapters/tables/times.hpp"
#include "adapters/watch/follow.hpp"
#include "tools/cli/connection_arguments.hpp"
#include "tools/cli/settings_arguments.hpp"
#include "tools/cli/terminal.hpp"

namespace kinetrace::cli {
namespace {

double watch_duration_s(std::string_view flag, const std::string& text) {
  const auto seconds = text == "0" ? 0.0 : parse_duration_s(text);
  if (!seconds || *seconds < 0)
    throw InputError("{} \"{}\" is not a duration, such as 30s or 2h.", flag, text);
  return *seconds;
}

class Watch : public Command {
 public:
  CommandHelp help() const override {
    return {"watch",
            "Follow the exports in a folder, and stream what is new to the live engine",
            {"kinetrace watch exports --layout plate.csv",
             "kinetrace watch /mnt/qtrap --samples sheet.csv --end-after 3h",
             "kinetrace watch exports --pattern 'egf_*.txt' --all --once"}};
  }

  std::vector<Argument> arguments() override {
    return with_connection(
        options_.sender.connection,
        with_settings_arguments(
            {{"FOLDER", "Where the instrument's software exports to", &folder_, true},
             {"--pattern", "Only files whose names match, such as 'egf_*.txt'", &options_.watch.pattern},
             {"--all", "Take all exports of one format as one run, however old they are",
              &options_.watch.take_all},
             {"--settle", "Read a file once it has not changed for this long (default 0.5s)", &settle_},
             {"--end-after", "End the runs and stop when nothing new has come for this long", &end_after_},
             {"--once", "Send what is there and stop, leaving the runs open", &options_.once},
             {"--timeout",
              "Give up after this many seconds in which the engine takes nothing (default never)",
              &options_.sender.patience_s}},
            flags_));
  }

  int run() override {
    const Settings settings = load_settings(flags_);
    const auto say = [](const std::string& sentence) { std::fputs((sentence + '\n').c_str(), stderr); };
    WatchOptions& watch = options_.watch;
    watch.folder = folder_;
    watch.load = settings.load;
    watch.settings = settings.text;
    watch.say = options_.sender.on_notice = say;
    if (!settle_.empty()) watch.settle_s = watch_duration_s("--settle", settle_);
    if (!end_after_.empty()) options_.end_after_s = watch_duration_s("--end-after", end_after_);
    options_.sender.cancel = &interrupted();
    follow_folder(options_);
    return 0;
  }

 private:
  FollowOptions options_;
  SettingsFlags flags_;
  std::string folder_;
  std::string settle_;
  std::string end_after_;
};

const Registered<Watch> watch_command;

}  // namespace
}  // namespace kinetrace::cli
