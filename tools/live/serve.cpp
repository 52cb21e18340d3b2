#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "adapters/common/explain.hpp"
#include "adapters/open/open_run.hpp"
#include "adapters/server/server.hpp"
#include "adapters/watch/follow.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/settings_arguments.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/live/stream.hpp"

namespace kinetrace::cli {
namespace {

/// `watch` on a thread, as one more sender to this process's engine.
class FolderThread {
 public:
  explicit FolderThread(const WatchOptions& watch)
      : options_{watch, {.connection = {own_engine_address}, .cancel = &cancel_}},
        thread_([this] { follow(); }) {}
  ~FolderThread() {
    cancel_ = true;
    thread_.join();
  }

 private:
  /// Whatever goes wrong with the folder, the engine serves on and the folder is tried again.
  void follow() {
    for (std::string said; !cancel_;) {
      try {
        follow_folder(options_);
      } catch (const std::exception& error) {
        if (std::exchange(said, explain(error)) != said) say(said + " Trying again.");
        std::this_thread::sleep_for(std::chrono::seconds(1));
      }
    }
  }

  std::atomic<bool> cancel_ = false;
  FollowOptions options_;
  std::thread thread_;
};

class Serve : public Command {
 public:
  CommandHelp help() const override {
    return {
        "serve",
        "Run the live engine: record what instruments send, publish results and keep the result files "
        "current",
        {"kinetrace serve", "kinetrace serve --record egf.mcap --out egf --watch exports --layout plate.csv",
         "kinetrace serve --address 0.0.0.0:7460 --key engine.key --admit reader.pub"}};
  }

  std::vector<Argument> arguments() override {
    Connection& connection = options_.connection;
    return with_settings_arguments(
        {{"--record", "The recording; one that exists is resumed (default: recording.mcap in --out)",
          &recording_},
         {"--out", "The folder for results (default: kinetrace-results, or named after --record)", &folder_},
         {"--watch", "Also follow the exports in this folder", &watched_},
         {"--all-edges", "List every pair in edges.csv", &options_.infer.all_edges},
         {"--threads", "Threads for the full analysis (default: all cores)", &threads_},
         {"--address",
          "HOST:PORT to listen on, with the next port; 0 for any free pair (default 127.0.0.1:7460)",
          &connection.address},
         {"--key", "The engine's secret key, needed beyond loopback", &connection.key_file},
         {"--admit", "A file of clients' public keys; may be repeated", &connection.admitted_files}},
        flags_);
  }

  int run() override {
    // A closed pipe or a limit on file size must not end a run.
    for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
    const std::atomic<bool>& stop = interrupted();
    options_.settings = load_settings(flags_);
    options_.threads = threads_;
    options_.say = say;
    choose_paths();
    const std::optional<WatchOptions> watch = take_watch_options();
    options_.checksums = checksums_of(input_files({}, options_.settings));
    server::Server server(options_);
    fmt::print("Listening on {}\n", server.address());
    std::fflush(stdout);
    std::optional<FolderThread> watcher;
    if (watch) watcher.emplace(*watch);
    server.run(stop);
    return 0;
  }

 private:
  /// The watcher gives each run its layout, so the engine leaves the layout to it.
  std::optional<WatchOptions> take_watch_options() {
    if (watched_.empty()) return std::nullopt;
    LoadOptions& load = options_.settings.load;
    WatchOptions watch{.folder = watched_, .load = load, .settings = options_.settings.text, .say = say};
    FolderWatch::check(watch);
    if (std::error_code absent; std::filesystem::equivalent(watched_, options_.folder, absent))
      throw InputError("Results in {} would be taken for exports. Give another --out.", watched_);
    load.layout = load.samples = "";
    return watch;
  }

  void choose_paths() {
    const std::filesystem::path named = std::filesystem::path(recording_).replace_extension();
    options_.folder =
        !folder_.empty() ? folder_ : (recording_.empty() ? "kinetrace" : named.string()) + "-results";
    options_.recording =
        recording_.empty() ? options_.folder / "recording.mcap" : std::filesystem::path(recording_);
  }

  server::ServerOptions options_;
  SettingsFlags flags_;
  std::string recording_;
  std::string folder_;
  std::string watched_;
  std::uint64_t threads_ = 0;
};

const Registered<Serve> serve_command;

}  // namespace
}  // namespace kinetrace::cli
