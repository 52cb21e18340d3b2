#include "tools/live/stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "adapters/wire/clock.hpp"
#include "tools/cli/terminal.hpp"

namespace kinetrace::cli {
namespace {

void require_uninterrupted(bool done, const Sender& sender) {
  if (!done)
    throw std::runtime_error(fmt::format("Interrupted. The engine has {} events.", sender.standing().events));
}

}  // namespace

void say(const std::string& sentence) { std::fputs((sentence + "\n").c_str(), stderr); }

void print_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  fmt::print("{}\n", text);
}

Sender terminal_sender(SenderOptions options) {
  options.cancel = &interrupted();
  options.on_notice = say;
  return Sender(std::move(options));
}

void pace(Sender& sender, double due_s) {
  constexpr std::size_t most_on_their_way = 2048;
  const double wait_s = due_s - steady_s();
  require_uninterrupted(
      !interrupted() && sender.flush(most_on_their_way) && (wait_s <= 0 || sender.wait(wait_s)), sender);
}

void finish(Sender& sender) { require_uninterrupted(sender.flush() && !interrupted(), sender); }

}  // namespace kinetrace::cli
