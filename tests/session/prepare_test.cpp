#include <cmath>

#include "adapters/session/preparation.hpp"
#include "lib/core/random.hpp"
#include "tests/session/runs.hpp"
#include "tests/support/allocations.hpp"

namespace kinetrace::testing {

TEST_CASE("replicates are averaged and counted, and one that saturates makes the mean a lower bound") {
  Frame frame = frame_at(0, {{1, 10, 5}, {3, no_value, 9}});
  frame.readings.back().flag = Flag::saturated;
  frame.readings.push_back({0, 0, 0, 8});
  const auto run =
      prepared({RunDescription{.channels = {"a", "b", "c"},
                               .samples = {{.name = "x", .series = "s"}, {.name = "y", .series = "s"}}},
                frame});
  const Observation& seen = run.groups[0].observations.at(0);
  CHECK(values_of(run, 0) == Numbers{4, 10, 7});
  CHECK(listed(seen.replicates) == std::vector<std::uint8_t>{3, 1, 2});
  CHECK(listed(seen.flags) == std::vector{Flag::ok, Flag::ok, Flag::saturated});
  CHECK(run.counters.at("missing_readings") == 1);
  CHECK(run.counters.at("saturated_readings") == 1);
}

TEST_CASE("technical replicates are one series unless they were treated differently") {
  const RunDescription description{.channels = {"a"},
                                   .inputs = {"stim:L"},
                                   .samples = {{.name = "1", .culture = "c"},
                                               {.name = "2", .culture = "c"},
                                               {.name = "3", .culture = "c"},
                                               {.name = "4"}}};
  Frame dosed = frame_at(0, {{1}, {3}, {7}, {9}});
  const Frame plain = dosed;
  dosed.inputs = {{0, 0, 0, 0}, {2, 0, 0, 5}};
  for (const auto& run :
       {prepared({description, dosed}), prepared({description, plain, Perturbation{"stim:L", 5, 0, {2}}})}) {
    CHECK(run.groups[0].names.series == Texts{"1+2", "3", "4"});
    CHECK(values_of(run, 0) == Numbers{2});
    CHECK(run.groups[0].observations[1].inputs[0] == 5);
  }
}

TEST_CASE("inputs are held between changes and averaged over a step in which they change") {
  const auto run =
      prepared({RunDescription{.channels = {"Erk"},
                               .inputs = {"stim:L", "inhibit:ERK"},
                               .samples = {{.name = "x"}},
                               .planned_inputs = {{0, 0, 15, 0}, {0, 0, 2.5, 8}, {0, 1, 20, 10}}},
                frame_at(0, {{1}}), frame_at(10, {{1}}), frame_at(12, {{1}}), frame_at(20, {{1}})});
  const PreparedGroup& group = run.groups[0];
  REQUIRE(group.names.inputs == Texts{"inhibit:ERK", "stim:L"});
  CHECK(group.inputs[0].blocks == 0);
  CHECK(listed(group.observations[1].inputs) == Numbers{0, 8});
  CHECK(listed(group.observations[1].inputs_since_last) == Numbers{0, 6});
  CHECK(group.observations[2].inputs_since_last.empty());
  CHECK(listed(group.observations[3].inputs) == Numbers{1, 0});
  CHECK(listed(group.observations[3].inputs_since_last) == Numbers{0, 3});
  CHECK(run.counters.at("clamped_inhibitors") == 1);
}

TEST_CASE("impossible values, times and inputs are counted and never observed") {
  std::vector<Event> events = {
      RunDescription{.channels = {"a", "b"}, .inputs = {"stim:L"}, .samples = {{.name = "x"}}}};
  for (int time = 0; time < 12; ++time) events.emplace_back(frame_at(time, {{1, 2}}));
  events.insert(events.end(),
                {frame_at(1e9, {{1, 2}}), frame_at(no_value, {{1, 2}}), frame_at(12, {{HUGE_VAL, 2}}),
                 frame_at(13, {{-1e300, 2}}), Frame{{}, {{0, 0, 3, no_value}}}});
  const auto run = prepared(events);
  REQUIRE(run.groups[0].observations.size() == 14);
  CHECK(run.groups[0].observations.back().time == 13);
  CHECK(run.groups[0].observations.back().flags[0] == Flag::missing);
  CHECK(run.groups[0].observations.back().inputs[0] == 0);
  CHECK(run.counters.at("clock_jumps") == 1);
  CHECK(run.counters.at("impossible_times") == 2);
  CHECK(run.counters.at("impossible_values") == 2);
  CHECK(run.counters.at("impossible_inputs") == 1);

  events.emplace_back(frame_at(1e9 + 1, {{1, 2}}));
  CHECK(prepared(events).groups[0].observations.back().time == 1e9 + 1);
}

TEST_CASE("a point dated before the run is left out only if the clock must have jumped") {
  const auto points_left_out = [](const Numbers& first_times, double next_time) {
    std::vector<Event> events = {RunDescription{.channels = {"a"}, .samples = {{.name = "x"}}}};
    for (const double time : first_times) events.emplace_back(frame_at(time, {{1}}));
    for (int point = 0; point < 12; ++point) events.emplace_back(frame_at(next_time + 5 * point, {{1}}));
    const auto run = prepared(events);
    CHECK(run.groups[0].observations.size() + run.counters.at("clock_jumps") == events.size() - 1);
    return run.counters.at("clock_jumps");
  };
  CHECK(points_left_out({0, 5, -21, 15, 20, -24.2}, 30) == 2);
  CHECK(points_left_out({-13.8}, 5) == 1);
  CHECK(points_left_out({0, 5, -1.7e9}, 10) == 1);
  CHECK(points_left_out({-12}, 0) == 0);
  CHECK(points_left_out({-10, -5, 0, 5}, 15) == 0);
  CHECK(points_left_out({-17, -12, -7, 0, 5}, 15) == 0);
  CHECK(points_left_out({-12, 0, 5, 10}, 120) == 0);
}

TEST_CASE("a plate loses its blanks' median and is divided by its density, down to a floor") {
  RunDescription plate{.instrument = Kind::plate_reader,
                       .channels = {"GFP:485,528", "OD:600"},
                       .samples = {{.name = "A1"},
                                   {.name = "A2"},
                                   {.name = "H1", .role = Role::blank},
                                   {.name = "H2", .role = Role::blank},
                                   {.name = "H3", .role = Role::blank}}};
  const Frame frame = frame_at(0, {{1100, 0.75}, {110, 0.25}, {100, 0.25}, {90, 0.125}, {5000, 2}});
  const auto run = prepared({plate, frame});
  CHECK(run.groups[0].names.series == Texts{"A1", "A2"});
  CHECK(values_of(run, 0) == Numbers{2000, 0.5});
  CHECK(values_of(run, 1) == Numbers{500, 0});
  CHECK(run.counters.at("densities_below_floor") == 1);
  CHECK_THAT(notes_of(run), mentions("OD:600 is taken as the optical density"));

  plate.settings = "prepare.density = 'None'";
  CHECK(values_of(prepared({plate, frame}), 0) == Numbers{1000, 0.5});
  plate.settings = "";
  plate.channels = {"Label1", "Label2"};
  CHECK(values_of(prepared({plate, frame}), 0) == Numbers{2000, 0.5});
  plate.channels = {"GFP", "Abs 405"};
  CHECK(values_of(prepared({plate, frame}), 0) == Numbers{1000, 0.5});
  plate.settings = "prepare.ratios.r = ['gfp', 'abs 405']";
  const auto ratio = prepared({plate, frame});
  CHECK(ratio.groups[0].names.species == Texts{"r"});
  CHECK(values_of(ratio, 0) == Numbers{2000});
  CHECK(ratio.counters.at("undefined_ratios") == 1);
}

TEST_CASE("two gains become one species that goes on past the overflow, and two colours do not") {
  const auto plate_with = [](const Texts& channels) {
    std::vector<Event> events = {
        RunDescription{.instrument = Kind::plate_reader, .channels = channels, .samples = {{.name = "A1"}}}};
    for (int time = 1; time <= 40; ++time) {
      Frame frame = frame_at(time, {{200.0 * time + 10, 10.0 * time}});
      if (time > 30) frame.readings[0] = {0, 0, 1.0 * time, no_value, Flag::saturated};
      events.emplace_back(frame);
    }
    return prepared(events);
  };
  const auto run = plate_with(GENERATE(Texts{"GFP high", "GFP low"},
                                       Texts{"Read 1:485,528", "Read 2:485,528[2]"}, Texts{"one", "two"}));
  REQUIRE(run.groups[0].names.species.size() == 1);
  CHECK(values_of(run, 39)[0] == Approx(8010));
  CHECK(run.groups[0].observations[39].flags[0] == Flag::ok);
  CHECK(plate_with({"485,528", "580,610"}).groups[0].names.species.size() == 2);
}

TEST_CASE("a plate's cycle is one observation though each channel has its own time") {
  Frame two_cycles;
  two_cycles.readings = {{0, 0, 0, 1}, {0, 0, 60, 3}, {0, 1, 20, 2}, {0, 1, 80, 4}};
  const auto run = prepared(
      {RunDescription{.instrument = Kind::plate_reader, .channels = {"a", "b"}, .samples = {{.name = "A1"}}},
       two_cycles});
  REQUIRE(run.groups[0].observations.size() == 2);
  CHECK(run.groups[0].observations[1].time == 60);
  CHECK(values_of(run, 1) == Numbers{3, 4});
}

TEST_CASE("series are set against their baseline and their vehicle") {
  const auto run =
      prepared({RunDescription{.channels = {"a"},
                               .inputs = {"stim:L"},
                               .samples = {{.name = "x"}, {.name = "v", .role = Role::vehicle}},
                               .planned_inputs = {{0, 0, 1, 1}},
                               .settings = "[prepare]\nbaseline = 'divide'\nvehicle = 'subtract'"},
                frame_at(0, {{1}, {10}}), frame_at(1, {{3}, {10}}), frame_at(2, {{8}, {15}})});
  CHECK(run.groups[0].names.series == Texts{"x"});
  CHECK(values_of(run, 2) == Numbers{4 - 1.5});
}

TEST_CASE("a value that has no vehicle or baseline to stand against is counted") {
  const RunDescription description{.channels = {"a", "b"},
                                   .samples = {{.name = "x"}, {.name = "v", .role = Role::vehicle}},
                                   .settings = "prepare = {baseline = 'divide', vehicle = 'subtract'}"};
  const auto run = prepared({description, frame_at(0, {{0, 1}, {1, no_value}})});
  CHECK(listed(run.groups[0].observations[0].flags) == std::vector{Flag::missing, Flag::missing});
  CHECK(run.counters.at("undefined_ratios") == 2);
}

TEST_CASE("the wells of a reporter library make one series for each condition") {
  const auto run =
      prepared({RunDescription{.instrument = Kind::plate_reader,
                               .channels = {"OD600", "GFP"},
                               .samples = {{.name = "A1", .condition = "UV", .species = "recA"},
                                           {.name = "A2", .condition = "UV", .species = "lexA"},
                                           {.name = "B1", .condition = "dark", .species = "recA"},
                                           {.name = "B2", .condition = "dark", .species = "lexA"}}},
                frame_at(0, {{0.5, 10}, {0.25, 20}, {0.5, 30}, {0.5, 40}})});
  CHECK(run.groups[0].names.species == Texts{"lexA", "recA"});
  REQUIRE(run.groups[0].observations.size() == 2);
  CHECK(values_of(run, 0) == Numbers{80, 20});
  CHECK(values_of(run, 1) == Numbers{80, 60});
}

TEST_CASE("wells sampled destructively make a time course, across plates") {
  const RunDescription plates{.instrument = Kind::plate_reader,
                              .channels = {"a"},
                              .samples = {{.name = "A1", .plate = "1", .series = "s", .time = 30},
                                          {.name = "A2", .plate = "1", .series = "s", .time = 0},
                                          {.name = "H1", .plate = "1", .role = Role::blank},
                                          {.name = "A1", .plate = "2", .series = "s", .time = 10},
                                          {.name = "H1", .plate = "2", .role = Role::blank}}};
  const auto run =
      prepared({plates, frame_at(0, {{13}, {11}, {10}}), frame_at(500, {{}, {}, {}, {22}, {20}})});
  REQUIRE(run.groups[0].observations.size() == 3);
  for (std::size_t point = 0; point < 3; ++point) CHECK(values_of(run, point)[0] == point + 1);
  CHECK(run.groups[0].observations[1].time == 10);
}

TEST_CASE("injections are scaled by their unchanged analytes, even if most rise, and zero means not seen") {
  const int rising = GENERATE(10, 35);
  const double spread = GENERATE(0.0, 0.1);
  RunDescription description{
      .instrument = Kind::mass_spectrometer,
      .samples = {{.name = "late", .series = "s", .time = 5}, {.name = "early", .series = "s", .time = 0}}};
  Numbers early;
  Numbers late;
  for (int analyte = 0; analyte < 60; ++analyte) {
    description.channels.push_back("p" + std::to_string(analyte));
    early.push_back(100 + analyte);
    late.push_back(3 * early.back() * (analyte < rising ? 4 + spread * analyte : 1) * (analyte < 50 ? 1 : 0));
  }
  const auto run = prepared({description, frame_at(0, {late}), frame_at(0, {{}, early})});
  CHECK(values_of(run, 1)[0] == Approx(400));
  CHECK(values_of(run, 1)[40] == Approx(140));
  CHECK(run.groups[0].observations[1].flags[55] == Flag::missing);
  CHECK(run.counters.at("zero_intensities") == 10);
}

TEST_CASE("preparing a frame allocates nothing once one has been prepared") {
  if (!allocations_are_counted()) return;
  const Ledger ledger(
      {.instrument = GENERATE(Kind::table, Kind::plate_reader, Kind::mass_spectrometer),
       .channels = {"OD", "a", "b"},
       .inputs = {"stim:L"},
       .samples = {{.name = "A1"},
                   {.name = "A2", .role = Role::vehicle},
                   {.name = "A3", .role = Role::blank}},
       .settings = "prepare = {baseline = 'divide', vehicle = 'subtract', normalise = true}"});
  ChannelSurvey survey = empty_survey(ledger);
  Preparation preparation(ledger, survey);
  std::size_t allocations = 0;
  for (int time = 0; time < 100; ++time) {
    const Frame frame = frame_at(time, {{0.5, 20, 30}, {0.4, 30, 40}, {0.1, 1, 2}});
    const std::size_t before = allocation_count();
    preparation.change_input({0, 0, time - 0.5, 1.0 * time}, time);
    for (const Moment& moment : preparation.screen.moments(frame.readings)) {
      survey.add(moment);
      preparation.preparer.prepare(moment);
    }
    if (time > 0) allocations += allocation_count() - before;
  }
  CHECK(preparation.preparer.observations(0).size() == 1);
  CHECK(allocations == 0);
}

}  // namespace kinetrace::testing
