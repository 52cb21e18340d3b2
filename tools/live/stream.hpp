#pragma once
// What the commands that talk to an engine share.
#include <string>

#include "adapters/zmq/sender.hpp"

namespace kinetrace::cli {

/// A line on standard error. It does not throw if nobody reads that any more.
void say(const std::string& sentence);

/// A line on standard output. Names come from senders, and must not steer the terminal.
void print_line(std::string text);

/// A sender that Ctrl-C stops, and that says when it has to wait.
Sender terminal_sender(SenderOptions options);

/// Waits until `due_s` on the steady clock, with a bounded number of events on their way. Throws on Ctrl-C.
void pace(Sender& sender, double due_s);
/// Waits until everything is acknowledged. Throws on Ctrl-C.
void finish(Sender& sender);

}  // namespace kinetrace::cli
