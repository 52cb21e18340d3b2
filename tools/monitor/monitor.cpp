#include <fmt/core.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "adapters/common/error.hpp"
#include "adapters/report/report.hpp"
#include "adapters/zmq/subscriber.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/connection_arguments.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/monitor/followers.hpp"
#include "tools/monitor/http.hpp"
#include "tools/monitor/question.hpp"
#include "tools/monitor/view.hpp"

namespace kinetrace::monitor {
namespace {

constexpr std::uint16_t usual_port = 7470;

/// The number after `key` in a request's target, or 0.
std::uint64_t query_number(std::string_view target, std::string_view key) {
  std::uint64_t number = 0;
  const std::size_t at = target.find(key);
  if (at != std::string_view::npos) {
    std::from_chars(target.data() + at + key.size(), target.data() + target.size(), number);
  }
  return number;
}

std::optional<Reply> answer(const Connection& connection, View& front, Followers& followers,
                            std::string_view target) {
  const std::string_view path = target.substr(0, target.find('?'));
  if (path == "/") return Reply{"text/html", std::string(monitor_html())};
  if (path == "/runs") return Reply{"application/json", followers.menu_json()};
  const std::shared_ptr<View> chosen = followers.view_of(query_number(target, "run="));
  View& view = chosen ? *chosen : front;
  if (path == "/wells") return Reply{"application/json", view.wells()};
  if (path == "/predictions") {
    const std::string_view conditions = target.substr(target.rfind('=') + 1);
    return Reply{"application/json", predictions_json(connection, view.run(), conditions)};
  }
  if (path == "/state") return Reply{"application/json", view.state(query_number(target, "seen="))};
  if (path == "/curves") {
    return Reply{"application/json",
                 view.curves(query_number(target, "group="), query_number(target, "species="))};
  }
  return std::nullopt;
}

/// Changes whenever the list of runs may have.
std::string standing_of(const wire::Header& header, const wire::Status& status) {
  std::string text = fmt::format("{} {} {}", header.instance, header.run, name_of(status.phase));
  for (const wire::RunEntry& other : status.other_runs)
    text += fmt::format(" {} {}", other.run, name_of(other.phase));
  if (const auto runs = status.counters.find("runs"); runs != status.counters.end())
    text += fmt::format(" {}", runs->second);
  return text;
}

class Monitor : public cli::Command {
 public:
  cli::CommandHelp help() const override {
    return {"monitor",
            "Follow a live engine in a browser",
            {"kinetrace monitor --open", "kinetrace monitor --address 127.0.0.1:7500 --port 8080"}};
  }

  std::vector<cli::Argument> arguments() override {
    return cli::with_connection(
        connection_,
        {{"--run", "The run to show, as `kinetrace runs` names it (default: the one in front)", &run_},
         {"--port", "The page's port on 127.0.0.1; 0 for any (default: 7470 if it is free)", &port_},
         {"--open", "Open the page in the default browser", &open_}});
  }

  int run() override {
    const std::atomic<bool>& stop = cli::interrupted();
    Subscriber subscriber(connection_, "results", run_);
    View view(connection_.address);
    Followers followers(connection_);
    const auto server =
        listen([&](std::string_view target) { return answer(connection_, view, followers, target); });
    const std::string url = fmt::format("http://127.0.0.1:{}/", server->port());
    fmt::print("{}\n", url);
    std::fflush(stdout);
    if (open_ && std::system(fmt::format("xdg-open {} >/dev/null 2>&1 &", url).c_str()) != 0) {
      fmt::print(stderr, "kinetrace: open {} in a browser\n", url);
    }
    while (!stop) {
      if (auto message = subscriber.next(0.2)) take(std::move(*message), subscriber, view, followers);
      followers.release_idle();
    }
    return 0;
  }

 private:
  void take(wire::Message message, Subscriber& subscriber, View& view, Followers& followers) {
    if (const auto* list = message.as<wire::RunList>()) return followers.list(list->runs);
    if (const auto* status = message.as<wire::Status>(); status != nullptr && run_.empty()) {
      const std::string standing = standing_of(message.header, *status);
      if (std::exchange(listed_for_, standing) != standing) subscriber.ask_for_runs();
    }
    view.take(std::move(message));
  }

  std::unique_ptr<HttpServer> listen(const HttpServer::Handler& handler) const {
    if (port_ > UINT16_MAX) throw InputError("--port {} is not between 0 and 65535.", *port_);
    try {
      return std::make_unique<HttpServer>(port_.value_or(usual_port), handler);
    } catch (const std::system_error& error) {
      if (!port_) return std::make_unique<HttpServer>(0, handler);
      throw InputError("Cannot serve the page on port {}: {}. Choose another --port.", *port_, error.what());
    }
  }

  Connection connection_;
  std::optional<std::uint64_t> port_;
  std::string run_;
  bool open_ = false;
  std::string listed_for_;
};

const cli::Registered<Monitor> monitor_command;

}  // namespace
}  // namespace kinetrace::monitor
