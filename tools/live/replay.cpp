#include <fmt/core.h>

#include "adapters/recording/recording.hpp"
#include "adapters/recording/writer.hpp"
#include "adapters/server/audit.hpp"
#include "adapters/wire/clock.hpp"
#include "tools/cli/connection_arguments.hpp"
#include "tools/live/stream.hpp"

namespace kinetrace::cli {
namespace {

std::string build_words(const wire::Build& build) {
  return fmt::format("{} ({}, program {:08x})", build.version, build.kernels, build.program_crc);
}

class Replay : public Command {
 public:
  CommandHelp help() const override {
    return {
        "replay",
        "Stream a recording to the live engine as a new run, check it, or save what is left of a damaged one",
        {"kinetrace replay run.mcap --speed 60", "kinetrace replay run.mcap --verify",
         "kinetrace replay damaged.mcap --recover saved.mcap"}};
  }

  std::vector<Argument> arguments() override {
    return with_connection(
        options_.connection,
        {{"RECORDING", "An .mcap file from serve", &file_, true},
         {"--speed", "How many times faster than it arrived (default: as fast as the engine takes it)",
          &speed_},
         {"--verify", "Without an engine: check that the events still give the recorded results", &verify_},
         {"--recover", "Without an engine: copy what is intact to this new recording", &recovered_},
         {"--timeout", "Give up after this many seconds in which the engine takes nothing (default never)",
          &options_.patience_s}});
  }

  int run() override {
    if (speed_ && !(*speed_ > 0)) throw InputError("--speed must be above 0.");
    if (verify_ && !recovered_.empty()) throw InputError("Give --verify or --recover, not both.");
    if (verify_) return verify();
    recovered_.empty() ? stream() : recover();
    return 0;
  }

 private:
  int verify() const {
    const server::Verification outcome = server::verify(file_);
    if (outcome.torn_bytes > 0)
      fmt::print("The last {} bytes are an unfinished write.\n", outcome.torn_bytes);
    if (outcome.same) {
      fmt::print("{}: all {} frames give the recorded results ({} digests).\n", file_, outcome.frames,
                 outcome.digests);
      return 0;
    }
    const std::string cause = outcome.build == this_build()
                                  ? "The build is the same."
                                  : fmt::format("The build differs: it was recorded by {}, and this is {}.",
                                                build_words(outcome.build), build_words(this_build()));
    throw std::runtime_error(
        fmt::format("{}: results differ from frame {} on. {}", file_, outcome.frames, cause));
  }

  void recover() const {
    const server::Recovery outcome = server::recover(file_, recovered_);
    for (const std::string& loss : outcome.losses) fmt::print("{}\n", loss);
    fmt::print("Saved {} frames to {}\n", outcome.frames, recovered_);
  }

  void stream() {
    const Recording recording(file_);
    // Damage is found before the engine gets half a run.
    recording.replay([](const Event&) {});
    options_.source = "replay";
    options_.run = unique_name(fmt::format("{:.40}", recording.run()));
    Sender sender = terminal_sender(options_);
    sender.connect();
    const double start_s = steady_s();
    std::uint64_t first_ns = 0;
    std::uint64_t frames = 0;
    bool is_described = false;
    bool ended = false;
    const auto send = [&](const mcap::Entry& entry, const wire::Message& message) {
      if (first_ns == 0) first_ns = entry.time_ns;
      pace(sender, speed_ ? start_s + 1e-9 * (entry.time_ns - first_ns) / *speed_ : 0);
      if (message.as<Event>() == nullptr || message.event(std::exchange(is_described, true)) != nullptr)
        sender.send_body(message.body);
      frames += message.as<Frame>() != nullptr ? 1 : 0;
      ended = message.as<EndOfRun>() != nullptr;
    };
    const RecordingFile file(file_, RecordingFile::Access::read);
    RecordingReader(file).read_all(send, mcap::Channel::events);
    if (!ended) sender.send(EndOfRun{});
    finish(sender);
    fmt::print("Run {}: the engine has recorded all {} frames.\n", options_.run, frames);
  }

  SenderOptions options_;
  std::string file_;
  std::optional<double> speed_;
  bool verify_ = false;
  std::string recovered_;
};

const Registered<Replay> replay_command;

}  // namespace
}  // namespace kinetrace::cli
