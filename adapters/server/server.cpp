#include "adapters/server/server.hpp"

#include "adapters/server/intake.hpp"

namespace kinetrace::server {

struct Server::State {
  explicit State(ServerOptions chosen) : options(std::move(chosen)) {}

  void turn(bool take_events) {
    constexpr double tick_s = 0.05;
    const bool greet = listener.wait(tick_s);
    office.mind_subscribers();
    if (take_events) {
      intake.take_batch();
    } else {
      while (listener.receive()) {
      }
    }
    office.tend(greet);
  }

  ServerOptions options;
  Counters counters = {{"duplicates", 0}, {"gaps", 0}, {"malformed_messages", 0}, {"rejected_events", 0}};
  Listener listener{options.connection, counters};
  Office office{options, listener, counters};
  Intake intake{options, listener, office, counters};
};

Server::Server(ServerOptions options) : state_(std::make_unique<State>(std::move(options))) {}
Server::~Server() = default;

std::string Server::address() const { return state_->listener.address(); }

void Server::run(const std::atomic<bool>& stop) {
  Office& office = state_->office;
  while (!stop) state_->turn(true);
  office.stop();
  if (!office.settled()) state_->options.say("Bringing the results up to date. Ctrl-C again skips that.");
  while (!office.settled()) state_->turn(false);
  office.close();
}

}  // namespace kinetrace::server
