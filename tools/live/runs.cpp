#include <fmt/core.h>

#include "tools/cli/connection_arguments.hpp"
#include "tools/live/stream.hpp"

namespace kinetrace::cli {
namespace {

class Runs : public Command {
 public:
  CommandHelp help() const override {
    return {"runs", "List the live engine's runs, newest first", {"kinetrace runs"}};
  }

  std::vector<Argument> arguments() override {
    return with_connection(options_.connection,
                           {{"--timeout", "Give up after this many seconds without an answer (default 10)",
                             &options_.patience_s}});
  }

  int run() override {
    constexpr const char* row = "{:<20} {:<10} {:<42} {}";
    Sender sender = terminal_sender(options_);
    const std::vector<wire::RunEntry> runs = sender.runs("");
    finish(sender);
    print_line(fmt::format(row, "name", "phase", "full name", "results"));
    for (const wire::RunEntry& each : runs)
      print_line(fmt::format(row, each.name, name_of(each.phase), each.run, each.results_folder));
    return 0;
  }

 private:
  SenderOptions options_{.source = "runs", .run = unique_name("question"), .patience_s = 10};
};

const Registered<Runs> runs_command;

}  // namespace
}  // namespace kinetrace::cli
