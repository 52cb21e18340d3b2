#include <cmath>
#include <deque>
#include <thread>

#include "adapters/common/files.hpp"
#include "adapters/recording/recording.hpp"
#include "adapters/server/audit.hpp"
#include "adapters/server/live_run.hpp"
#include "adapters/server/office.hpp"
#include "adapters/wire/clock.hpp"
#include "adapters/wire/codec.hpp"
#include "adapters/zmq/listener.hpp"
#include "adapters/zmq/sender.hpp"
#include "adapters/zmq/sockets.hpp"
#include "adapters/zmq/subscriber.hpp"
#include "lib/core/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/wire/examples.hpp"

namespace kinetrace::testing {
namespace {

using Cause = wire::Refusal::Cause;
constexpr double patience_s = 60;

/// An engine on a thread, on a free pair of loopback ports.
class TestEngine {
 public:
  TestEngine()
      : server_({.connection = {"127.0.0.1:0"},
                 .recording = recording(),
                 .folder = folder_.path(),
                 .threads = 1,
                 .say = [](const std::string&) {}}),
        connection_{server_.address()},
        thread_([this] { server_.run(stop_); }) {}
  ~TestEngine() {
    stop_ = true;
    thread_.join();
  }

  std::filesystem::path recording() const { return folder_.path() / "r.mcap"; }
  const Connection& connection() const { return connection_; }
  SenderOptions sender(const std::string& run = "run") const {
    return {.connection = connection_, .source = "test", .run = run, .patience_s = patience_s};
  }

  std::vector<double> recorded_times() const {
    std::vector<double> times;
    Recording(recording()).replay([&](const Event& event) {
      if (const auto* frame = std::get_if<Frame>(&event)) times.push_back(frame->readings.at(0).time);
    });
    return times;
  }

 private:
  ScratchFolder folder_;
  std::atomic<bool> stop_ = false;
  server::Server server_;
  Connection connection_;
  std::thread thread_;
};

/// A client that says exactly what it is told to.
class RawClient {
 public:
  explicit RawClient(const TestEngine& engine)
      : socket_(sockets::connect(zmq::socket_type::dealer, engine.connection())) {
    socket_.set(zmq::sockopt::rcvtimeo, static_cast<int>(1000 * patience_s));
  }

  wire::Message ask_in_parts(const std::vector<std::string>& parts) {
    for (const std::string& part : parts)
      socket_.send(zmq::buffer(part),
                   &part == &parts.back() ? zmq::send_flags::none : zmq::send_flags::sndmore);
    zmq::message_t reply;
    REQUIRE(socket_.recv(reply));
    return wire::decode(reply.to_string_view());
  }
  wire::Message ask(const wire::Header& header, const wire::Body& body) {
    return ask_in_parts({wire::encode(header, body)});
  }

