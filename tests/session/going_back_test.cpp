#include <algorithm>
#include <cmath>

#include "adapters/export/tables.hpp"
#include "tests/session/runs.hpp"

namespace kinetrace::testing {
namespace {

std::string fingerprint(const Session& session) {
  const RunResults results = session.live_results();
  REQUIRE(results.final);
  return std::to_string(session.digest()) + edges_csv(results.groups) + states_csv(results.groups) +
         edge_history_csv(results.groups);
}

std::string inferred(const std::vector<Event>& events) {
  return fingerprint(*run_steps(replay_of(events), Workers()));
}

/// As `serve` does: event by event, going back when asked to.
std::string lived(std::vector<Event> events, std::size_t* rebuilds = nullptr) {
  events.emplace_back(EndOfRun{});
  Session session(described(events));
  std::vector<Event> so_far;
  for (const Event& event : events) {
    session.check(event);
    session.apply(event);
    so_far.push_back(event);
    if (!session.needs_rebuild()) continue;
    CHECK(session.live_results().provisional);
    session.rebuild(replay_of(so_far));
    if (rebuilds != nullptr) ++*rebuilds;
  }
  return fingerprint(session);
}

/// Compared as booleans, since a failure would print pages.
void check_same_as_clean(const std::vector<Event>& events, const std::vector<Event>& clean) {
  const std::string expected = inferred(clean);
  CHECK((lived(events) == expected));
  CHECK((inferred(events) == expected));
}

void drop_readings(std::vector<Event>& events, const std::function<bool(const Reading&)>& unwanted) {
  for (Event& event : events) {
    if (auto* frame = std::get_if<Frame>(&event)) std::erase_if(frame->readings, unwanted);
  }
}

}  // namespace

TEST_CASE("a run in order never goes back, and going back would change nothing") {
  std::vector<Event> events = simulated(GENERATE(Kind::table, Kind::plate_reader));
  std::size_t rebuilds = 0;
  const std::string live = lived(events, &rebuilds);
  CHECK(rebuilds == 0);
  events.emplace_back(EndOfRun{});
  Session fresh(described(events));
  fresh.rebuild(replay_of(events));
  CHECK((fingerprint(fresh) == live));
}

TEST_CASE("whatever is put right later leaves the result of a clean run") {
  std::vector<Event> clean = simulated(GENERATE(Kind::table, Kind::plate_reader, Kind::mass_spectrometer));
  described(clean).settings = "prepare.normalise = true";
  std::vector<Event> events = clean;
  const std::string untouched = inferred(clean);
  const auto last = static_cast<Index>(described(clean).samples.size() - 1);

  SECTION("frames in any order") { Random(5).shuffle(std::span(events).subspan(1)); }
  SECTION("frames in two halves") {
    for (std::size_t position = 1; position < clean.size(); position += 3) {
      std::vector<Reading>& readings = frame_in(events, position).readings;
      // A plate's halves are one cycle if they begin together.
      const auto odd = std::stable_partition(readings.begin(), readings.end(),
                                             [](const Reading& r) { return r.channel % 2 == 0; });
      Frame half{{odd, readings.end()}, {}};
      readings.erase(odd, readings.end());
      events.emplace_back(std::move(half));
    }
  }
  SECTION("a correction, twice over") {
    Reading& wrong = frame_in(events, 4).readings.back();
    const Reading right = wrong;
    wrong.value *= 7;
    const Correction first{{wrong}};
    CHECK((inferred(events) != untouched));
    events.insert(events.begin() + 6, first);
    events.insert(events.begin() + 9, Correction{{right}});
  }
  SECTION("a correction that adds a whole frame") {
    const Frame missed = frame_in(events, 8);
    frame_in(events, 8).readings.clear();
    events.emplace_back(Correction{missed.readings});
  }
  SECTION("an exclusion of a stretch of time") {
    const double from = frame_in(clean, 5).readings.back().time;
    events.insert(events.begin() + 9, Exclusion{{}, {1}, from, HUGE_VAL, "bubble"});
    const std::vector<Sample> samples = described(clean).samples;
    drop_readings(clean, [&](const Reading& r) {
      return r.channel == 1 && samples[r.sample].time.value_or(r.time) >= from;
    });
    CHECK((inferred(clean) != untouched));
  }
  SECTION("an exclusion of a sample and of a channel") {
    events.insert(events.begin() + 9, {Exclusion{.samples = {last}}, Exclusion{.channels = {4}}});
    drop_readings(clean, [&](const Reading& r) { return r.sample == last || r.channel == 4; });
    described(clean).samples[last].role = Role::unused;
    described(clean).channels.pop_back();
  }
  SECTION("a perturbation with a new input, entered early or late") {
    const double time = frame_in(clean, 6).readings.back().time + 0.1;
    events.insert(events.begin() + GENERATE(2, 11),
                  {Perturbation{"stim:A", 2, time, {}}, Perturbation{"stim:a", 0, 2 * time, {}}});
    RunDescription& planned = described(clean);
    const auto input = static_cast<Index>(planned.inputs.size());
    planned.inputs.emplace_back("stim:A");
    for (Index sample = 0; sample <= last; ++sample)
      planned.planned_inputs.insert(planned.planned_inputs.end(),
                                    {{sample, input, time, 2}, {sample, input, 2 * time, 0}});
  }
  SECTION("a baseline whose end a frame's input reveals") {
    const InputChange addition{last, 0, frame_in(clean, 6).readings.back().time + 0.1, 3};
    described(clean).settings = described(events).settings = "prepare.baseline = 'divide'";
    described(clean).planned_inputs = {addition};
    described(events).planned_inputs.clear();
    frame_in(events, 6).inputs = {addition};
  }
  SECTION("a frame whose clock jumped back past the start") {
    if (described(clean).instrument == Kind::mass_spectrometer) return;
    for (Reading& reading : frame_in(events, 3).readings) reading.time -= 31.7;
    frame_in(clean, 3).readings.clear();
  }
  SECTION("a layout saved again") {
    events.insert(events.begin() + 7, Amendment{described(clean)});
    described(events).planned_inputs.clear();
    described(events).samples[last].role = Role::blank;
    described(events).settings = "seed = 9";
  }
  check_same_as_clean(events, clean);
}

TEST_CASE("injections announced one by one, in any order, give the result of the whole report") {
  std::vector<Event> clean = simulated(Kind::mass_spectrometer);
  described(clean).settings = "prepare.normalise = true";
  const RunDescription whole = described(clean);
  std::vector<Event> injections(clean.begin() + 1, clean.end());
  Random(8).shuffle(std::span(injections));
  RunDescription growing = whole;
  growing.samples.clear();
  growing.planned_inputs.clear();
  std::ranges::reverse(growing.channels);
  std::vector<Event> events = {growing};
  for (const Event& injection : injections) {
    Frame frame = std::get<Frame>(injection);
    const Index original = frame.readings[0].sample;
    const auto sample = static_cast<Index>(growing.samples.size());
    growing.samples.push_back(whole.samples[original]);
    for (const InputChange& change : whole.planned_inputs) {
      if (change.sample == original)
        growing.planned_inputs.push_back({sample, change.input, change.time, change.value});
    }
    for (Reading& reading : frame.readings) reading = {sample, 4 - reading.channel, 0, reading.value};
    events.insert(events.end(), {Amendment{growing}, frame});
  }
  check_same_as_clean(events, clean);
}

TEST_CASE("series run one after another go back once, at the end") {
  std::vector<Event> clean = simulated(Kind::table);
  std::vector<Event> events = {clean[0]};
  for (Index sample = 0; sample < 4; ++sample) {
    std::vector<Event> own(clean.begin() + 1, clean.end());
    drop_readings(own, [&](const Reading& reading) { return reading.sample != sample; });
    events.insert(events.end(), own.begin(), own.end());
  }
  std::size_t rebuilds = 0;
  CHECK((lived(events, &rebuilds) == inferred(clean)));
  CHECK(rebuilds == 1);
  CHECK(run_steps(replay_of(events), Workers())->live_results().counters.at("late_frames") == 3 * 11);
}

TEST_CASE("a clock that is set back or forward costs no reading, and misplaces none") {
  const std::vector<Event> clean = simulated(GENERATE(Kind::table, Kind::plate_reader));
  std::vector<Event> events = clean;
  const auto time_of = [&](std::size_t position) { return frame_in(events, position).readings[0].time; };
  // Twelve steps are an hour.
  const double steps = GENERATE(1.3, 2.0, 3.4, 3.8, 5.0, 12.0, -12.0);
  if (described(events).instrument == Kind::table && (steps == 2 || steps == 5)) return;
  const double set_back = steps * (time_of(2) - time_of(1));
  const std::size_t first_wrong = steps == 12 ? GENERATE(4, 9, 11) : 9;
  const std::size_t end = first_wrong == 4 ? GENERATE(8, 13) : 13;
  CAPTURE(steps, first_wrong, end);
  frame_in(events, first_wrong).follows_lost_hour = steps < 0;
  std::size_t moved = 0;
  for (std::size_t position = first_wrong; position < end; ++position) {
    for (Reading& reading : frame_in(events, position).readings) reading.time -= set_back;
    moved += frame_in(events, position).readings.size();
  }
  const PreparedRun run = prepared(events);
  const PreparedRun expected = prepared(clean);
  REQUIRE(run.groups[0].observations.size() == expected.groups[0].observations.size());
  for (std::size_t at = 0; at < run.groups[0].observations.size(); ++at) {
    CHECK(std::abs(run.groups[0].observations[at].time - expected.groups[0].observations[at].time) < 1e-6);
    CHECK(values_of(run, at) == values_of(expected, at));
  }
  CHECK(run.counters.at("set_back_readings") == moved);
  CHECK_THAT(notes_of(run), mentions("clock was set back"));
  std::size_t rebuilds = 0;
  CHECK((lived(events, &rebuilds) == inferred(events)));
  CHECK(rebuilds <= 3);
}

TEST_CASE("a run that is restated is as if it had been right, and keeps its marks") {
  std::vector<Event> clean = simulated(Kind::table);
  std::vector<Event> events(clean.begin(), clean.begin() + 8);
  RunDescription& wrong = described(events);
  std::swap(wrong.samples[0], wrong.samples[2]);
  wrong.channels[1] = "typo";
  wrong.channels.push_back(std::exchange(wrong.channels[3], wrong.channels[4]));
  wrong.channels.erase(wrong.channels.begin() + 4);
  events.insert(events.end(), {Correction{{{0, 0, 0, 99}}}, Perturbation{"stim:A", 2, 20, {0}},
                               Exclusion{{1}, {1, 4}, 10, 15}, Amendment{described(clean), true}});
  events.insert(events.end(), clean.begin() + 1, clean.end());
  clean.insert(clean.begin() + 1, {Perturbation{"stim:A", 2, 20, {2}}, Exclusion{{1}, {1, 3}, 10, 15}});
  check_same_as_clean(events, clean);
  CHECK(run_steps(replay_of(events), Workers())->frames() == 12);
}

TEST_CASE("a second description is refused unless its indices and times mean the same") {
  const RunDescription first{
      .time_unit = "min", .channels = {"a"}, .inputs = {"stim:x", "stim:y"}, .samples = {{"1"}}};
  const Session session(first);
  CHECK_NOTHROW(session.check(first));
  RunDescription second = first;
  SECTION("inputs") { std::ranges::reverse(second.inputs); }
  SECTION("unit") { second.time_unit = "s"; }
  SECTION("plan") { second.planned_inputs = {{0, 0, 5, 1}}; }
  CHECK_THROWS_WITH(session.check(second), mentions("has a description already"));
}

TEST_CASE("frames that fill a gap, and a second pass over a table, are not taken for a clock set back") {
  std::vector<Event> events = simulated(Kind::table);
  const std::vector<Event> frames(events.begin() + 1, events.end());
  SECTION("a gap") { std::rotate(events.begin() + 7, events.begin() + 10, events.end()); }
  SECTION("replicates") { events.insert(events.end(), frames.begin(), frames.end()); }
  SECTION("replicates of a part") { events.insert(events.end(), frames.begin() + 6, frames.end()); }
  SECTION("every other frame first") {
    events.resize(1);
    for (std::size_t index = 0; index < frames.size(); ++index)
      events.push_back(frames[2 * index % frames.size() + 2 * index / frames.size()]);
  }
  SECTION("one frame with a wrong time") {
    for (Reading& reading : frame_in(events, 9).readings) reading.time -= 12;
  }
  const Counters counters = prepared(events).counters;
  CHECK(counters.at("set_back_readings") == 0);
}

TEST_CASE("a duplicate channel is merged while the run goes on, as infer merges it") {
  std::vector<Event> events = simulated(Kind::plate_reader);
  described(events).channels.emplace_back("S1 gain 90");
  for (std::size_t position = 1; position < events.size(); ++position) {
    for (const Reading& reading : std::vector(frame_in(events, position).readings)) {
      if (reading.channel == 0)
        frame_in(events, position)
            .readings.push_back({reading.sample, 5, reading.time, std::round(9 * reading.value)});
    }
  }
  std::size_t rebuilds = 0;
  CHECK((lived(events, &rebuilds) == inferred(events)));
  CHECK(rebuilds == 2);
  CHECK(prepared(events).groups[0].names.species.size() == 5);
}

TEST_CASE("each group has the network that it would have alone") {
  std::vector<Event> events = simulated(Kind::table);
  std::vector<Event> alone = events;
  for (Index sample = 0; sample < 4; ++sample) {
    described(events).samples[sample].group = sample < 2 ? "wild type" : "mutant";
    if (sample < 2) described(alone).samples[sample].role = Role::unused;
  }
  Workers workers;
  RunResults both = infer(replay_of(events), workers)->results;
  REQUIRE(both.groups.size() == 2);
  CHECK_THAT(edges_csv(both.groups), mentions("source,target,probability,weight,sd,support,group\n"));
  both.groups[0].group.clear();
  CHECK((edges_csv(std::span(both.groups).first(1)) ==
         edges_csv(infer(replay_of(alone), workers)->results.groups)));
}

TEST_CASE("an event that does not fit the run is refused by name") {
  const RunDescription description{.channels = {"a", "b"}, .samples = {{.name = "x"}}};
  Session session(description);
  CHECK_THROWS_WITH(session.check(frame_at(0, {{1, 2, 3}})), mentions("Reading 3 names channel 2"));
  CHECK_THROWS_WITH(session.check(Frame{{}, {{0, 0, 0, 1}}}), mentions("names input 0"));
  CHECK_THROWS_WITH(session.check(Perturbation{"EGF", 1, 0, {}}), mentions("stim:NAME"));
  CHECK_THROWS_WITH(session.check(Exclusion{.samples = {1}}), mentions("names sample 1"));
  CHECK_THROWS_WITH(session.check(Amendment{{.channels = {"b", "a"}, .samples = description.samples}}),
                    mentions("moves or drops \"a\""));
  session.apply(EndOfRun{});
  CHECK_THROWS_WITH(session.check(frame_at(0, {{1, 2}})), mentions("has ended"));
}

TEST_CASE("a description cannot claim more memory than the limit") {
  RunDescription description{.channels = {"a"}, .samples = {{.name = "x"}}};
  const Session session(description);
  description.channels.resize(100'000, "b");
  description.samples.resize(100'000);
  CHECK_THROWS_WITH(Session(description), mentions("memory_limit_mib"));
  CHECK_THROWS_WITH(session.check(Amendment{description}), mentions("memory_limit_mib"));
  description.channels.resize(100);
  description.samples.resize(1);
  description.settings = "engine.history_capacity = 16_000_000";
  CHECK_THROWS_WITH(Session(description), mentions("memory_limit_mib"));
}

TEST_CASE("a run may begin with nothing to observe") {
  const std::vector<Event> clean = simulated(Kind::table);
  std::vector<Event> events = clean;
  events[0] = Amendment{described(events)};
  events.insert(events.begin(), {RunDescription{}, Frame{}});
  check_same_as_clean(events, clean);
  Workers workers;
  CHECK_THROWS_WITH(infer(replay_of({clean[0]}), workers), mentions("no reading"));
}

}  // namespace kinetrace::testing
