#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

#include "adapters/common/effort.hpp"
#include "adapters/common/files.hpp"
#include "adapters/export/folder.hpp"
#include "adapters/export/predictions.hpp"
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

void add_caveats(const RunResults& predictions, RunResults& results) {
  for (const GroupResults& answers : predictions.groups) {
    std::vector<std::string>& caveats =
        std::ranges::find(results.groups, answers.group, &GroupResults::group)->results.caveats;
    caveats.insert(caveats.end(), answers.results.caveats.begin(), answers.results.caveats.end());
  }
}

class Infer : public Command {
 public:
  CommandHelp help() const override {
    return {"infer",
            "Infer the network from a table, an instrument's export or a recording",
            {"kinetrace infer timecourse.csv --out results",
             "kinetrace infer plate.xlsx --layout layout.csv --out results",
             "kinetrace infer timecourse.csv --predict conditions.csv --out results",
             "kinetrace infer report.tsv --samples samples.csv --prior pathway.sif --out results"}};
  }

  std::vector<Argument> arguments() override {
    return flags_.with_arguments(
        {{"FILE", "The readings; several files are batches of one experiment", &files_, true},
         {"--out", "Folder for the result files", &out_, true},
         {"--predict",
          "A table of series, times and inputs, which may be new inhibitors, for predictions.csv", &predict_},
         {"--no-refine", "Give only the quick estimate", &no_refine_},
         {"--all-edges", "List every pair in edges.csv", &all_edges_},
         {"--effort", "Multiplies the work of the full analysis (default 1)", &effort_},
         {"--threads", "Threads to use (default all); results do not depend on it", &threads_}});
  }

  int run() override {
    check_effort(effort_);
    const Settings settings = flags_.load(files_.size());
    const std::optional<Questions> questions = read_wanted_questions();
    const Run source = open_batches(files_, settings);
    std::vector<std::filesystem::path> inputs = batch_input_files(files_, settings);
    inputs.emplace_back(predict_);
    open_result_folder(out_, inputs);
    ThreadWorkers workers = terminal_workers(threads_);
    std::optional<Inference> inference =
        infer(with_progress(source.replay), workers, {!no_refine_, all_edges_, effort_});
    if (!inference) throw std::runtime_error("interrupted; no results were written.");
    const auto write = [&](const RunResults* predictions) {
      write_results(out_, inference->description, source.provenance, inference->results, all_edges_, threads_,
                    predictions);
    };
    std::optional<RunResults> predictions;
    try {
      if (questions) predictions = answer_questions(*questions, inference->results);
    } catch (const InputError& error) {
      write(nullptr);
      throw InputError("{} The other results are in {}.", error.what(), out_);
    }
    if (predictions) add_caveats(*predictions, inference->results);
    write(predictions ? &*predictions : nullptr);
    fmt::print("{}\nThe results are in {}; open {} to see them.\n",
               summary_text(inference->description, source.provenance, inference->results), out_,
               (std::filesystem::path(out_) / "report.html").string());
    return 0;
  }

 private:
  std::optional<Questions> read_wanted_questions() const {
    if (predict_.empty()) return std::nullopt;
    if (no_refine_)
      throw InputError("--predict needs the model that the full analysis makes. Leave out --no-refine.");
    const std::string bytes = read_file(predict_);
    return read_questions(SourceFile(bytes, predict_));
  }

  std::vector<std::string> files_;
  std::string out_;
  std::string predict_;
  bool no_refine_ = false;
  bool all_edges_ = false;
  double effort_ = 1;
  std::uint64_t threads_ = 0;
  BatchFlags flags_;
};

const Registered<Infer> infer_command;

}  // namespace
}  // namespace kinetrace::cli
