// bench_live latency|rate TABLE ADDRESS: streams the table to a running engine, and prints figures on one
// line.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <thread>
#include <zmq.hpp>

#include "adapters/recording/file.hpp"
#include "adapters/session/session.hpp"
#include "adapters/sources/load.hpp"
#include "adapters/wire/clock.hpp"
#include "adapters/wire/codec.hpp"
#include "adapters/zmq/sender.hpp"
#include "adapters/zmq/subscriber.hpp"
#include "lib/core/quantile.hpp"

namespace kinetrace {
namespace {

/// A ZeroMQ peer on loopback that sends back what it gets, until that is empty.
class Echo {
 public:
  Echo() {
    far_.bind("tcp://127.0.0.1:*");
    near_.connect(far_.get(zmq::sockopt::last_endpoint));
    thread_ = std::thread([this] {
      for (zmq::message_t message; far_.recv(message) && !message.empty();)
        far_.send(message, zmq::send_flags::none);
    });
  }
  ~Echo() {
    near_.send(zmq::message_t(), zmq::send_flags::none);
    thread_.join();
  }

  bool round_trip(const std::string& bytes) {
    zmq::message_t reply;
    return near_.send(zmq::buffer(bytes)) && near_.recv(reply);
  }

 private:
  zmq::context_t near_context_;
  zmq::context_t far_context_;
  zmq::socket_t near_{near_context_, zmq::socket_type::dealer};
  zmq::socket_t far_{far_context_, zmq::socket_type::dealer};
  std::thread thread_;
};

template <class Work>
double seconds_of(const Work& work) {
  const double start_s = steady_s();
  work();
  return steady_s() - start_s;
}

/// Median and 99th percentile from a frame to its network, then the medians of a round trip and of a sync.
void measure_latency(const Dataset& dataset, Sender& sender, const Connection& connection) {
  Subscriber subscriber(connection, "network");
  while (subscriber.next(0.3)) {
  }
  Echo echo;
  RecordingFile probe("probe.bin", RecordingFile::Access::write);
  std::vector<double> live;
  std::vector<double> trips;
  std::vector<double> syncs;
  for (const Frame& frame : dataset.frames) {
    live.push_back(seconds_of([&] {
      sender.send(frame);
      for (std::uint64_t frames = 0; frames <= live.size();) {
        const wire::Message message = subscriber.next(60).value();
        if (const auto* results = message.as<RunResults>()) frames = results->frames;
      }
    }));
    sender.flush();
    const std::string bytes = wire::encode_event({}, frame);
    trips.push_back(seconds_of([&] { echo.round_trip(bytes); }));
    const std::uint64_t end = probe.size();
    syncs.push_back(seconds_of([&] {
      probe.write(end, bytes);
      probe.sync();
    }));
  }
  for (std::vector<double>* seconds : {&live, &trips, &syncs}) std::ranges::sort(*seconds);
  fmt::print("{} {} {} {}\n", quantile(live, 0.5), quantile(live, 0.99), quantile(trips, 0.5),
             quantile(syncs, 0.5));
}

/// Frames a second until all are acknowledged, with a subscriber; then those of a Session alone, by the wall
/// clock and by CPU time.
void measure_rate(const Dataset& dataset, Sender& sender, const Connection& connection) {
  const std::vector<Event> events(dataset.frames.begin(), dataset.frames.end());
  std::jthread listener([&](const std::stop_token& stop) {
    for (Subscriber subscriber(connection); !stop.stop_requested();) subscriber.next(0.1);
  });
  Session session(dataset.description);
  const std::clock_t cpu_start = std::clock();
  const double library_s = seconds_of([&] {
    for (const Event& event : events) session.apply(event);
  });
  const double library_cpu_s = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const double served_s = seconds_of([&] {
    for (const Event& event : events) sender.send(event);
    sender.flush();
  });
  fmt::print("{} {} {}\n", events.size() / served_s, events.size() / library_s, library_cpu_s);
}

}  // namespace
}  // namespace kinetrace

int main(int argc, char** argv) {
  using namespace kinetrace;
  if (argc != 4) return 2;
  const Dataset dataset = load_dataset(argv[2]);
  const Connection connection{argv[3]};
  Sender sender({.connection = connection, .source = "bench", .run = unique_name("bench"), .patience_s = 60});
  sender.send(dataset.description);
  sender.flush();
  (std::string_view(argv[1]) == "latency" ? measure_latency : measure_rate)(dataset, sender, connection);
  sender.send(EndOfRun{});
  sender.flush();
}
