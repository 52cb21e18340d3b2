#include "tests/wire/examples.hpp"

#include <cmath>

namespace kinetrace::testing {
namespace {

RunDescription full_description() {
  return {"EGF µ-run",
          RunDescription::Instrument::plate_reader,
          "min",
          {"GFP:485,528", "OD600"},
          {"stim:EGF"},
          {{"A1", "plate 1", "first", "culture", "HeLa", "high", "ERK", Sample::Role::vehicle, 2.5}, {"A2"}},
          {{1, 0, 25, 10}},
          "seed = 7\n"};
}

RunResults full_results() {
  Suggestion suggestion{{}, 2, 1.5, 1, 0, 2, 0.9, 0.4};
  suggestion.actions[0] = {3, Action::Kind::inhibit, 1, 0.8, 2};
  suggestion.actions[1] = {4, Action::Kind::kick, 0, -1, 3};
  const Results results{.tempo = Tempo::refine,
                        .observations = 12,
                        .time = 30,
                        .edges = {{2, 1, 0.99, -0.5, 0.125}},
                        .couplings = {{0, 1, 0.3, 0.6}},
                        .suggestions = {suggestion},
                        .states = {{0, 1, 5, 6, 7, 8}},
                        .forecasts = {{0, 1, 35, 2, 1, 3}},
                        .hidden_influences = {{0, 1, 10, 20, -4}},
                        .outliers = {{0, 1, 15, 16, 17, 900}},
                        .indistinguishable = {{0, 1}},
                        .caveats = {"A caveat."},
                        .figures = {{"transform_power", 0.5}},
                        .counters = {{"missing_readings", 3}}};
  const GroupResults group{"HeLa",
                           {{"MEK", "ERK"}, {"stim:EGF"}, {"first"}},
                           results,
                           {{"inhibit", "ERK", "A reason."}},
                           {{EdgeEvent::Kind::vanished, 20, {0, 1, 0.4, 0.2, 0.1}}}};
  return {Tempo::refine, 6, true, true, {group}, {{1, 2, 3, 4}}, {"A note."}, {{"late_frames", 1}}};
}

}  // namespace

std::vector<wire::Message> example_messages() {
  const std::vector<wire::Body> bodies = {
      Event(full_description()),
      Provenance{.format = "wide table",
                 .checksums = {{"a.csv", "00ff"}},
                 .counters = {{"rows", 2}},
                 .notes = {"N."}},
      Event(Frame{{{1, 0, 0.5, 100}, {1, 1, 0.5, 0.25}}, {}}),
      Event(
          Frame{{{0, 1, 1, no_value, Flag::missing}, {1, 0, 1.5, 6e4, Flag::saturated}}, {{1, 0, 1.25, 3}}}),
      Event(Amendment{full_description()}),
      Event(Perturbation{"inhibit:MEK", 0.75, 40, {0, 1}}),
      Event(Correction{{{1, 1, 0.5, 0.375, Flag::excluded}}}),
      Event(Exclusion{{1}, {0}, 3, 9, "bubble"}),
      Event(Exclusion{{0}}),
      Event(EndOfRun{}),
      wire::Heartbeat{5},
      wire::Acknowledgement{5, true, true, true, 2, "No such channel."},
      wire::Refusal{wire::Refusal::Cause::replaced, "Taken."},
      wire::SnapshotRequest{},
      wire::HistoryRequest{77},
      wire::Bundle{{"one", std::string("t\0o", 3)}, 77, 99},
      full_results(),
      wire::Status{wire::Phase::finishing,
                   6,
                   1.5,
                   "Full.",
                   "r.mcap",
                   "out",
                   {{"reader", 8, 20, true}},
                   {{"gaps", 4}},
                   11,
                   2},
      wire::Build{"0.1.0", "baseline", 0xabcdef01},
      wire::Step{6, 0x1122334455667788},
      wire::Rebuild{7},
      wire::Rejection{"No such sample."},
      Event(Amendment{full_description(), true}),
      wire::LayoutFile{"layout.xlsx", std::string("PK\0", 3)},
      wire::Loss{3, {"Lost."}},
      wire::Heartbeat{5, true, true},
      wire::RunListRequest{"watch-"},
      wire::RunList{{{"watch-1", "plate", wire::Phase::ended, 60, "out", {{"plate.txt", "00ff"}}}}},
      Event(Frame{{{0, 0, 65, 1}}, {}, true})};
  std::vector<wire::Message> messages;
  messages.reserve(bodies.size());
  for (const wire::Body& body : bodies)
    messages.push_back({{"reader", "golden", messages.size() + 1, 42}, body});
  return messages;
}

RunDescription small_description() { return {.name = "small", .channels = {"A", "B"}, .samples = {{"1"}}}; }

Frame small_frame(int number) {
  const double time = number;
  return {{{0, 0, time, 2 + std::sin(time)}, {0, 1, time, 2 + std::cos(0.7 * time)}}, {}};
}

}  // namespace kinetrace::testing
