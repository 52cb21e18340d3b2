#include <fmt/core.h>

#include "adapters/common/files.hpp"
#include "adapters/export/one_line.hpp"
#include "adapters/export/tables.hpp"
#include "tools/cli/connection_arguments.hpp"
#include "tools/live/stream.hpp"

namespace kinetrace::cli {
namespace {

class Predict : public Command {
 public:
  CommandHelp help() const override {
    return {"predict",
            "Ask the live engine's model what other treatments would do",
            {"kinetrace predict conditions.csv > predictions.csv"}};
  }

  std::vector<Argument> arguments() override {
    return with_connection(
        options_.connection,
        {{"CONDITIONS", "A table with series, time and inputs, which may be new inhibitors", &file_, true},
         {"--run", "The run, as `kinetrace runs` names it (default: the one in front)", &run_},
         {"--timeout", "Give up after this many seconds without an answer (default 60)",
          &options_.patience_s}});
  }

  int run() override {
    const std::string table = read_file(file_);
    Sender sender = terminal_sender(options_);
    const RunResults answers = sender.predict(run_, file_, table);
    finish(sender);
    fmt::print("{}", predictions_csv(answers.groups));
    for (const GroupResults& group : answers.groups) {
      for (const std::string& caveat : group.results.caveats) say(on_one_line(caveat));
    }
    return 0;
  }

 private:
  SenderOptions options_{.source = "predict", .run = unique_name("question"), .patience_s = 60};
  std::string file_;
  std::string run_;
};

const Registered<Predict> predict_command;

}  // namespace
}  // namespace kinetrace::cli
