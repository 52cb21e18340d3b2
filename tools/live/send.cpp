#include <fmt/core.h>

#include "adapters/open/open_run.hpp"
#include "adapters/sources/load.hpp"
#include "adapters/wire/clock.hpp"
#include "adapters/wire/codec.hpp"
#include "tools/cli/connection_arguments.hpp"
#include "tools/cli/settings_arguments.hpp"
#include "tools/live/stream.hpp"

namespace kinetrace::cli {
namespace {

class Send : public Command {
 public:
  CommandHelp help() const override {
    return {"send",
            "Stream a table or an instrument's export to the live engine; run again, it sends only what is "
            "missing",
            {"kinetrace send timecourse.csv", "kinetrace send plate.xlsx --layout layout.csv --rate 2"}};
  }

  std::vector<Argument> arguments() override {
    return with_connection(
        options_.connection,
        with_settings_arguments(
            {{"FILE", "A table or export", &file_, true},
             {"--rate", "Frames per second (default: as fast as the engine takes them)", &rate_},
             {"--run", "A name for the run; a new name sends the same file as a new run", &name_},
             {"--keep-open", "Do not end the run", &keep_open_},
             {"--timeout",
              "Give up after this many seconds in which the engine takes nothing (default never)",
              &options_.patience_s}},
            flags_));
  }

  int run() override {
    if (rate_ && !(*rate_ > 0)) throw InputError("--rate must be above 0 frames per second.");
    const Run run = open_run(file_, load_settings(flags_));
    options_.source = "send";
    options_.run = identity(run);
    Sender sender = terminal_sender(options_);
    const Standing before = sender.connect();
    if (!before.ended) stream(run, sender, before.events);
    finish(sender);
    if (before.ended) {
      fmt::print("Run {} has ended, so nothing was sent. Use --run NAME to send the file as a new run.\n",
                 options_.run);
    } else {
      fmt::print(
          "Run {}: the engine has recorded all {} frames{}.\n", options_.run, frames_,
          sent_frames_ == frames_ ? "" : fmt::format(", of which it had {} before", frames_ - sent_frames_));
    }
    return 0;
  }

 private:
  /// The same events always make the same run, and other events never do. So the engine's count of them says
  /// exactly where to go on.
  std::string identity(const Run& run) const {
    constexpr std::size_t name_characters = 40;
    std::string crcs;
    run.replay([&](const Event& event) {
      const std::string bytes = wire::encode_event({}, event);
      crcs += bytes.substr(bytes.size() - sizeof(std::uint32_t));
    });
    const std::string name = name_.empty() ? std::filesystem::path(file_).stem().string() : name_;
    return fmt::format("{:.{}}-{:.12}", name, name_characters, checksum(name + crcs));
  }

  void stream(const Run& run, Sender& sender, std::uint64_t had) {
    std::uint64_t number = 0;
    double due_s = 0;
    run.replay([&](const Event& event) {
      if (keep_open_ && std::holds_alternative<EndOfRun>(event)) return;
      const bool is_frame = std::holds_alternative<Frame>(event);
      frames_ += is_frame ? 1 : 0;
      if (++number > had) {
        if (is_frame) {
          pace(sender, due_s);
          // After a long wait for the engine it goes on at the rate, without a burst.
          if (rate_) due_s = (steady_s() > due_s + 1 ? steady_s() : due_s) + 1 / *rate_;
          ++sent_frames_;
        }
        sender.send(event);
      }
      if (number == 1 && ++number > had) sender.send_body(run.provenance);
    });
  }

  SenderOptions options_;
  SettingsFlags flags_;
  std::string file_;
  std::string name_;
  std::optional<double> rate_;
  bool keep_open_ = false;
  std::uint64_t frames_ = 0;
  std::uint64_t sent_frames_ = 0;
};

const Registered<Send> send_command;

}  // namespace
}  // namespace kinetrace::cli
