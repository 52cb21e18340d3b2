#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

#include "adapters/export/folder.hpp"
#include "adapters/export/summary.hpp"
#include "adapters/open/open_run.hpp"
#include "tools/cli/settings_arguments.hpp"
#include "tools/cli/terminal.hpp"

namespace kinetrace::cli {
namespace {

/// The same events, counting the frames on a terminal while they take their time.
EventReplay with_progress(const EventReplay& replay) {
  if (isatty(STDERR_FILENO) == 0) return replay;
  return [&replay](const std::function<void(const Event&)>& take) {
    auto shown = std::chrono::steady_clock::now();
    std::uint64_t frames = 0;
    replay([&](const Event& event) {
      if (std::holds_alternative<EndOfRun>(event)) fmt::print(stderr, "\r\x1b[K");
      take(event);
      if (!std::holds_alternative<Frame>(event)) return;
      const auto now = std::chrono::steady_clock::now();
      ++frames;
      if (now - shown < std::chrono::milliseconds(200)) return;
      shown = now;
      fmt::print(stderr, "\r\x1b[KFrame {}", frames);
    });
  };
}

class Infer : public Command {
 public:
  CommandHelp help() const override {
    return {"infer",
            "Infer the network from a table, an instrument's export or a recording",
            {"kinetrace infer timecourse.csv --out results",
             "kinetrace infer plate.xlsx --layout layout.csv --out results",
             "kinetrace infer report.tsv --samples samples.csv --prior pathway.sif --out results"}};
  }

  std::vector<Argument> arguments() override {
    return with_settings_arguments(
        {{"FILE", "The readings; several files are batches of one experiment", &files_, true},
         {"--out", "Folder for the result files", &out_, true},
         {"--no-refine", "Stop after the live engine's steps", &no_refine_},
         {"--all-edges", "List every pair in edges.csv", &all_edges_},
         {"--threads", "Threads to use (default all); results do not depend on it", &threads_}},
        flags_);
  }

  int run() override {
    const Settings settings = load_settings(flags_);
    const Run source = open_batches(files_, settings);
    open_result_folder(out_, batch_input_files(files_, settings));
    ThreadWorkers workers = terminal_workers(threads_);
    const std::optional<Inference> inference =
        infer(with_progress(source.replay), workers, {!no_refine_, all_edges_});
    if (!inference) throw std::runtime_error("interrupted; no results were written.");
    write_results(out_, inference->description, source.provenance, inference->results, all_edges_, threads_);
    fmt::print("{}\nThe results are in {}; open {} to see them.\n",
               summary_text(inference->description, source.provenance, inference->results), out_,
               (std::filesystem::path(out_) / "report.html").string());
    return 0;
  }

 private:
  std::vector<std::string> files_;
  std::string out_;
  bool no_refine_ = false;
  bool all_edges_ = false;
  std::uint64_t threads_ = 0;
  SettingsFlags flags_;
};

const Registered<Infer> infer_command;

}  // namespace
}  // namespace kinetrace::cli