 private:
  zmq::socket_t socket_;
};

bool is_refused(const wire::Message& reply, Cause cause) {
  return reply.as<wire::Refusal>() != nullptr && reply.as<wire::Refusal>()->cause == cause;
}

template <class T, class Condition>
T await(Subscriber& subscriber, Condition condition) {
  for (const double end_s = steady_s() + patience_s; steady_s() < end_s;) {
    const auto message = subscriber.next(1);
    if (message && message->as<T>() != nullptr && condition(*message->as<T>())) return *message->as<T>();
  }
  throw std::runtime_error("the awaited message did not come");
}

wire::Status status_of(const TestEngine& engine) {
  Subscriber subscriber(engine.connection());
  return await<wire::Status>(subscriber, [](const auto&) { return true; });
}

RunResults final_results(const TestEngine& engine) {
  Subscriber subscriber(engine.connection());
  return await<RunResults>(subscriber, [](const RunResults& results) { return results.final; });
}

void send_small_run(Sender& sender, int frames) {
  sender.send(small_description());
  for (int number = 1; number <= frames; ++number) sender.send(small_frame(number));
  sender.flush();
}

}  // namespace

TEST_CASE("every frame arrives once and in order over a link with every fault") {
  const TestEngine engine;
  SenderOptions options = engine.sender();
  options.faults = [random = Random(1)]() mutable {
    return LinkFault{random.chance(0.2),          random.chance(0.2),
                     random.chance(0.1),          random.chance(0.1) ? random.bits() : 0,
                     random.chance(0.01) * 0.001, random.chance(0.005),
                     random.chance(0.1)};
  };
  Sender sender(options);
  send_small_run(sender, 100);
  const std::vector<double> times = engine.recorded_times();
  REQUIRE(times.size() == 100);
  for (std::size_t i = 0; i < times.size(); ++i) CHECK(times[i] == i + 1);
  for (const char* fault : {"lose", "duplicate", "reorder", "corrupt", "stall", "reconnect", "lose_reply"})
    CHECK(sender.counters().contains(std::string("fault_") + fault));
  const Counters counters = status_of(engine).counters;
  for (const char* name : {"duplicates", "gaps", "malformed_messages"}) CHECK(counters.at(name) > 0);
}

TEST_CASE("a restarted sender learns what the engine has, and the one it replaces is stopped") {
  const TestEngine engine;
  Sender old(engine.sender());
  send_small_run(old, 8000);
  CHECK_FALSE(old.counters().contains("resent"));
  Sender restarted(engine.sender());
  CHECK(restarted.connect().events == 8001);
  int events = 0;
  restarted.history([&](const Event&) { ++events; });
  CHECK(events == 8001);
  restarted.send(small_frame(8001));
  restarted.flush();
  CHECK_THROWS_WITH((old.send(small_frame(9999)), old.flush()), mentions("Another sender"));
  CHECK(engine.recorded_times().back() == 8001);
}

TEST_CASE("a process can listen again as soon as it has stopped") {
  Counters counters;
  for (int turn = 0; turn < 30; ++turn) CHECK_NOTHROW(Listener({.address = "127.0.0.1:0"}, counters));
}

TEST_CASE("a replaced sender is never acknowledged, so it cannot take another's event for its own") {
  const TestEngine engine;
  RawClient later(engine);
  RawClient earlier(engine);
  REQUIRE(later.ask({"test", "run", 1, 2}, Event(small_description())).header.sequence == 1);
  for (int attempt = 0; attempt < 3; ++attempt) {
    CHECK(is_refused(earlier.ask({"test", "run", 1, 1}, Event(small_frame(1))), Cause::replaced));
    later.ask({"test", "run", 0, 2}, wire::Heartbeat{});
  }
}

TEST_CASE("stray bytes and misplaced messages are refused and counted, and the engine serves on") {
  const TestEngine engine;
  RawClient client(engine);
  const std::string description = wire::encode_event({"raw", "run", 1}, small_description());
  CHECK(is_refused(client.ask_in_parts({"GET / HTTP/1.1\r\n\r\n"}), Cause::malformed));
  CHECK(is_refused(client.ask_in_parts({""}), Cause::malformed));
  CHECK(is_refused(client.ask_in_parts({description, description}), Cause::malformed));
  CHECK(is_refused(client.ask({"raw", "run", 1}, Event(small_frame(1))), Cause::stale_run));
  CHECK(is_refused(client.ask({"raw", "", 1}, Event(small_description())), Cause::invalid));
  CHECK(
      is_refused(client.ask({"raw", std::string(201, 'x'), 1}, Event(small_description())), Cause::invalid));
  CHECK(is_refused(client.ask({"raw", "run", 1}, wire::Step{}), Cause::invalid));
  CHECK(is_refused(client.ask_in_parts({std::string(wire::message_limit_bytes + 1, 'x')}), Cause::invalid));
  CHECK(client.ask_in_parts({description}).header.sequence == 1);
  CHECK(client.ask({"raw", "run", 3}, Event(small_frame(2))).as<wire::Acknowledgement>()->gap);
  CHECK(client.ask({"raw", "run", 2}, Event(EndOfRun{})).as<wire::Acknowledgement>()->ended);
  CHECK(is_refused(client.ask({"raw", "run", 3}, Event(small_frame(2))), Cause::stale_run));
  const Counters counters = status_of(engine).counters;
  CHECK(counters.at("malformed_messages") == 3);
  CHECK(counters.at("multipart_messages") == 1);
  CHECK(counters.at("invalid_messages") == 4);
  CHECK(counters.at("stale_messages") == 2);
}

TEST_CASE("a description that claims too much memory is refused, whatever its own settings allow") {
  const TestEngine engine;
  RunDescription huge = small_description();
  for (int i = 0; i < 50'000; ++i) {
    huge.channels.push_back("c" + std::to_string(i));
    huge.samples.push_back({"s" + std::to_string(i)});
  }
  huge.settings = GENERATE("", "memory_limit_mib = 100000000\n");
  RawClient client(engine);
  CHECK(is_refused(client.ask({"raw", "huge", 1}, Event(huge)), Cause::invalid));
  CHECK(client.ask({"raw", "run", 1}, Event(small_description())).header.sequence == 1);
}

TEST_CASE("an event that cannot be part of the run is left out and reported, and later ones are taken") {
  const TestEngine engine;
  SenderOptions options = engine.sender();
  std::string reason;
  options.on_rejection = [&](const std::string& why) { reason = why; };
  Sender sender(options);
  sender.send(small_description());
  sender.send(Frame{{{0, 7, 1, 1}}, {}});
  sender.send(small_frame(2));
  sender.flush();
  CHECK_THAT(reason, mentions("event 2 from test") && mentions("channel"));
  CHECK(engine.recorded_times() == std::vector<double>{2});
  CHECK(status_of(engine).counters.at("rejected_events") == 1);
}

TEST_CASE(
    "a source whose amendment lost to another's is not misread, and goes on once it has amended again") {
  const TestEngine engine;
  RawClient client(engine);
  const auto with = [](const std::vector<std::string>& channels) {
    RunDescription description = small_description();
    description.channels.insert(description.channels.end(), channels.begin(), channels.end());
    return description;
  };
  auto send = [&, sequence = std::uint64_t{0}](const Event& event) mutable {
    return client.ask({"loser", "run", ++sequence}, event).as<wire::Acknowledgement>()->rejected;
  };
  // `send` returns how many events have been rejected.
  client.ask({"winner", "run", 1}, Event(with({"winner's"})));
  CHECK(send(Amendment{with({"loser's"})}) == 1);
  CHECK(send(Frame{{{0, 2, 1, 1}}, {}}) == 2);
  CHECK(send(Correction{{{0, 2, 1, 1}}}) == 3);
  CHECK(send(Exclusion{.channels = {2}}) == 4);
  std::filesystem::copy(engine.recording(), engine.recording().replace_filename("copy.mcap"));
  server::LiveRun restarted(std::make_shared<RecordingFile>(engine.recording().replace_filename("copy.mcap"),
                                                            RecordingFile::Access::write),
                            [] {});
  CHECK(restarted.receipts().sources.at("loser").is_in_conflict);
  CHECK(send(Amendment{with({"winner's", "loser's"})}) == 4);
  CHECK(send(Frame{{{0, 3, 2, 1}}, {}}) == 4);
  // An amendment that fails for another reason leaves the indices as they were.
  CHECK(send(Amendment{with({"winner's"})}) == 5);
  CHECK(send(small_frame(3)) == 5);
  CHECK(engine.recorded_times() == std::vector<double>{2, 3});
}

TEST_CASE("clients that only ask do not use up a run's sources") {
  const TestEngine engine;
  RawClient client(engine);
  client.ask({"raw", "run", 1}, Event(small_description()));
  for (int i = 0; i < 10'000; ++i) client.ask({std::to_string(i), "run"}, wire::Heartbeat{});
  CHECK(client.ask({"mark", "run", 1}, Event(EndOfRun{})).as<wire::Acknowledgement>() != nullptr);
  CHECK(client.ask({"raw", "run"}, wire::Heartbeat{}).header.sequence == 1);
}

TEST_CASE("runs go on side by side, and a subscriber gets the one in front unless it chooses") {
  const TestEngine engine;
  Subscriber front(engine.connection());
  Subscriber chooser(engine.connection(), "results", "second");
  CHECK(await<wire::Status>(chooser, [](const auto&) { return true; }).phase == wire::Phase::waiting);
  Sender first(engine.sender("first"));
  send_small_run(first, 3);
  Sender second(engine.sender("second"));
  send_small_run(second, 5);
  first.send(small_frame(4));
  first.flush();
  const auto has_other = [](const wire::Status& status) {
    return !status.other_runs.empty() && status.frames > 3;
  };
  CHECK(await<wire::Status>(front, has_other).other_runs.at(0).run == "second");
  CHECK(await<wire::Status>(chooser, has_other).frames == 5);
  CHECK_THROWS_WITH(Sender(engine.sender("")).connect(),
                    mentions("--run") && mentions("first") && mentions("second"));

  const auto is_final = [](const RunResults& results) { return results.final; };
  first.send(EndOfRun{});
  first.flush();
  CHECK(await<RunResults>(front, is_final).frames == 4);
  second.send(EndOfRun{});
  second.flush();
  CHECK(await<RunResults>(front, is_final).frames == 5);
  CHECK(await<RunResults>(chooser, is_final).frames == 5);
  CHECK(engine.recorded_times().size() == 4);
}

TEST_CASE("more runs than the engine keeps open all get their frames, unless subscribers hold those open") {
  const TestEngine engine;
  std::deque<Sender> senders;
  for (std::size_t run = 0; run <= server::desk_limit; ++run)
    send_small_run(senders.emplace_back(engine.sender(std::to_string(run))), 2);
  for (Sender& sender : senders) {
    sender.send(small_frame(3));
    sender.flush();
    CHECK(sender.standing().events == 4);
  }
  CHECK(senders[0].runs("").size() == senders.size());

  std::deque<Subscriber> subscribers;
  for (std::size_t run = 0; run < server::desk_limit; ++run) {
    Subscriber& subscriber = subscribers.emplace_back(engine.connection(), "results", std::to_string(run));
    await<wire::Status>(subscriber, [](const wire::Status& status) { return status.frames == 3; });
  }
  CHECK(is_refused(RawClient(engine).ask({"raw", "more", 1}, Event(small_description())), Cause::wait));
}

TEST_CASE("an hour is lost only where frames that came as they were taken jump ahead of their arrival") {
  const auto hours_lost = [](double arrival_step_s, double pause_s) {
    server::LostHourWatch watch;
    int lost = 0;
    for (int frame = 0; frame < 20; ++frame) {
      const bool is_later = frame >= 10;
      lost += watch.note(300 * frame + (is_later ? 3600 : 0),
                         arrival_step_s * frame + frame % 3 + (is_later ? pause_s : 0))
                  ? 1
                  : 0;
    }
    return lost;
  };
  CHECK(hours_lost(300, 0) == 1);
  CHECK(hours_lost(300, 3600) == 0);
  CHECK(hours_lost(3, 0) == 0);
}

TEST_CASE("an end waits for a source that has more to send") {
  const TestEngine engine;
  RawClient client(engine);
  RawClient marker(engine);
  client.ask({"watch", "run", 1}, Event(small_description()));
  client.ask({"watch", "run"}, wire::Heartbeat{.defers_end = true});
  CHECK(is_refused(marker.ask({"mark", "run", 1}, Event(EndOfRun{})), Cause::wait));
  CHECK(client.ask({"watch", "run", 2}, Event(small_frame(1))).as<wire::Acknowledgement>()->end_is_waiting);
  client.ask({"watch", "run"}, wire::Heartbeat{});
  CHECK(client.ask({"mark", "run", 1}, Event(EndOfRun{})).as<wire::Acknowledgement>()->ended);
}

TEST_CASE("after a fresh start, the indices of other sources are not misread") {
  const TestEngine engine;
  RawClient client(engine);
  client.ask({"watch", "run", 1}, Event(small_description()));
  client.ask({"mark", "run"}, wire::Heartbeat{});
  RunDescription swapped = small_description();
  std::ranges::reverse(swapped.channels);
  CHECK(client.ask({"watch", "run", 2}, Event(Amendment{swapped, true}))
            .as<wire::Acknowledgement>()
            ->rejected == 0);
  CHECK(client.ask({"mark", "run", 1}, Event(Exclusion{.channels = {0}}))
            .as<wire::Acknowledgement>()
            ->rejected == 1);
}

TEST_CASE("a subscriber gets results after every frame, and a late one gets the history") {
  const TestEngine engine;
  Subscriber early(engine.connection(), "network");
  await<wire::Status>(early, [](const auto&) { return true; });
  Sender sender(engine.sender());
  send_small_run(sender, 40);
  for (std::uint64_t frames = 1; frames <= 40; ++frames) {
    const auto is_step = [](const RunResults& results) { return results.tempo == Tempo::step; };
    CHECK(await<RunResults>(early, is_step).frames == frames);
  }
  Subscriber late(engine.connection());
  CHECK(await<RunDescription>(late, [](const auto&) { return true; }).name == "small");
  CHECK(await<RunResults>(late, [](const auto&) { return true; }).groups.at(0).results.states.size() >=
        2 * 30);
}

TEST_CASE("wild values and a jumping clock do not poison the results") {
  const TestEngine engine;
  SenderOptions options = engine.sender();
  options.on_rejection = [](const std::string&) {};
  Sender sender(options);
  RunDescription description = small_description();
  description.channels.emplace_back("constant");
  sender.send(description);
  const double infinity = std::numeric_limits<double>::infinity();
  const std::array wild = {no_value, infinity, -infinity, 1e308, -1e308, 1e150, 1e-320, 1e12};
  for (int number = 1; number <= 200; ++number) {
    Frame frame = small_frame(number);
    frame.readings.push_back({0, 2, frame.readings[0].time, 5});
    if (number % 10 == 0) frame.readings[number / 100 % 2].value = wild[number / 10 % wild.size()];
    if (number % 20 == 5) {
      for (Reading& reading : frame.readings) reading.time = wild[number / 20 % wild.size()];
    }
    sender.send(frame);
  }
  sender.send(EndOfRun{});
  sender.flush();
  const Results results = final_results(engine).groups.at(0).results;
  CHECK(results.observations >= 190);
  for (const Edge& edge : results.edges) CHECK(std::isfinite(edge.probability + edge.weight + edge.sd));
  for (const Estimate& state : results.states) {
    if (state.time > 190 && state.time <= 199 && state.species < 2) CHECK(std::abs(state.mean - 2) < 1.5);
    if (!std::isfinite(state.mean + state.sd)) FAIL("species " << state.species << " at " << state.time);
  }
}

TEST_CASE("late frames, corrections and exclusions end as if the data had been right from the start") {
  const auto edges_after = [](const std::vector<Event>& events) {
    const TestEngine engine;
    Sender sender(engine.sender());
    for (const Event& event : events) {
      sender.send(event);
      sender.flush();
    }
    CHECK_FALSE(final_results(engine).provisional);
    CHECK(server::verify(engine.recording()).same);
    return read_file(engine.recording().parent_path() / "edges.csv");
  };
  std::vector<Event> tidy = {small_description()};
  for (int number = 1; number <= 60; ++number) tidy.emplace_back(small_frame(number));
  std::vector<Event> messy = tidy;
  std::get<Frame>(messy[7]).readings[1].value = 9;
  Random(3).shuffle(std::span(messy).subspan(1));
  messy.emplace_back(Correction{{small_frame(7).readings[1]}});
  const Exclusion exclusion{.channels = {0}, .from_time = 20, .to_time = 22};
  messy.emplace_back(exclusion);
  tidy.insert(tidy.begin() + 1, exclusion);
  messy.emplace_back(EndOfRun{});
  tidy.emplace_back(EndOfRun{});
  CHECK(edges_after(messy) == edges_after(tidy));
}

}  // namespace kinetrace::testing
